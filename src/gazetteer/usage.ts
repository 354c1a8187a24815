import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { getOrCreate, tally } from '../platform/collections.js';
import { findPhrases, type KeyFrom } from './matcher.js';

/** How the training text uses a name. */
export interface Usage {
  /** Its occurrences as a whole mention, by label. */
  mentions: Map<string, number>;
  /** Its occurrences clear of any mention. */
  unlabelled: number;
}

/** Looks every phrase of the corpus up, not the mentions alone: the others show which names are ordinary words. */
export function usageOf(sentences: readonly Sentence[], keyFrom: KeyFrom): Map<string, Usage> {
  const usages = new Map<string, Usage>();
  const of = (key: string): Usage =>
    getOrCreate(usages, key, () => ({ mentions: new Map<string, number>(), unlabelled: 0 }));
  for (const sentence of sentences) {
    for (const { key, label } of mentionsOf(sentence)) if (keyFrom(key) === key) tally(of(key).mentions, label);
    for (const { start, end, key } of findPhrases(sentence.tokens, keyFrom)) {
      if (sentence.tags!.slice(start, end).every((tag) => tag === 'O')) of(key).unlabelled++;
    }
  }
  return usages;
}
