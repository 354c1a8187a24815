import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { BuildRequest, BuildResult } from '../../workflows/contract.js';
import type { StepContext } from '../platform/artifacts.js';
import { type Release, tryLock } from '../platform/lock.js';
import { type BuildHandle, followBuild, startBuild, startOnlyBuild } from './builds.js';
import { clusterEndpoint, type Endpoint, withClient } from './connection.js';
import { startDevServer } from './dev-server.js';
import { servedEndpoint } from './serving.js';
import { readSettings } from './settings.js';

/** A dev server's state has one user at a time, so builds that run side by side each take a file of their own. */
function claimState(home: string): { stateFile: string; release: Release } {
  for (let slot = 1; ; slot++) {
    const release = tryLock(join(home, 'locks', `build-${slot}`));
    if (release) return { stateFile: join(home, 'temporal', `build-${slot}.sqlite`), release };
  }
}

/** Runs `build-lang` to its end: on the cluster if one is set, else on this home's `serve`, else on a dev server of its own. */
export async function runBuild(
  { home, onProgress }: StepContext,
  request: BuildRequest,
  signal: AbortSignal,
): Promise<BuildResult> {
  const follow = (client: Client, handle: BuildHandle): Promise<BuildResult> =>
    followBuild(client, handle, signal, onProgress);
  const runWithWorkers = (endpoint: Endpoint, start: typeof startBuild): Promise<BuildResult> =>
    withClient(endpoint, async (client) => {
      const [handle, { withWorkers }] = await Promise.all([start(client, request), import('./workers.js')]);
      return withWorkers(home, endpoint, () => follow(client, handle));
    });

  const { temporal } = readSettings(home);
  const [cluster, served] = [clusterEndpoint(temporal), servedEndpoint(home)];
  if (cluster) return runWithWorkers(cluster, startBuild);
  if (served) return withClient(served, async (client) => follow(client, await startBuild(client, request)));

  const { stateFile, release } = claimState(home);
  try {
    const server = await startDevServer(
      { stateFile, namespace: temporal.namespace, port: 0, webPage: false },
      onProgress,
    );
    const endpoint = { address: server.address, namespace: temporal.namespace, tls: false };
    return await Promise.race([runWithWorkers(endpoint, startOnlyBuild), server.failure]).finally(() => server.stop());
  } finally {
    release();
  }
}
