import { ApplicationFailure } from '@temporalio/common';
import { Failure, InputError, type Problem } from '../src/platform/errors.js';

/** Carries a failure through Temporal, which must not retry it. */
export function toTemporal(error: unknown): unknown {
  return error instanceof Failure ? ApplicationFailure.nonRetryable(error.message, error.name, error.problem) : error;
}

/** The failure at the root of a workflow's, as the step threw it. */
export function fromTemporal(error: unknown): unknown {
  if (error instanceof ApplicationFailure && error.details?.[0]) {
    const problem = error.details[0] as Problem;
    return error.type === 'InputError' ? new InputError(problem) : new Failure(problem);
  }
  return error instanceof Error && error.cause ? fromTemporal(error.cause) : error;
}
