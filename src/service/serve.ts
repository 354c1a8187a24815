import { once } from 'node:events';
import { join } from 'node:path';
import type { StepContext } from '../platform/artifacts.js';
import { clusterEndpoint, type Endpoint, withClient } from './connection.js';
import { type DevServer, withDevServer } from './dev-server.js';
import { asOnlyServer, servedEndpoint } from './serving.js';
import type { TemporalSettings } from './settings.js';
import type { WorkerOptions } from './workers.js';

export interface WorkOptions extends WorkerOptions {
  signal: AbortSignal;
  onReady(): void | Promise<void>;
}

/** Runs workers until `signal`. Unfinished workflows go on with the next worker. */
export async function work(
  home: string,
  endpoint: Endpoint,
  { signal, onReady, ...options }: WorkOptions,
): Promise<void> {
  const { withWorkers } = await import('./workers.js');
  // The client goes first because it says plainly when nothing answers.
  await withClient(endpoint, () =>
    withWorkers(home, endpoint, options, async () => {
      await onReady();
      if (!signal.aborted) await once(signal, 'abort');
      options.log.info('stopping');
    }),
  );
  options.log.info('stopped');
}

const stateFileOf = (home: string): string => join(home, 'temporal', 'serve.sqlite');

export interface ServeOptions extends Pick<WorkOptions, 'signal' | 'log'> {
  temporal: TemporalSettings;
  port: number;
  /** `server` is absent when the settings name a cluster. */
  onReady(endpoint: Endpoint, server?: DevServer): void;
}

/** Runs the workers, and a dev server unless a cluster is set. */
export function serve(
  { home, onProgress }: StepContext,
  { temporal, port, onReady, ...options }: ServeOptions,
): Promise<void> {
  return asOnlyServer(home, (announce) => {
    const cluster = clusterEndpoint(home, temporal);
    if (cluster) return work(home, cluster, { ...options, mayShareIndex: true, onReady: () => onReady(cluster) });
    const serverOptions = { stateFile: stateFileOf(home), namespace: temporal.namespace, port, webPage: true };
    return withDevServer(serverOptions, onProgress, (endpoint, server) =>
      work(home, endpoint, { ...options, onReady: () => announce(endpoint).then(() => onReady(endpoint, server)) }),
    );
  });
}

/** The Temporal server that keeps this home's schedules. If that is the one of a `serve` that is not running, it is started for the while. */
export async function withScheduleKeeper<T>(
  { home, onProgress }: StepContext,
  temporal: TemporalSettings,
  use: (endpoint: Endpoint, isRunning: boolean) => Promise<T>,
): Promise<T> {
  const running = clusterEndpoint(home, temporal) ?? servedEndpoint(home);
  if (running) return use(running, true);
  const options = { stateFile: stateFileOf(home), namespace: temporal.namespace, port: 0, webPage: false };
  return asOnlyServer(home, () => withDevServer(options, onProgress, (endpoint) => use(endpoint, false)));
}
