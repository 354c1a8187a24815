import { ratio, sum, tally } from '../platform/collections.js';
import { hasCapital } from '../text/case.js';
import { isMarkup } from '../text/markup.js';
import { UNSPACED } from '../text/scripts.js';
import type { TextStyle } from '../text/tokens.js';
import { mentionsOf, type Sentence } from './sentence.js';

const SENTENCE_MARK = /[.,;:!?।؟،]$/u;
const CLITIC = /^(?:n't|'\p{L}{1,3})$/u;
/** A form that occurs fewer times than this may be an error of the corpus's tokeniser. */
const MIN_OCCURRENCES = 3;
/** Enough to tell that a corpus cuts even Latin or Hangul words into characters. */
const MANY_LETTERS = 100;

/**
 * Measured at the ends of mentions, where it decides an entity's extent:
 * some corpora leave punctuation on ordinary words and split it from names.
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

/** How often the corpus has each token, in lower case. */
class TokenCounts {
  readonly counts = new Map<string, number>();

  constructor(sentences: readonly Sentence[]) {
    for (const { tokens } of sentences)
      for (const token of tokens) tally(this.counts, token.normalize().toLowerCase().replace('’', "'"));
  }

  of(token: string): number {
    return this.counts.get(token) ?? 0;
  }

  readonly occurrences = (test: (token: string) => boolean): number =>
    sum([...this.counts].map(([token, count]) => (test(token) ? count : 0)));

  readonly frequent = (test: (token: string, count: number) => boolean): string[] =>
    [...this.counts]
      .flatMap(([token, count]) => (count >= MIN_OCCURRENCES && test(token, count) ? [token] : []))
      .sort();
}

function abbreviationsIn(counts: TokenCounts): string[] {
  const stopsStandAlone = counts.of('.') > counts.occurrences((token) => token.length > 1 && token.endsWith('.'));
  return counts.frequent(
    (token, count) => stopsStandAlone && /^\p{L}{2,}\.$/u.test(token) && count > counts.of(token.slice(0, -1)),
  );
}

export const abbreviationsOf = (sentences: readonly Sentence[]): string[] =>
  abbreviationsIn(new TokenCounts(sentences));

/** A hyphen joins unless the corpus mostly cuts it out. A slash joins only if the corpus mostly leaves it in. */
function joinersIn(counts: TokenCounts): string {
  const inWords = (mark: string): number => {
    const joined = new RegExp(`^\\p{L}+(?:${mark}\\p{L}+)+$`, 'u');
    return counts.occurrences((token) => joined.test(token));
  };
  // A lone hyphen may also be a dash, so it must be far the commoner.
  const cutsHyphens = counts.of('-') >= MIN_OCCURRENCES * Math.max(1, inWords('-'));
  return `${cutsHyphens ? '' : '-'}${inWords('/') >= Math.max(MIN_OCCURRENCES, counts.of('/')) ? '/' : ''}`;
}

export const isLowerCased = (sentences: readonly (readonly string[])[]): boolean =>
  ratio(sentences.filter((tokens) => tokens.some(hasCapital)).length, sentences.length) < 0.02;

/** Learns a corpus's case and tokenisation from its tokens. */
export function styleOf(sentences: readonly Sentence[]): TextStyle {
  const counts = new TokenCounts(sentences);
  const { occurrences, frequent } = counts;
  const isCharacter = (token: string): boolean => /^.\p{M}*$/u.test(token);

  const unspaced = occurrences((token) => UNSPACED.test(token));
  const unspacedWords = occurrences((token) => UNSPACED.test(token) && !isCharacter(token));
  const spacedLetters = occurrences((token) => /^\p{L}/u.test(token) && !UNSPACED.test(token));
  return {
    lowerCase: isLowerCased(sentences.map(({ tokens }) => tokens)),
    splitsPunctuation: splitsPunctuation(sentences),
    unspaced: ratio(unspacedWords, unspaced) > 0.1 ? 'words' : 'characters',
    clitics: frequent(
      (token, count) => CLITIC.test(token) && count > occurrences((other) => other !== token && other.endsWith(token)),
    ),
    abbreviations: abbreviationsIn(counts),
    joiners: joinersIn(counts),
    elisions: frequent((token) => /^\p{L}{1,4}'$/u.test(token)),
    hasMarkup: occurrences(isMarkup) >= MIN_OCCURRENCES,
    byCharacter: spacedLetters >= MANY_LETTERS && occurrences((token) => !isCharacter(token)) < 0.01 * spacedLetters,
  };
}
