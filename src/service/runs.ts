import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type WorkflowHandle, WorkflowIdConflictPolicy } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { fromTemporal } from '../../activities/failures.js';
import { QUEUES } from '../../workflows/contract.js';
import { hashValue } from '../platform/files.js';
import type { OnProgress, Progress } from '../platform/progress.js';

const POLL_INTERVAL_MS = 1000;

/** The input of any workflow that users start. */
export interface Request {
  lang?: string | string[] | undefined;
}

export type RunHandle<Result> = WorkflowHandle<() => Promise<Result>>;

/** Starts a workflow, or joins the run that is already doing the same. */
export function startRun<Result>(client: Client, type: string, request: Request): Promise<RunHandle<Result>> {
  return client.workflow.start(type, {
    taskQueue: QUEUES.cpu,
    args: [request],
    workflowId: `${type}-${String(request.lang ?? 'all')}-${hashValue(request).slice(0, 8)}`,
    workflowIdConflictPolicy: WorkflowIdConflictPolicy.USE_EXISTING,
  });
}

/** That of any step that is running, in the workflow or in one of its children. */
async function progressOf(client: Client, workflowId: string): Promise<Progress | undefined> {
  const { pendingActivities, pendingChildren } = (await client.workflow.getHandle(workflowId).describe()).raw;
  const payload = pendingActivities?.[0]?.heartbeatDetails?.payloads?.[0];
  if (payload) return defaultPayloadConverter.fromPayload<Progress | undefined>(payload);
  for (const child of pendingChildren ?? []) {
    // A child has no run until it has started.
    const progress = child.runId && (await progressOf(client, child.workflowId!));
    if (progress) return progress;
  }
  return undefined;
}

/** Reports a run's progress until it ends. `signal` cancels it. */
export async function followRun<Result>(
  client: Client,
  handle: RunHandle<Result>,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<Result> {
  const result = handle.result();
  const ended = result.then(
    () => true,
    () => true,
  );
  let cancelled = false;
  while (!(await Promise.race([ended, sleep(POLL_INTERVAL_MS, false)]))) {
    if (signal.aborted && !cancelled) cancelled = Boolean(await handle.cancel());
    const progress = signal.aborted
      ? { task: 'stopping' }
      : await progressOf(client, handle.workflowId).catch(() => undefined);
    if (progress) onProgress(progress);
  }
  return result.catch((error: unknown) => Promise.reject(fromTemporal(error)));
}
