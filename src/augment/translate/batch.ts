import { formatPattern, parsePattern, type Pattern } from '../template.js';
import { faultOf, mayStayUnchanged, UNTRANSLATED } from './faults.js';
import { asSentence, inStyleOf } from './query-style.js';
import { disguise, type Disguise, STAND_IN_KINDS } from './stand-ins.js';
import type { Answer, LanguagePair, Translator } from './translator.js';

/** A template's new text, or why it has none. */
export type Outcome = { text: string } | { reason: string };

export interface Attempt {
  sent: string;
  received: string;
  outcome: Outcome;
}

function judge(source: Pattern, { restore }: Disguise, answer: Answer, pair: LanguagePair): Outcome {
  const text = answer.text.normalize().trim();
  if (answer.isGarbled || /\uFFFD|<unk>|[^\P{Cc}\s]/u.test(text)) return { reason: 'garbled or cut short' };
  if (!text) return { reason: 'no words came back' };
  const restored = restore(text);
  if (typeof restored === 'string') return { reason: restored };
  const reason = faultOf(source, restored, pair);
  return reason ? { reason } : { text: formatPattern(inStyleOf(source, restored, pair.to)) };
}

/** Tries each kind of stand-in on the templates that have failed so far. Gives the attempts at each template. */
export async function attemptAll(translator: Translator, texts: string[], pair: LanguagePair): Promise<Attempt[][]> {
  const jobs = texts.map((text) => ({ source: parsePattern(text), attempts: [] as Attempt[] }));
  let open = jobs;
  for (const kind of STAND_IN_KINDS) {
    if (open.length === 0) break;
    const disguises = open.map(({ source }) => disguise(source, kind));
    const sent = disguises.map(({ text }) => asSentence(text, pair.from));
    const answers = await translator.translate(sent);
    open.forEach(({ source, attempts }, place) => {
      const outcome = judge(source, disguises[place]!, answers[place]!, pair);
      attempts.push({ sent: sent[place]!, received: answers[place]!.text, outcome });
    });
    open = open.filter(({ source, attempts }) => source.slots.length > 0 && !isTranslated(attempts));
  }
  return jobs.map(({ attempts }) => attempts);
}

export function isTranslated(attempts: Attempt[]): boolean {
  return 'text' in attempts.at(-1)!.outcome;
}

export function outcomeOf(text: string, attempts: Attempt[], { to }: LanguagePair): Outcome {
  if (isTranslated(attempts)) return attempts.at(-1)!.outcome;
  const isUnchanged = attempts.every(({ outcome }) => 'reason' in outcome && outcome.reason === UNTRANSLATED);
  return isUnchanged && mayStayUnchanged(parsePattern(text), to) ? { text } : attempts[0]!.outcome;
}
