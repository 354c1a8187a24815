import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { sameExtent } from '../corpus/tags.js';
import { getOrCreate } from '../platform/collections.js';
import { normalForm } from '../text/normal-form.js';
import { findPhrases, type KeyFrom } from './matcher.js';

/** How the training text uses a name or a word. */
export interface Usage {
  /** A name's occurrences as a whole mention, or a word's in one, by label. */
  mentions: Record<string, number>;
  /** The sum of those. */
  labelled: number;
  /** Its occurrences clear of any mention. */
  unlabelled: number;
  /** A name's occurrences across a part of a mention that no longer name would match. */
  partial: number;
}

export type Usages = ReadonlyMap<string, Usage>;

export const useCount = (usage: Usage): number => usage.labelled + usage.unlabelled + usage.partial;

function usageIn(usages: Map<string, Usage>, key: string): Usage {
  return getOrCreate(usages, key, () => ({ mentions: {}, labelled: 0, unlabelled: 0, partial: 0 }));
}

function countMention(usage: Usage, label: string): void {
  usage.mentions[label] = (usage.mentions[label] ?? 0) + 1;
  usage.labelled++;
}

/** Adds keys to those that `keyFrom` knows, as far as `findPhrases` can tell. */
export function withKeys(keyFrom: KeyFrom, keys: Iterable<string>): KeyFrom {
  const shortestFrom = new Map<string, string>();
  for (const key of [...keys].sort((a, b) => b.length - a.length))
    for (let length = 1; length <= key.length; length++) shortestFrom.set(key.slice(0, length), key);
  return (prefix) => (keyFrom(prefix) === prefix ? prefix : (shortestFrom.get(prefix) ?? keyFrom(prefix)));
}

/** Looks every phrase of the corpus up, not the mentions alone: the others show which names are ordinary words. */
export function usageOfNames(sentences: readonly Sentence[], keyFrom: KeyFrom): Usages {
  const usages = new Map<string, Usage>();
  for (const sentence of sentences) {
    const mentions = mentionsOf(sentence);
    const named = mentions.filter(({ key }) => keyFrom(key) === key);
    for (const { key, label } of named) countMention(usageIn(usages, key), label);
    for (const phrase of findPhrases(sentence.tokens, keyFrom)) {
      if (named.some((mention) => mention.start <= phrase.start && phrase.end <= mention.end)) continue;
      if (mentions.some((mention) => sameExtent(mention, phrase))) continue;
      const overlaps = mentions.some(({ start, end }) => start < phrase.end && phrase.start < end);
      usageIn(usages, phrase.key)[overlaps ? 'partial' : 'unlabelled']++;
    }
  }
  return usages;
}

export function usageOfWords(sentences: readonly Sentence[]): Usages {
  const usages = new Map<string, Usage>();
  for (const sentence of sentences) {
    const mentions = mentionsOf(sentence);
    sentence.tokens.map(normalForm).forEach((word, place) => {
      if (!word) return;
      const mention = mentions.find(({ start, end }) => start <= place && place < end);
      if (mention) countMention(usageIn(usages, word), mention.label);
      else usageIn(usages, word).unlabelled++;
    });
  }
  return usages;
}
