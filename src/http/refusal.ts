import type { FastifyError } from 'fastify';
import { count } from '../text/figures.js';
import { LIMITS } from './settings.js';

/** An answer other than 200, with what the caller should know. */
export class Refusal extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

/** Undefined for a fault of the server's own, whose words may name its files and belong in its log. */
export function refusalOf(error: FastifyError): Refusal | undefined {
  const { code, statusCode = 500, message, validation } = error;
  if (error instanceof Refusal) return error;
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE')
    return new Refusal(413, `the body is over ${count(LIMITS.bodyBytes)} bytes`);
  if (code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return new Refusal(415, 'send JSON, with "content-type: application/json"');
  if (validation?.some(({ keyword }) => keyword === 'too_big')) return new Refusal(413, message);
  return statusCode < 500 ? new Refusal(statusCode, message) : undefined;
}
