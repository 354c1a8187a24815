import { offsetsOf, range } from '../../platform/collections.js';
import { type CrfScores, isInside, mayFollow } from '../inference/decoding.js';
import { takeRows, type Weights } from './layers.js';
import { differentiable, type Tensor, tf } from './tensorflow.js';
import { add, div, mul, matMul, rowSums, sub } from './raw-ops.js';

export function crfScoresOf(weights: Weights): CrfScores {
  return tf.tidy(() => ({
    start: weights('crf.start').arraySync() as number[],
    end: weights('crf.end').arraySync() as number[],
    transitions: weights('crf.transitions').arraySync() as number[][],
  }));
}

/** The forward algorithm on [word, sentence, tag] probabilities, rescaled at each word. Its gradient is the backward algorithm. */
function logPartition(probabilities: Tensor, transitions: Tensor, isWord: Tensor): Tensor {
  const [words, batch, tags] = probabilities.shape as [number, number, number];
  return differentiable([probabilities, transitions], () => {
    const incomings = [tf.tensor(range(batch).map(() => range(tags).map((tag) => Number(!isInside(tag)))))];
    const totals: Tensor[] = [];
    const alphas: Tensor[] = [];
    tf.unstack(probabilities).forEach((emission, word) => {
      const mass = mul(emission, incomings[word]!);
      totals.push(rowSums(mass));
      alphas.push(div(mass, totals[word]!));
      incomings.push(matMul(alphas[word]!, transitions));
    });
    const total = tf.stack(totals);
    return {
      value: tf.sum(mul(tf.log(total), isWord)),
      saved: [probabilities, transitions, isWord, total, tf.stack(alphas), tf.stack(incomings.slice(0, -1))],
      gradients(dy, [probabilities, transitions, isWord, total, alpha, incoming]) {
        const [emissions, counted, totals, alphas] = [probabilities, mul(isWord, dy), total, alpha].map((all) =>
          tf.unstack(all),
        );
        const dMasses = new Array<Tensor>(words);
        const dNexts = new Array<Tensor>(words);
        let dIncoming = tf.fill([batch, tags], 0);
        for (let word = words - 1; word >= 0; word--) {
          const dAlpha = matMul((dNexts[word] = dIncoming), transitions, false, true);
          const dLogTotal = sub(counted![word]!, rowSums(mul(dAlpha, alphas![word]!)));
          dMasses[word] = div(add(dAlpha, dLogTotal), totals![word]!);
          dIncoming = mul(dMasses[word]!, emissions![word]!);
        }
        return [mul(tf.stack(dMasses), incoming), matMul(tf.reshape(alpha, [-1, tags]), tf.concat(dNexts), true)];
      },
    };
  });
}

/** A batch's scores, word by word and padded to its longest sentence. Each tensor has a row for each word of each sentence. */
interface Lattice {
  scores: Tensor;
  /** For each row, which row of the logits it is. */
  rows: number[];
  /** The log of the summed probabilities of all valid BIO paths, less that with each word's tags weighted by `factors`. */
  logPartition(factors?: Tensor): Tensor;
}

function latticeOf(logits: Tensor, lengths: readonly number[], weights: Weights): Lattice {
  const tags = logits.shape[1]!;
  const words = Math.max(...lengths);
  const starts = offsetsOf(lengths);
  const rows = range(words).flatMap((word) =>
    starts.map((start, index) => start + Math.min(word, lengths[index]! - 1)),
  );
  const column = (test: (word: number, length: number) => boolean): Tensor =>
    tf.tensor(
      range(words).flatMap((word) => lengths.map((length) => Number(test(word, length)))),
      [rows.length, 1],
    );
  const byWord = (matrix: Tensor): Tensor => tf.reshape(matrix, [words, lengths.length, -1]);

  const emissions = takeRows(logits, rows);
  const isFirst = column((word) => word === 0);
  const isLast = column((word, length) => word === length - 1);
  const edges = tf.add(tf.mul(isFirst, weights('crf.start')), tf.mul(isLast, weights('crf.end')));
  // A shift of one word's scores cancels in the loss, and this one lets the sums run on probabilities without overflow.
  const scores = tf.logSoftmax(tf.add(emissions, edges));
  return {
    scores,
    rows,
    logPartition(factors) {
      const allowed = tf.tensor(range(tags).map((before) => range(tags).map((tag) => Number(mayFollow(before, tag)))));
      const transitions = tf.mul(tf.exp(weights('crf.transitions')), allowed);
      const probabilities = byWord(tf.exp(scores));
      const isWord = byWord(column((word, length) => word < length));
      if (!factors) return logPartition(probabilities, transitions, isWord);
      // Both sums in one sweep, as the time goes to the number of ops and not to their size.
      const both = tf.concat([probabilities, tf.mul(probabilities, byWord(factors))], 1);
      return logPartition(both, transitions, tf.concat([isWord, tf.neg(isWord)], 1));
    },
  };
}

/** The summed negative log-likelihood of the gold paths among all valid BIO paths. `logits` has a row for each word. */
export function crfLoss(logits: Tensor, gold: readonly number[][], weights: Weights): Tensor {
  const tags = logits.shape[1]!;
  const lengths = gold.map((path) => path.length);
  const { scores, logPartition } = latticeOf(logits, lengths, weights);
  const goldTags = tf.buffer([Math.max(...lengths), gold.length, tags]);
  const goldTransitions = tf.buffer([tags, tags]);
  gold.forEach((path, sentence) =>
    path.forEach((tag, word) => {
      goldTags.set(1, word, sentence, tag);
      if (word > 0) goldTransitions.set(goldTransitions.get(path[word - 1]!, tag) + 1, path[word - 1]!, tag);
    }),
  );
  const goldScore = tf.add(
    tf.sum(tf.mul(scores, tf.reshape(goldTags.toTensor(), scores.shape))),
    tf.sum(tf.mul(weights('crf.transitions'), goldTransitions.toTensor())),
  );
  return tf.sub(logPartition(), goldScore);
}

/** The same for partial labels, given as [sentence][word][tag]: each path counts by the product of its tags' weights. */
export function partialCrfLoss(logits: Tensor, tagWeights: readonly number[][][], weights: Weights): Tensor {
  const lengths = tagWeights.map((words) => words.length);
  const { rows, logPartition } = latticeOf(logits, lengths, weights);
  const words = tagWeights.flat();
  return logPartition(tf.tensor(rows.map((row) => words[row]!)));
}
