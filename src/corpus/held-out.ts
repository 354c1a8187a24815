import { seededRandom, shuffled } from '../platform/random.js';
import { keyOfTokens } from '../text/normal-form.js';
import { originalsOf, SOURCE_SENTENCE } from './provenance.js';
import type { Sentence } from './sentence.js';

export interface Parts<S> {
  rest: S[];
  heldOut: S[];
}

/** One of `count` parts that together hold each original sentence once. `index` is from 0. */
export interface Fold {
  index: number;
  count: number;
}

/** Sets about `count` original sentences aside. */
export function holdOut<S extends Sentence>(sentences: readonly S[], count: number, seed: number): Parts<S> {
  return setAside(sentences, seed, (families) => families.slice(0, Math.min(count, families.length - 1)));
}

export function holdOutFold<S extends Sentence>(
  sentences: readonly S[],
  { index, count }: Fold,
  seed: number,
): Parts<S> {
  return setAside(sentences, seed, (families) =>
    families.slice(...[index, index + 1].map((edge) => Math.ceil((edge * families.length) / count))),
  );
}

/**
 * A sentence's duplicates go with it, and what was generated from it is dropped. The rest name their sources by their
 * new places.
 */
function setAside<S extends Sentence>(
  sentences: readonly S[],
  seed: number,
  choose: (families: string[]) => string[],
): Parts<S> {
  const sourceOf = (sentence: S): S | undefined => sentences[Number(sentence.attributes[SOURCE_SENTENCE]) - 1];
  const familyOf = (sentence: S): string => keyOfTokens((sourceOf(sentence) ?? sentence).tokens);
  const originals = originalsOf(sentences);
  const distinct = [...new Set(originals.map(familyOf))];
  const chosen = new Set(choose(shuffled(distinct, seededRandom(seed, 'held-out'))));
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
