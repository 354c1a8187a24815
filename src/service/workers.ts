import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import {
  bundleWorkflowCode,
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
} from '@temporalio/worker';
import { createActivities } from '../../activities/index.js';
import { QUEUES } from '../../workflows/contract.js';
import { hashValue } from '../platform/files.js';
import { packageFile } from '../platform/home.js';
import { fillCached } from '../platform/native/cache.js';
import type { Endpoint } from './connection.js';
import { planBuild } from './plan.js';
import { readSettings } from './settings.js';

const BUNDLE = 'workflows.js';

const logger = new DefaultLogger('ERROR');
Runtime.install({
  logger,
  shutdownSignals: [],
  telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} } },
});

/** Bundling takes seconds, so it is done once for each version of the workflows and of the SDK. */
async function workflowBundle(): Promise<string> {
  const folder = packageFile('dist/workflows');
  const sources = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8'));
  const { version } = createRequire(import.meta.url)('@temporalio/worker/package.json') as { version: string };
  const cached = await fillCached(`workflows-${hashValue([sources, version])}`, async (target) => {
    const { code } = await bundleWorkflowCode({ workflowsPath: join(folder, 'index.js'), logger });
    await writeFile(join(target, BUNDLE), code);
  });
  return join(cached, BUNDLE);
}

/** Serves all three queues from this home folder for as long as `work` takes. */
export async function withWorkers<T>(home: string, endpoint: Endpoint, work: () => Promise<T>): Promise<T> {
  const codePath = await workflowBundle();
  const connection = await NativeConnection.connect(endpoint);
  try {
    const activities = createActivities(home, (request) => planBuild(home, request));
    // The index has one writer.
    const slots = { [QUEUES.wikidata]: 1, [QUEUES.cpu]: 4, [QUEUES.gpu]: readSettings(home).temporal.gpuSlots };
    const workers = await Promise.all(
      Object.values(QUEUES).map((taskQueue) =>
        Worker.create({
          connection,
          namespace: endpoint.namespace,
          taskQueue,
          activities,
          ...(taskQueue !== QUEUES.wikidata && { workflowBundle: { codePath } }),
          maxConcurrentActivityTaskExecutions: slots[taskQueue],
          // Heartbeats carry progress out and cancellation in.
          maxHeartbeatThrottleInterval: '1 second',
        }),
      ),
    );
    return await workers.reduce((inner, worker) => () => worker.runUntil(inner), work)();
  } finally {
    await connection.close();
  }
}
