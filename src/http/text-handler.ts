import { Readable } from 'node:stream';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { withTexts } from '../gazetteer/match/matcher.js';
import { getOrCreate, sum } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import type { Assignment, BodySummary } from './background/messages.js';
import { BackgroundProcess } from './background/process.js';
import { Backlog } from './backlog.js';
import { clientSignal } from './client-signal.js';
import { HttpError } from './http-error.js';
import type { Metrics } from './metrics.js';
import type { LanguageRegistry } from './registry.js';
import { LONGEST_SHORT_BODY, MOST_SHORT_SPANS, MOST_SHORT_WORK, workOf } from './request-size.js';
import { LIMITS } from './settings.js';
import { type Body, linkedResultsOf, parseBody, resultsOf, type TextRoute, textsOf } from './text-body.js';

export type TextRequest = FastifyRequest<{ Body: Buffer | undefined }>;

const bytesOf = ({ body }: TextRequest): Buffer => body ?? Buffer.alloc(0);

/** Other requests are answered between the chunks. */
async function* paced(chunks: Buffer[]): AsyncGenerator<Buffer> {
  for (const chunk of chunks) {
    yield chunk;
    await yieldToEventLoop();
  }
}

function sendChunks(reply: FastifyReply, chunks: Buffer[]): FastifyReply {
  return reply
    .type('application/json; charset=utf-8')
    .header('content-length', sum(chunks.map(({ length }) => length)))
    .send(chunks.length === 1 ? chunks[0] : Readable.from(paced(chunks), { highWaterMark: 1 }));
}

/**
 * A short /match or /link is answered here, and a short /tag by its language's batcher. Every other request goes to the
 * background process, so that nothing short ever waits for it.
 */
export class TextHandler {
  private readonly background = new BackgroundProcess();
  private readonly longBacklog = new Backlog(LIMITS.bytesWaiting);
  private readonly shortBacklogs = new Map<string, Backlog>();

  constructor(
    private readonly registry: LanguageRegistry,
    private readonly metrics: Metrics,
    private readonly log: FastifyInstance['log'],
  ) {}

  answer(route: TextRoute, request: TextRequest, reply: FastifyReply): object {
    const bytes = bytesOf(request);
    const body = bytes.length <= LONGEST_SHORT_BODY ? parseBody(route, bytes) : undefined;
    const short = body && this.answerIfShort(route, body, request);
    return short ?? this.answerLong(route, request, reply);
  }

  close(): void {
    this.background.close();
  }

  private answerIfShort(route: TextRoute, body: Body, request: TextRequest): object | undefined {
    if (route === '/tag') return this.tagIfShort(body, request);
    if (route === '/link') return this.linkIfShort(body);
    return route === '/match' ? this.matchIfShort(body) : undefined;
  }

  /** With no pause, linking awaits only settled promises, so no other request can close the gazetteer meanwhile. */
  private linkIfShort(body: Body): Promise<object> | undefined {
    const { lang, gazetteer } = this.registry.withGazetteer(body.lang);
    const spans = body.entities ?? body.documents!.flatMap(({ entities }) => entities);
    if (spans.length > MOST_SHORT_SPANS) return undefined;
    return linkedResultsOf(body, gazetteer.store).then((results) => {
      this.record('/link', lang, textsOf(body).length);
      return { ...this.headOf(lang), version: gazetteer.source.id, ...results };
    });
  }

  private matchIfShort(body: Body): object | undefined {
    const { lang, gazetteer } = this.registry.withGazetteer(body.lang);
    const texts = textsOf(body);
    if (gazetteer.hasSounds && workOf(texts) > MOST_SHORT_WORK) return undefined;
    const found = texts.map((text) => withTexts(text, gazetteer.store.matchText(text)));
    this.record('/match', lang, texts.length);
    return { ...this.headOf(lang), version: gazetteer.source.id, ...resultsOf(body, 'matches', found) };
  }

  private tagIfShort(body: Body, request: TextRequest): Promise<object> | undefined {
    const { lang, model: served } = this.registry.withModel(body.lang);
    const texts = textsOf(body);
    if (workOf(texts) > MOST_SHORT_WORK) return undefined;
    const { batcher } = served;
    batcher.onBatch ??= ({ entities, fault }) => this.record('/tag', lang, entities.length, fault);
    const release = getOrCreate(this.shortBacklogs, lang, () => new Backlog(LIMITS.textsWaiting)).add(texts.length);
    return batcher
      .tag(texts, clientSignal(request))
      .then(({ version, model, entities }) => ({
        ...this.headOf(lang),
        version,
        model,
        ...resultsOf(body, 'entities', entities),
      }))
      .catch((error: unknown) => Promise.reject(this.explained(error, lang)))
      .finally(release);
  }

  private async answerLong(route: TextRoute, request: TextRequest, reply: FastifyReply): Promise<FastifyReply> {
    const body = bytesOf(request);
    const release = this.longBacklog.add(body.length);
    let assigned: { lang: string; texts: number } | undefined;
    const assign = (summary: BodySummary): Assignment => {
      const assignment = this.assignmentOf(route, summary.lang);
      assigned = { lang: assignment.lang, texts: summary.texts };
      return assignment;
    };
    this.metrics.longRequests.inc();
    try {
      const { chunks, fault } = await this.background.answer({ route, body, signal: clientSignal(request), assign });
      this.record(route, assigned!.lang, assigned!.texts, fault);
      return sendChunks(reply, chunks);
    } catch (error) {
      throw assigned ? this.explained(error, assigned.lang) : error;
    } finally {
      this.metrics.longRequests.dec();
      release();
    }
  }

  private assignmentOf(route: TextRoute, asked: string | undefined): Assignment {
    if (route === '/tag') {
      const { lang, model } = this.registry.withModel(asked);
      return { ...this.headOf(lang), model: model.source };
    }
    const { lang, gazetteer } = this.registry.withGazetteer(asked);
    return { ...this.headOf(lang), gazetteer: gazetteer.source };
  }

  private headOf(lang: string): Pick<Assignment, 'lang' | 'warning'> {
    return { lang, warning: this.registry.problemOf(lang) };
  }

  /** A model that has yet to load reads the edits itself, and fails if they are broken. */
  private explained(error: unknown, lang: string): unknown {
    const problem = error instanceof InputError && this.registry.problemOf(lang);
    return problem ? new HttpError(503, problem) : error;
  }

  private record(route: TextRoute, lang: string, texts: number, fault?: string): void {
    this.metrics.texts.inc({ route, lang }, texts);
    if (route === '/tag') this.metrics.batches.observe(texts);
    if (fault) this.log.error({ lang, error: fault }, 'the published model does not open');
  }
}
