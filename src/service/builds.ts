import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type WorkflowHandle, WorkflowIdConflictPolicy } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { fromTemporal } from '../../activities/failures.js';
import { BUILD_LANG, type BuildRequest, type BuildResult, QUEUES } from '../../workflows/contract.js';
import { hashValue } from '../platform/files.js';
import type { OnProgress, Progress } from '../platform/progress.js';

const POLL_INTERVAL_MS = 1000;

export type BuildHandle = WorkflowHandle<() => Promise<BuildResult>>;

/** Starts `build-lang`, or joins the run that is already doing the same. */
export function startBuild(client: Client, request: BuildRequest): Promise<BuildHandle> {
  const workflowId = `${BUILD_LANG}-${request.lang}-${hashValue(request).slice(0, 8)}`;
  return client.workflow.start(BUILD_LANG, {
    taskQueue: QUEUES.cpu,
    args: [request],
    workflowId,
    workflowIdConflictPolicy: WorkflowIdConflictPolicy.USE_EXISTING,
  });
}

/** For a server that runs one build at a time: whatever a killed build left running there is ended. */
export function startOnlyBuild(client: Client, request: BuildRequest): Promise<BuildHandle> {
  const workflowIdConflictPolicy = WorkflowIdConflictPolicy.TERMINATE_EXISTING;
  return client.workflow.start(BUILD_LANG, {
    taskQueue: QUEUES.cpu,
    args: [request],
    workflowId: BUILD_LANG,
    workflowIdConflictPolicy,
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

/** Reports a build's progress until it ends. `signal` cancels it. */
export async function followBuild(
  client: Client,
  handle: BuildHandle,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<BuildResult> {
  const result = handle.result();
  const ended = result.then(
    () => true,
    () => true,
  );
  let cancelled = false;
  while (!(await Promise.race([ended, sleep(POLL_INTERVAL_MS, false)]))) {
    if (signal.aborted && !cancelled) cancelled = Boolean(await handle.cancel());
    const progress = signal.aborted ? { task: 'stopping' } : await progressOf(client, handle.workflowId);
    if (progress) onProgress(progress);
  }
  return result.catch((error: unknown) => Promise.reject(fromTemporal(error)));
}
