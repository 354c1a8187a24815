import type { ChildProcess } from 'node:child_process';
import { explainFullDisk, Failure, InputError, type Problem } from '../src/platform/errors.js';

/** A result or an error, in a form that can pass between processes. */
export type Outcome = { result: unknown } | { problem: Problem; badInput: boolean } | { fault: string };

export async function outcomeOf(work: Promise<unknown>): Promise<Outcome> {
  try {
    return { result: await work };
  } catch (thrown) {
    const error = explainFullDisk(thrown);
    if (error instanceof Failure) return { problem: error.problem, badInput: error instanceof InputError };
    return { fault: (error instanceof Error && error.stack) || String(error) };
  }
}

export function resultOf(outcome: Outcome): unknown {
  if ('fault' in outcome) throw new Error(outcome.fault);
  if ('problem' in outcome) throw outcome.badInput ? new InputError(outcome.problem) : new Failure(outcome.problem);
  return outcome.result;
}

/** Sends a message to a process that tags, which answers each with an outcome. `fix` is for when it dies instead. */
export function askProcess(child: ChildProcess, message: object, fix: string): Promise<unknown> {
  return new Promise<Outcome>((resolve, reject) => {
    const died = (): void => {
      if (child.connected) child.disconnect();
      reject(
        new Failure({
          cause: `a process that tags ended with ${child.signalCode ?? `exit code ${child.exitCode}`}`,
          fix,
        }),
      );
    };
    child.once('exit', died).once('message', (outcome: Outcome) => {
      child.off('exit', died);
      resolve(outcome);
    });
    child.send(message, (error) => error && died());
  }).then(resultOf);
}
