import { Agent, fetch } from 'undici';
import type { StepContext } from '../../platform/artifacts.js';
import { causeOf, Failure, InputError, messageOf, quote } from '../../platform/errors.js';
import { aboutPackage } from '../../platform/home.js';
import { retryAfterMs } from '../../platform/retry-after.js';
import { type LiveSettings, MOST_REQUESTS_PER_MINUTE } from '../settings.js';
import { Throttle } from './throttle.js';

/** Servers refuse addresses from about 8 KB. A GET is better while it fits, as only those are cached. */
const LONGEST_GET = 4000;
const LARGEST_BODY = 256 * 2 ** 20;
/** The query service gives up after 60 s. */
const DEADLINE_MS = 120_000;
/** It also allows 30 errors a minute. */
const ERROR_GAP_MS = 2000;
const LONGEST_BACK_OFF = 150;
/** An outage is sat out for half an hour, but an endpoint that has never answered is more likely a wrong one. */
const TRIES = { known: 12, unknown: 3, whenAskedToWait: 100 };
const RESUME_FIX = 'run the same command later, and it goes on from here; or give a dump with --dump';

export interface Reply {
  /** 0 if there was no answer. */
  status: number;
  text: string;
  /** Undefined unless the body came whole and is JSON. */
  json?: unknown;
  /** Why the connection failed, or the body broke off. */
  fault?: string;
  retryAfter?: string | null;
  location?: string | null;
}

/** What a reply means: an `answer` or a `refusal` for the caller, a request to `wait`, or a passing `fault`. */
export type Verdict<T> = { answer: T } | { refusal: T } | { wait: string } | { fault: string };

/** A 200 that is neither JSON nor a web page. */
export const isCutShort = ({ status, text, json }: Reply): boolean =>
  status === 200 && json === undefined && !text.trimStart().startsWith('<');

/** One of Wikidata's two services, and the manners that they both expect. */
export class Endpoint {
  private readonly agent = new Agent();
  private readonly throttle: Throttle;
  private readonly userAgent: string;
  private readonly errorGapMs: number;
  private address: string;
  private longestGet = LONGEST_GET;
  /** Once it is set, the requests that are still queued are not sent. */
  private failure: Failure | undefined;

  constructor(
    context: StepContext,
    settings: LiveSettings,
    private readonly setting: 'sparqlEndpoint' | 'apiEndpoint',
    private readonly accept: string,
  ) {
    const { version } = aboutPackage();
    this.address = settings[setting];
    this.userAgent = `wikigain/${version} (${settings.contact}) undici`;
    this.throttle = new Throttle(context, this.address, 60_000 / settings.requestsPerMinute);
    // A server of one's own that takes more requests takes more errors too.
    this.errorGapMs = ERROR_GAP_MS * Math.min(1, MOST_REQUESTS_PER_MINUTE / settings.requestsPerMinute);
  }

  /** Sends the parameters until there is an answer or a refusal. `judge` knows the service's own kinds of reply. */
  async ask<T>(parameters: URLSearchParams, judge: (reply: Reply) => Verdict<T> | undefined): Promise<T> {
    const tries = { wait: 0, fault: 0 };
    const attempt = async (): Promise<{ answer: T } | undefined> => {
      if (this.failure) throw this.failure;
      const reply = await this.send(parameters.toString());
      const verdict = judge(reply) ?? this.judgeByStatus(reply);
      if ('answer' in verdict) {
        this.throttle.noteAnswer();
        return verdict;
      }
      if ('refusal' in verdict) {
        this.throttle.holdOff(Math.max(retryAfterMs(reply.retryAfter) ?? 0, this.errorGapMs));
        return { answer: verdict.refusal };
      }
      const [reason, count] = 'wait' in verdict ? [verdict.wait, ++tries.wait] : [verdict.fault, ++tries.fault];
      const backOff = this.errorGapMs * Math.min(2 ** ('wait' in verdict ? count + 1 : count - 1), LONGEST_BACK_OFF);
      this.throttle.holdOff(Math.max(retryAfterMs(reply.retryAfter) ?? 0, backOff), reason);
      const patience = this.throttle.budget.hasAnswered ? TRIES.known : TRIES.unknown;
      if (tries.fault < patience && tries.wait < TRIES.whenAskedToWait) return undefined;
      throw (this.failure = new Failure({
        cause: `${this.address} failed ${count} times in a row (${reason})`,
        fix: `check the network and wikidata.${this.setting}; ${RESUME_FIX}`,
      }));
    };
    for (;;) {
      const outcome = await this.throttle.inTurn(attempt);
      if (outcome) return outcome.answer;
    }
  }

  private judgeByStatus(reply: Reply): Verdict<never> {
    const { status, text, fault, location } = reply;
    if (status === 429) return { wait: 'too many requests' };
    if (status === 414 && this.longestGet > 0) {
      this.longestGet = 0;
      return { fault: 'the address was too long' };
    }
    // Followed here, since fetch would turn a POST into a GET without its parameters.
    if (status >= 300 && status < 400 && location && URL.canParse(location, this.address)) {
      this.address = new URL(location, this.address).href.replace(/[?#].*/, '');
      return { fault: 'redirected' };
    }
    if (status === 403) {
      throw (this.failure = new Failure({
        cause: `${this.address} refuses this client (403): its User-Agent is not accepted, or it is banned for a time`,
        fix: 'check that wikidata.contact reaches you, and wait a day; or give a dump with --dump',
      }));
    }
    if (fault) return { fault };
    if (status >= 500 || status === 408) return { fault: `HTTP ${status}` };
    if (isCutShort(reply)) return { fault: 'the answer was cut short' };
    throw (this.failure = new InputError({
      cause: `${this.address} does not answer as Wikidata does (HTTP ${status}: ${quote(text.trim())})`,
      fix: `check wikidata.${this.setting} in wikigain.yaml`,
    }));
  }

  private async send(form: string): Promise<Reply> {
    const [reply, parts]: [Reply, Uint8Array[]] = [{ status: 0, text: '' }, []];
    const url = `${this.address}?${form}`;
    const isGet = url.length <= this.longestGet;
    try {
      const { status, headers, body } = await fetch(isGet ? url : this.address, {
        headers: {
          'user-agent': this.userAgent,
          accept: this.accept,
          ...(!isGet && { 'content-type': 'application/x-www-form-urlencoded' }),
        },
        ...(!isGet && { method: 'POST', body: form }),
        redirect: 'manual',
        dispatcher: this.agent,
        signal: AbortSignal.timeout(DEADLINE_MS),
      });
      Object.assign(reply, { status, retryAfter: headers.get('retry-after'), location: headers.get('location') });
      let size = 0;
      for await (const part of (body ?? []) as AsyncIterable<Uint8Array>) {
        if ((size += part.length) > LARGEST_BODY) throw new Error('the answer is too large');
        parts.push(part);
      }
    } catch (error) {
      reply.fault = messageOf(causeOf(error)) || 'no connection';
    }
    reply.text = Buffer.concat(parts).toString();
    try {
      return reply.fault ? reply : { ...reply, json: JSON.parse(reply.text) };
    } catch {
      return reply;
    }
  }

  async close(): Promise<void> {
    this.failure ??= new Failure({ cause: `the connection to ${this.address} is closed`, fix: RESUME_FIX });
    await this.agent.destroy();
    this.throttle.close();
  }
}
