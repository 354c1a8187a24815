import { range, sum } from '../platform/collections.js';
import type { EncoderConfig } from './encoder-config.js';
import type { EncoderInput } from './encoder.js';
import type { SubWordTokenizer } from './sub-words.js';
import { type Window, windowsOf } from './windows.js';

/** Models record this; raise it with any change to what the network is shown. */
export const FEATURE_VERSION = 1;

/** One window of one sentence: what the network reads at a time. */
export interface Passage extends Window {
  sentence: number;
  /** The sub-word ids of each word in the window. */
  words: number[][];
  /** Sub-words, with the opening and closing ones. */
  length: number;
}

export interface Batch extends EncoderInput {
  passages: readonly Passage[];
  /** [words * batch], word by word: where each word's first sub-word is in `rows`. Padding points at the opening id. */
  wordStarts: number[];
}

export async function passagesOf(
  sentences: readonly (readonly string[])[],
  tokenizer: SubWordTokenizer,
  config: EncoderConfig,
  windowLength: number,
): Promise<Passage[]> {
  const budget = Math.min(windowLength, config.positions - config.firstPosition) - 2;
  return (await tokenizer.split(sentences)).flatMap((whole, sentence) => {
    // A tag comes from a word's first sub-word, so only the tail of a word as long as a pasted URL is left unread.
    const kept = whole.map((ids) => ids.slice(0, Math.floor(budget / 2)));
    return windowsOf(
      kept.map((ids) => ids.length),
      budget,
    ).map((window) => {
      const words = kept.slice(window.start, window.end);
      return { ...window, sentence, words, length: 2 + sum(words.map((ids) => ids.length)) };
    });
  });
}

/** The ids that these passages use, in the order of the rows of an embedding table cut down to them. */
export function vocabularyOf(
  passages: readonly Passage[],
  { opening, closing }: SubWordTokenizer,
): Map<number, number> {
  const ids = new Set([opening, closing, ...passages.flatMap(({ words }) => words.flat())]);
  return new Map([...ids].map((id, row) => [id, row]));
}

export function batchOf(
  passages: readonly Passage[],
  { opening, closing }: SubWordTokenizer,
  vocabulary: ReadonlyMap<number, number>,
): Batch {
  const lengths = passages.map(({ length }) => length);
  const length = Math.max(...lengths);
  const rows = new Int32Array(passages.length * length);
  const starts = passages.map(({ words }, index) => {
    rows.set(
      [opening, ...words.flat(), closing].map((id) => vocabulary.get(id)!),
      index * length,
    );
    let next = 1;
    return words.map((ids) => (next += ids.length) - ids.length);
  });
  const wordStarts = range(Math.max(...starts.map((own) => own.length))).flatMap((word) =>
    starts.map((own, index) => index * length + (own[word] ?? 0)),
  );
  return { passages, rows, lengths, length, wordStarts };
}

/** For each word, the indexes of its tags in `bioTagSet`'s order. */
export type WordFeatures = readonly (readonly number[])[];

/** Spreads each passage's word features over its sub-words: a word's later ones are inside what its first one begins. */
export function subWordFeatures({ passages, length }: Batch, features: readonly WordFeatures[]): (readonly number[])[] {
  return passages.flatMap(({ words }, index) => {
    const own = words.flatMap((ids, word) => {
      const first = features[index]![word]!;
      const later = [...new Set(first.map((tag) => tag + (tag % 2)))];
      return ids.map((_, place) => (place === 0 ? first : later));
    });
    return range(length).map((place) => own[place - 1] ?? [0]);
  });
}
