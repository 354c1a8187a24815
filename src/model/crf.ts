import { offsetsOf, range } from '../platform/collections.js';
import { type Chain, isInside, mayFollow } from './decoding.js';
import { takeRows, type Weights } from './layers.js';
import { type Tensor, tf } from './tensorflow.js';

export function chainOf(weights: Weights): Chain {
  return {
    start: weights('crf.start').arraySync() as number[],
    end: weights('crf.end').arraySync() as number[],
    transitions: weights('crf.transitions').arraySync() as number[][],
  };
}

/** The summed negative log-likelihood of the gold paths among all valid BIO paths. `logits` has a row for each word. */
export function crfLoss(logits: Tensor, gold: readonly number[][], weights: Weights): Tensor {
  const [batch, tags, lengths] = [gold.length, logits.shape[1]!, gold.map((path) => path.length)];
  const [words, starts] = [Math.max(...lengths), offsetsOf(lengths)];
  // Word by word, and padded to the longest path.
  const emissions = takeRows(
    logits,
    range(words).flatMap((word) => starts.map((start, index) => start + Math.min(word, lengths[index]! - 1))),
  );
  const column = (test: (path: number[], word: number) => boolean): Tensor =>
    tf.tensor(
      range(words).flatMap((word) => gold.map((path) => Number(test(path, word)))),
      [words * batch, 1],
    );

  const edges = tf.add(
    tf.mul(
      column((_, word) => word === 0),
      weights('crf.start'),
    ),
    tf.mul(
      column((path, word) => word === path.length - 1),
      weights('crf.end'),
    ),
  );
  // A shift of one word's scores cancels in the loss, and this one lets the sums run on probabilities without overflow.
  const scores = tf.logSoftmax(tf.add(emissions, edges));

  const goldTags = tf.buffer([words, batch, tags]);
  const goldMoves = tf.buffer([tags, tags]);
  gold.forEach((path, sentence) =>
    path.forEach((tag, word) => {
      goldTags.set(1, word, sentence, tag);
      if (word > 0) goldMoves.set(goldMoves.get(path[word - 1]!, tag) + 1, path[word - 1]!, tag);
    }),
  );
  const goldScore = tf.add(
    tf.sum(tf.mul(scores, tf.reshape(goldTags.toTensor(), scores.shape))),
    tf.sum(tf.mul(weights('crf.transitions'), goldMoves.toTensor())),
  );

  const allowed = tf.tensor(range(tags).map((before) => range(tags).map((tag) => Number(mayFollow(before, tag)))));
  const moves = tf.mul(tf.exp(weights('crf.transitions')), allowed);
  let reach = tf.tensor(range(tags).map((tag) => Number(!isInside(tag))));
  const ones = tf.fill([tags, 1], 1);
  const totals = tf.unstack(tf.reshape(tf.exp(scores), [words, batch, tags])).map((probabilities) => {
    const mass = tf.mul(probabilities, reach);
    const total = tf.matMul(mass, ones);
    reach = tf.matMul(tf.div(mass, total), moves);
    return total;
  });
  const logPartition = tf.sum(
    tf.mul(
      tf.log(tf.concat(totals)),
      column((path, word) => word < path.length),
    ),
  );
  return tf.sub(logPartition, goldScore);
}
