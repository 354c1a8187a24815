import { once } from 'node:events';
import { join } from 'node:path';
import type { StepContext } from '../platform/artifacts.js';
import { clusterEndpoint, type Endpoint, withClient } from './connection.js';
import { type DevServer, startDevServer } from './dev-server.js';
import { asOnlyServer } from './serving.js';
import { readSettings } from './settings.js';
import { withWorkers } from './workers.js';

export interface ServeOptions {
  port: number;
  signal: AbortSignal;
  /** `server` is absent when the settings name a cluster. */
  onReady(endpoint: Endpoint, server?: DevServer): void;
}

/** Runs the workers, and a dev server unless a cluster is set, until `signal`. Unfinished workflows go on at the next start. */
export function serve({ home, onProgress }: StepContext, { port, signal, onReady }: ServeOptions): Promise<void> {
  const { temporal } = readSettings(home);
  return asOnlyServer(home, async (announce) => {
    const cluster = clusterEndpoint(temporal);
    const options = {
      stateFile: join(home, 'temporal', 'serve.sqlite'),
      namespace: temporal.namespace,
      port,
      webPage: true,
    };
    const server = cluster ? undefined : await startDevServer(options, onProgress);
    const endpoint = cluster ?? { address: server!.address, namespace: temporal.namespace, tls: false };
    try {
      // The client goes first because it says plainly when nothing answers.
      await withClient(endpoint, () =>
        withWorkers(home, endpoint, async () => {
          if (server) await announce(endpoint);
          onReady(endpoint, server);
          if (!signal.aborted) await Promise.race([once(signal, 'abort'), ...(server ? [server.failure] : [])]);
        }),
      );
    } finally {
      await server?.stop();
    }
  });
}
