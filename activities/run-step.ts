import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { Failure, InputError } from '../src/platform/errors.js';
import { packageFile } from '../src/platform/home.js';
import type { Progress } from '../src/platform/progress.js';
import { toTemporal } from './failures.js';
import type { Order, Outcome } from './step-process.js';

const HEARTBEAT_INTERVAL_MS = 1000;

/** Runs a step in a process of its own, and heartbeats its progress. Steps publish atomically, so cancelling just kills it. */
export async function runStep(order: Order): Promise<unknown> {
  const context = Context.current();
  // In a group of its own, so that Ctrl-C reaches the worker alone. Standard output is kept for results.
  const child = fork(packageFile('dist/activities/step-process.js'), {
    detached: true,
    stdio: ['ignore', 2, 2, 'ipc'],
    execArgv: [],
  });
  let progress: Progress | undefined;
  let outcome = undefined as Outcome | undefined;
  child.on('message', (message: Outcome | { progress: Progress }) => {
    if ('progress' in message) context.heartbeat((progress = message.progress));
    else outcome = message;
  });
  child.send(order);

  const heartbeat = setInterval(() => context.heartbeat(progress), HEARTBEAT_INTERVAL_MS);
  const kill = (): void => void child.kill('SIGKILL');
  context.cancellationSignal.addEventListener('abort', kill);
  const [code, signal] = (await once(child, 'close').finally(() => clearInterval(heartbeat))) as [
    number | null,
    string | null,
  ];

  if (context.cancellationSignal.aborted) return context.cancelled;
  if (!outcome) {
    const cause = `the process of ${order.step} ended with ${signal ?? `exit code ${code}`}`;
    const { message, problem } = new Failure({
      cause,
      fix: 'if memory ran out, lower training.batchSize or use a smaller encoder',
    });
    throw ApplicationFailure.retryable(message, 'Failure', problem);
  }
  if ('fault' in outcome) throw ApplicationFailure.nonRetryable(outcome.fault);
  if ('problem' in outcome)
    throw toTemporal(outcome.badInput ? new InputError(outcome.problem) : new Failure(outcome.problem));
  return outcome.result;
}
