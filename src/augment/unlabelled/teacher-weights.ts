// Partial labels from a model: each tag weighs by its probability, so a word that the model is unsure of stays open.
import { bioTagSet, tagsOf } from '../../corpus/tags.js';
import type { ModelCard } from '../../model/card.js';
import type { Tagger } from '../../model/inference/tagger.js';
import type { PartlyTagged, TagWeights } from '../../model/input/partial-labels.js';
import { SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import { chunks } from '../../platform/collections.js';
import type { OnProgress } from '../../platform/progress.js';

/** A power of the probabilities. With 1, a student that starts as its teacher would have little to learn. */
const SHARPNESS = 2;
/** A model that had no corpus misses more names than it invents, so its probability of O is multiplied by this. */
const O_WITHOUT_CORPUS = 0.3;

function weigh(marginals: Float64Array, tags: readonly string[], factorOfO: number): TagWeights {
  const scores = marginals.with(0, factorOfO * marginals[0]!);
  const top = Math.max(...scores);
  const weights = tags.map((tag, index) => [tag, Number(((scores[index]! / top) ** SHARPNESS).toFixed(2))] as const);
  return Object.fromEntries(weights.filter(([, weight]) => weight > 0));
}

export async function labelByTeacher(
  sentences: readonly string[][],
  teacher: Tagger,
  onProgress: OnProgress,
): Promise<PartlyTagged[]> {
  const { labels, training } = teacher.card as ModelCard;
  const tags = bioTagSet(labels);
  const factorOfO = training.heldOut > 0 ? 1 : O_WITHOUT_CORPUS;
  const labelled: PartlyTagged[] = [];
  for (const batch of chunks(sentences, SENTENCES_AT_ONCE)) {
    onProgress({ task: 'labelling the text', done: labelled.length, total: sentences.length });
    for (const [index, { spans, marginals }] of (await teacher.predict(batch)).entries()) {
      const tokens = batch[index]!;
      const tagWeights = marginals().map((word) => weigh(word, tags, factorOfO));
      labelled.push({ tokens, tags: tagsOf(spans, tokens.length), tagWeights });
    }
  }
  return labelled;
}
