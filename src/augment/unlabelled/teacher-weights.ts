// Partial labels from a model: each tag weighs by its probability, so a word that the model is unsure of stays open.
import { bioTagSet, tagsOf } from '../../corpus/tags.js';
import { labelOf } from '../../model/inference/decoding.js';
import type { Tagger } from '../../model/inference/tagger.js';
import type { PartlyTagged, TagWeights } from '../../model/input/partial-labels.js';
import { SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import { chunks } from '../../platform/collections.js';
import type { OnProgress } from '../../platform/progress.js';

/** A power of the probabilities. With 1, a student that starts as its teacher would have little to learn. */
const SHARPNESS = 2;
/** A model that learned from the gazetteer's labels misses more names than it invents, so its labels' odds are raised. */
const BOOST_WITHOUT_CORPUS = 3;
/** With a corpus, each label gets the least of these with which it is as common in the text as there. */
const BOOSTS = [1, 1.5, 2, 3, 4.5, 7, 10, 15];
/** In words. */
const BOOST_SAMPLE = 50_000;

/** For O and then each label, what its probabilities are multiplied by. `rates` has each label's mentions per word. */
export function boostsFor(words: readonly Float64Array[], rates: readonly number[]): number[] {
  const boosts = rates.map((rate, label) => {
    const opening = 2 * label + 1;
    const opens = (word: Float64Array, boost: number): boolean =>
      word.every((other, tag) => (labelOf(tag) === label + 1 ? 1 : boost) * word[opening]! >= other);
    const isEnough = (boost: number): boolean => words.filter((word) => opens(word, boost)).length >= rate * words.length;
    return BOOSTS.find(isEnough) ?? BOOSTS.at(-1)!;
  });
  return [1, ...boosts];
}

function weigh(marginals: Float64Array, boosts: readonly number[], tags: readonly string[]): TagWeights {
  const boosted = marginals.map((probability, tag) => probability * boosts[labelOf(tag)]!);
  const top = Math.max(...boosted);
  const weights = tags.map((tag, index) => [tag, Number(((boosted[index]! / top) ** SHARPNESS).toFixed(2))] as const);
  return Object.fromEntries(weights.filter(([, weight]) => weight > 0));
}

/** `rates` has each label's mentions per word in the corpus, if there is one. */
export async function labelByTeacher(
  sentences: readonly string[][],
  tagger: Tagger,
  rates: ReadonlyMap<string, number> | undefined,
  onProgress: OnProgress,
): Promise<PartlyTagged[]> {
  const { labels } = tagger.card;
  const tags = bioTagSet(labels);
  const predictions: { tags: string[]; marginals: Float64Array[] }[] = [];
  for (const batch of chunks(sentences, SENTENCES_AT_ONCE)) {
    onProgress({ task: 'labelling the text', done: predictions.length, total: sentences.length });
    for (const [index, { spans, marginals }] of (await tagger.predict(batch)).entries())
      predictions.push({ tags: tagsOf(spans, batch[index]!.length), marginals: marginals() });
  }
  const words = predictions.flatMap(({ marginals }) => marginals).slice(0, BOOST_SAMPLE);
  const boosts = rates
    ? boostsFor(words, labels.map((label) => rates.get(label) ?? 0))
    : [1, ...labels.map(() => BOOST_WITHOUT_CORPUS)];
  return predictions.map(({ tags: guessed, marginals }, index) => ({
    tokens: sentences[index]!,
    tags: guessed,
    tagWeights: marginals.map((word) => weigh(word, boosts, tags)),
  }));
}
