import { seededRandom, shuffled } from '../platform/random.js';
import { keyOfTokens } from '../text/normal-form.js';
import { originalsOf, SOURCE_SENTENCE } from './provenance.js';
import type { Sentence } from './sentence.js';

/**
 * Sets about `count` original sentences aside. Their duplicates go with them, and what was generated from them is
 * dropped. The rest name their sources by their new places.
 */
export function holdOut<S extends Sentence>(
  sentences: readonly S[],
  count: number,
  seed: number,
): { rest: S[]; heldOut: S[] } {
  const sourceOf = (sentence: S): S | undefined => sentences[Number(sentence.attributes[SOURCE_SENTENCE]) - 1];
  const familyOf = (sentence: S): string => keyOfTokens((sourceOf(sentence) ?? sentence).tokens);
  const originals = originalsOf(sentences);
  const distinct = [...new Set(originals.map(familyOf))];
  const chosen = new Set(
    shuffled(distinct, seededRandom(seed, 'held-out')).slice(0, Math.min(count, distinct.length - 1)),
  );
  const rest = sentences.filter((sentence) => !chosen.has(familyOf(sentence)));
  const places = new Map<S | undefined, string>(rest.map((sentence, index) => [sentence, String(index + 1)]));
  return {
    rest: rest.map((sentence) => {
      const place = places.get(sourceOf(sentence));
      return place ? { ...sentence, attributes: { ...sentence.attributes, [SOURCE_SENTENCE]: place } } : sentence;
    }),
    heldOut: originals.filter((sentence) => chosen.has(familyOf(sentence))),
  };
}
