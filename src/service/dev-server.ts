import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../platform/errors.js';
import { ensurePart, TEMPORAL_CLI } from '../platform/native/parts.js';
import type { OnProgress } from '../platform/progress.js';

const HOST = '127.0.0.1';
const START_LIMIT_MS = 120_000;
/**
 * A line on its standard input stops the server. If that closes without one, this process was killed, and the server is
 * too: a slow shutdown would keep its state locked against the next run.
 */
const WHILE_WE_LIVE =
  'exec 3<&0; "$@" & server=$!; (read _ <&3 && kill $server || kill -9 $server) >/dev/null 2>&1 & wait $server';

export interface DevServer {
  address: string;
  /** The Temporal CLI that runs it. */
  program: string;
  /** Rejects when the server ends without having been stopped. */
  failure: Promise<never>;
  stop(): Promise<void>;
}

export interface DevServerOptions {
  stateFile: string;
  namespace: string;
  /** 0 for any free one. */
  port: number;
  /** Temporal's web page is served 1000 ports higher. */
  webPage: boolean;
}

async function claimPort(port: number): Promise<number> {
  const probe = createServer().listen(port, HOST);
  await once(probe, 'listening').catch(() => {
    const fix =
      'choose another with --port, or to use a Temporal server that is running, set temporal.address in wikigain.yaml';
    throw new Failure({ cause: `port ${port} is in use`, fix });
  });
  const claimed = (probe.address() as AddressInfo).port;
  await once(probe.close(), 'close');
  return claimed;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, HOST);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Starts Temporal's own dev server on loopback. */
export async function startDevServer(
  { stateFile, namespace, port: wanted, webPage }: DevServerOptions,
  onProgress: OnProgress,
): Promise<DevServer> {
  const program = await ensurePart(TEMPORAL_CLI, onProgress);
  onProgress({ task: 'starting Temporal' });
  await mkdir(dirname(stateFile), { recursive: true });
  const port = await claimPort(wanted);
  const args = [
    'server',
    'start-dev',
    '--ip',
    HOST,
    '--port',
    String(port),
    '--db-filename',
    stateFile,
    '--namespace',
    namespace,
    '--log-level',
    'error',
  ];
  // In a group of its own, so that Ctrl-C leaves it running until the workflow has been cancelled.
  const child = spawn('sh', ['-c', WHILE_WE_LIVE, 'sh', program, ...args, ...(webPage ? [] : ['--headless'])], {
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
    env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  let log = '';
  child.stderr.on('data', (text) => (log = (log + String(text)).slice(-1000)));
  const ended = once(child, 'exit');
  const fix = `run "wikigain doctor"; if its state is damaged, delete ${stateFile}, which loses no finished work`;
  const failure = ended.then(() =>
    Promise.reject(new Failure({ cause: `Temporal's dev server ended: ${log.trim()}`, fix })),
  );
  failure.catch(() => undefined);
  const stop = async (): Promise<void> => {
    child.stdin.on('error', () => undefined).end('\n');
    await ended;
  };

  for (
    const deadline = Date.now() + START_LIMIT_MS;
    !(await isListening(port));
    await Promise.race([failure, sleep(100)])
  ) {
    if (Date.now() < deadline) continue;
    await stop();
    throw new Failure({ cause: `Temporal's dev server did not start: ${log.trim()}`, fix });
  }
  return { address: `${HOST}:${port}`, program, failure, stop };
}
