import { ratio, sum, tally } from '../platform/collections.js';
import { UNSPACED } from '../text/scripts.js';
import type { TextStyle } from '../text/tokens.js';
import { mentionsOf, type Sentence } from './sentence.js';

const SENTENCE_MARK = /[.,;:!?।؟،]$/u;
const CLITIC = /^(?:n't|'\p{L}{1,3})$/u;
/** A form seen fewer times than this may be a slip of the corpus's tokeniser. */
const HABIT = 3;

/**
 * Judged at the ends of mentions, where it decides an entity's extent:
 * some corpora leave punctuation on ordinary words and part it from names.
 */
function splitsPunctuation(sentences: readonly Sentence[]): boolean {
  let balance = 0;
  for (const sentence of sentences) {
    for (const { end } of mentionsOf(sentence)) {
      const following = sentence.tokens[end] ?? '';
      if (following.length === 1 && SENTENCE_MARK.test(following)) balance++;
      else if (SENTENCE_MARK.test(sentence.tokens[end - 1]!)) balance--;
    }
  }
  return balance >= 0;
}

/** Learns a corpus's case and tokenisation from its tokens. */
export function styleOf(sentences: readonly Sentence[]): TextStyle {
  const counts = new Map<string, number>();
  let capitalised = 0;
  for (const { tokens } of sentences) {
    if (tokens.some((token) => token !== token.toLowerCase())) capitalised++;
    for (const token of tokens) tally(counts, token.normalize().toLowerCase().replace('’', "'"));
  }
  const occurrences = (test: (token: string) => boolean): number =>
    sum([...counts].map(([token, count]) => (test(token) ? count : 0)));
  const habits = (test: (token: string, count: number) => boolean): string[] =>
    [...counts].flatMap(([token, count]) => (count >= HABIT && test(token, count) ? [token] : [])).sort();

  const unspaced = occurrences((token) => UNSPACED.test(token));
  const unspacedWords = occurrences((token) => UNSPACED.test(token) && !/^.\p{M}*$/u.test(token));
  const stopsStandAlone = (counts.get('.') ?? 0) > occurrences((token) => token.length > 1 && token.endsWith('.'));
  return {
    lowerCase: ratio(capitalised, sentences.length) < 0.02,
    splitsPunctuation: splitsPunctuation(sentences),
    unspaced: ratio(unspacedWords, unspaced) > 0.1 ? 'words' : 'characters',
    clitics: habits(
      (token, count) => CLITIC.test(token) && count > occurrences((other) => other !== token && other.endsWith(token)),
    ),
    abbreviations: habits(
      (token, count) =>
        stopsStandAlone && /^\p{L}{2,}\.$/u.test(token) && count > (counts.get(token.slice(0, -1)) ?? 0),
    ),
  };
}
