// The program of the `BackgroundProcess`.
import { endWithParent } from '../../model/inference/child-process.js';
import { formatJson } from '../../platform/json-records.js';
import { outcomeOf } from '../../platform/outcome.js';
import { HttpError } from '../http-error.js';
import { parseBody, type TextRoute, textsOf } from '../text-body.js';
import { Answerer } from './answer.js';
import type { Assignment, Ending, ToChild, ToServer } from './messages.js';
import { type Pause, TimeSlices } from './time-slices.js';

/** A response may have tens of megabytes, and the server must never stop to copy it whole. */
const CHUNK_BYTES = 2 ** 16;

interface Job {
  id: number;
  controller: AbortController;
  assign?: (assignment: Assignment) => void;
}

const jobs = new Map<number, Job>();
const slices = new TimeSlices();
const answerer = new Answerer();

const send = (message: ToServer): Promise<unknown> => new Promise((resolve) => process.send!(message, resolve));

async function respond(job: Job, route: TextRoute, bytes: Buffer, pause: Pause): Promise<Ending> {
  const { id } = job;
  const { signal } = job.controller;
  const body = parseBody(route, bytes);
  const summary = { lang: body.lang, texts: textsOf(body).length };
  const assignment = await new Promise<Assignment>((resolve, reject) => {
    job.assign = resolve;
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    void send({ id, summary, openStamps: answerer.openStamps() });
  });
  const { response, fault } = await answerer.answer(route, body, assignment, pause);
  await pause();
  const json = Buffer.from(formatJson(response));
  for (let start = 0; start < json.length; start += CHUNK_BYTES) {
    await send({ id, chunk: json.subarray(start, start + CHUNK_BYTES) });
    await pause();
  }
  return { fault };
}

async function run(id: number, route: TextRoute, bytes: Buffer): Promise<Ending> {
  const job: Job = { id, controller: new AbortController() };
  const { signal } = job.controller;
  jobs.set(id, job);
  try {
    return await slices.run(bytes.length, signal, (pause) => respond(job, route, bytes, pause));
  } catch (error) {
    if (signal.aborted) return { isCancelled: true };
    if (error instanceof HttpError) return { status: error.statusCode, refusal: error.message };
    throw error;
  } finally {
    jobs.delete(id);
  }
}

endWithParent();
process.on('message', ({ id, ...message }: ToChild) => {
  if ('body' in message) void outcomeOf(run(id, message.route, message.body)).then((outcome) => send({ id, outcome }));
  else if ('assignment' in message) jobs.get(id)?.assign?.(message.assignment);
  else jobs.get(id)?.controller.abort();
});
