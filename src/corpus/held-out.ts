import { seededRandom, shuffled } from '../platform/random.js';
import { keyOfTokens } from '../text/normal-form.js';
import { isGenerated, SOURCE_SENTENCE } from './provenance.js';
import type { Sentence } from './sentence.js';

/** Sets about `count` original sentences aside. Their duplicates go with them, and what was generated from them is dropped. */
export function holdOut<S extends Sentence>(
  sentences: readonly S[],
  count: number,
  seed: number,
): { rest: S[]; heldOut: S[] } {
  const families = sentences.map((sentence) => {
    const original = sentences[Number(sentence.attributes[SOURCE_SENTENCE]) - 1] ?? sentence;
    return keyOfTokens(original.tokens);
  });
  const distinct = [...new Set(families.filter((_, index) => !isGenerated(sentences[index]!)))];
  const chosen = new Set(
    shuffled(distinct, seededRandom(seed, 'held-out')).slice(0, Math.min(count, distinct.length - 1)),
  );
  return {
    rest: sentences.filter((_, index) => !chosen.has(families[index]!)),
    heldOut: sentences.filter((sentence, index) => chosen.has(families[index]!) && !isGenerated(sentence)),
  };
}
