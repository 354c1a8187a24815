import { range } from '../../platform/collections.js';
import { crfLoss, partialCrfLoss } from './crf.js';
import { isInside, labelOf } from '../inference/decoding.js';
import type { Weights } from './layers.js';
import type { Head } from '../settings.js';
import { differentiable, type Tensor, tf } from './tensorflow.js';

/** Of the whole batch, so that the losses of its micro-batches add up to the batch's. */
export interface Totals {
  sentences: number;
  words: number;
}

/** Summed over rows. */
export function crossEntropy(logits: Tensor, classes: readonly number[]): Tensor {
  const hot = new Float32Array(logits.size);
  classes.forEach((gold, row) => (hot[row * logits.shape[1]! + gold] = 1));
  return tf.neg(tf.sum(tf.mul(tf.logSoftmax(logits), tf.tensor(hot, logits.shape))));
}

/** Equation 1 of the GAIN paper: KL(sg(a) ‖ b) + KL(sg(b) ‖ a), summed over rows of logits. sg stops the gradient. */
export function symmetricKl(a: Tensor, b: Tensor): Tensor {
  return differentiable([a, b], () => {
    const gap = tf.sub(tf.softmax(a), tf.softmax(b));
    return {
      value: tf.sum(tf.mul(gap, tf.sub(tf.logSoftmax(a), tf.logSoftmax(b)))),
      saved: [gap],
      gradients: (dy, [gap]) => [tf.mul(gap, dy), tf.mul(gap, tf.neg(dy))],
    };
  });
}

/** For each word, the label that starts there and then the one that ends there. */
function spanTargetsOf(path: readonly number[]): number[] {
  return path.flatMap((tag, word) => [
    isInside(tag) ? 0 : labelOf(tag),
    isInside(path[word + 1] ?? 0) ? 0 : labelOf(tag),
  ]);
}

/** Equation 2, the classifier's loss L2: a mean over sentences for the CRF, and over words for the others. */
export function taggingLoss(
  head: Head,
  logits: Tensor,
  gold: readonly number[][],
  weights: Weights,
  { sentences, words }: Totals,
): Tensor {
  if (head === 'crf') return tf.div(crfLoss(logits, gold, weights), sentences);
  if (head === 'softmax') return tf.div(crossEntropy(logits, gold.flat()), words);
  return tf.div(crossEntropy(tf.reshape(logits, [2 * logits.shape[0], -1]), gold.flatMap(spanTargetsOf)), 2 * words);
}

/** The negative log of each row's probabilities, weighted and summed. Summed over rows. */
function partialCrossEntropy(logits: Tensor, classWeights: number[][]): Tensor {
  return tf.neg(tf.sum(tf.log(tf.sum(tf.mul(tf.softmax(logits), tf.tensor(classWeights)), 1))));
}

/** As `spanTargetsOf`, with a weight for each label and for none: that of the best tags which would give it. */
function spanWeightsOf(words: readonly number[][]): number[][] {
  return words.flatMap((row, word) => {
    const next = words[word + 1] ?? row.map((_, tag) => Number(tag === 0));
    const insides = range((row.length - 1) / 2).map((label) => 2 * label + 2);
    const covering = (inside: number): number => Math.max(row[inside - 1]!, row[inside]!);
    const closing = Math.max(...next.filter((_, tag) => !isInside(tag)));
    const starts = [Math.max(row[0]!, ...insides.map((tag) => row[tag]!)), ...insides.map((tag) => row[tag - 1]!)];
    const goesOn = Math.max(row[0]!, ...insides.map((tag) => covering(tag) * next[tag]!));
    return [starts, [goesOn, ...insides.map((tag) => covering(tag) * closing)]];
  });
}

/** `taggingLoss` for partial labels, given as [sentence][word][tag]. A word whose tags all weigh the same teaches nothing. */
export function partialTaggingLoss(
  head: Head,
  logits: Tensor,
  tagWeights: readonly number[][][],
  weights: Weights,
  { sentences, words }: Totals,
): Tensor {
  if (head === 'crf') return tf.div(partialCrfLoss(logits, tagWeights, weights), sentences);
  if (head === 'softmax') return tf.div(partialCrossEntropy(logits, tagWeights.flat()), words);
  const rows = tf.reshape(logits, [2 * logits.shape[0], -1]);
  return tf.div(partialCrossEntropy(rows, tagWeights.flatMap(spanWeightsOf)), 2 * words);
}
