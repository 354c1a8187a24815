import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { Failure, messageOf } from '../src/platform/errors.js';
import type { Progress } from '../src/platform/progress.js';
import { toTemporal } from './failures.js';
import { forkStep, StepDied } from './fork-step.js';
import type { Order } from './step-process.js';

const HEARTBEAT_INTERVAL_MS = 1000;

/** Runs a step as an activity, and heartbeats its progress. */
export async function runStep(order: Order): Promise<unknown> {
  const context = Context.current();
  let progress: Progress | undefined;
  const heartbeat = setInterval(() => context.heartbeat(progress), HEARTBEAT_INTERVAL_MS);
  try {
    return await forkStep(order, (latest) => context.heartbeat((progress = latest)), context.cancellationSignal);
  } catch (error) {
    if (context.cancellationSignal.aborted) return await context.cancelled;
    if (error instanceof StepDied) throw ApplicationFailure.retryable(error.message, 'Failure', error.problem);
    throw error instanceof Failure ? toTemporal(error) : ApplicationFailure.nonRetryable(messageOf(error));
  } finally {
    clearInterval(heartbeat);
  }
}
