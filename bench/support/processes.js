import { spawn } from 'node:child_process';
import { once } from 'node:events';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensurePart, TEMPORAL_CLI } from '../../dist/src/platform/native/parts.js';
import { claimPort } from '../../dist/src/service/dev-server.js';
import { WIKIGAIN } from './measure.js';

const running = new Set();
process.once('exit', () => running.forEach((child) => child.kill('SIGKILL')));

export const freePort = () => claimPort(0);

/** A program that ends when this one does. `stdout` and `stderr` grow as it runs. */
export function start(program, args, { env, cwd } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  running.add(child);
  const own = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (own[name] += text));
  own.ended = once(child, 'close').then(([code]) => (running.delete(child), code));
  own.stop = (signal) => (child.kill(signal), own.ended);
  own.prints = async (text) => {
    while (!own.stdout.includes(text)) {
      if (!running.has(child)) throw new Error(`${program} ${args.join(' ')} ended:\n${own.stderr}`);
      await sleep(50);
    }
    return own;
  };
  return own;
}

export async function outputOf(started) {
  const code = await started.ended;
  if (code !== 0) throw new Error(`${started.child.spawnargs.join(' ')} ended with ${code}:\n${started.stderr}`);
  return started.stdout;
}

export const startWikigain = (home, args, env) =>
  start(process.execPath, [WIKIGAIN, '--home', home, '--json', ...args], { env });

export const wikigain = async (...args) => JSON.parse(await outputOf(startWikigain(...args)));

/** A Temporal server that wikigain did not start, as a team's is. */
export async function startTemporal(port, stateFile) {
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--log-level',
    'error',
    '--ip',
    '127.0.0.1',
    '--port',
    String(port),
  ];
  const [program, env] = [await ensurePart(TEMPORAL_CLI, () => {}), { TEMPORAL_VERSION_CHECK_DISABLED: '1' }];
  for (let tries = 1; ; tries++) {
    try {
      return await start(program, [...args, '--db-filename', stateFile], { env }).prints(`:${port}`);
    } catch (error) {
      if (tries === 5 || !error.message.includes('address already in use')) throw error;
    }
  }
}
