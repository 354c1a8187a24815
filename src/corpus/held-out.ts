import { seededRandom, shuffled } from '../platform/random.js';
import { keyOfTokens } from '../text/normal-form.js';
import type { Sentence } from './sentence.js';

/** The attribute by which a generated sentence names its original: that one's place in the same file, from 1. */
export const SOURCE_ATTRIBUTE = 'source_sentence';

export function isGenerated(sentence: Sentence): boolean {
  return SOURCE_ATTRIBUTE in sentence.attributes;
}

/** Sets about `count` original sentences aside. Their duplicates go with them, and what was generated from them is dropped. */
export function holdOut<S extends Sentence>(
  sentences: readonly S[],
  count: number,
  seed: number,
): { rest: S[]; heldOut: S[] } {
  const families = sentences.map((sentence) => {
    const original = sentences[Number(sentence.attributes[SOURCE_ATTRIBUTE]) - 1] ?? sentence;
    return keyOfTokens(original.tokens);
  });
  const distinct = [...new Set(families)];
  const chosen = new Set(
    shuffled(distinct, seededRandom(seed, 'held-out')).slice(0, Math.min(count, distinct.length - 1)),
  );
  return {
    rest: sentences.filter((_, index) => !chosen.has(families[index]!)),
    heldOut: sentences.filter((sentence, index) => chosen.has(families[index]!) && !isGenerated(sentence)),
  };
}
