import { offsetsOf, range } from '../../platform/collections.js';
import { type Dropout, linear, project, type Weights } from '../layers.js';
import { biLstm, takePairs } from '../lstm.js';
import { type Tensor, tf } from '../tensorflow.js';
import { embedCharacters } from './character-network.js';
import { type Embedding, learns } from './embedding.js';
import type { Piece } from './pieces.js';
import { prefixOf } from './shapes.js';

export interface TaskInput {
  pieces: readonly Piece[];
  /** The candidates in the mask. */
  embeddings: readonly Embedding[];
  /** A frozen one's row for each word. */
  valuesOf(embedding: Embedding): Float32Array;
}

/**
 * The BiLSTM's tag scores, with a row for each word. By the paper's equation 5, the masked concatenation's product with
 * the input weights is a sum over the chosen candidates, so the others are neither read nor multiplied.
 */
export function taskLogits({ pieces, embeddings, valuesOf }: TaskInput, weights: Weights, dropout: Dropout): Tensor {
  const [words, lengths] = [pieces.flatMap((piece) => piece.words), pieces.map(({ length }) => length)];
  const shares = embeddings.map((embedding) => {
    const own: Weights = (name) => weights(prefixOf(embedding) + name);
    return learns(embedding)
      ? tf.matMul(dropout(embedCharacters(words, embedding.alphabet!, own)), own('gates.weight'), false, true)
      : project(dropout(tf.tensor(valuesOf(embedding), [words.length, embedding.width])), own('gates.weight'));
  });
  // A word's row holds both directions' gates, and becomes one row for each.
  const projected = tf.reshape(tf.add(tf.addN(shares), weights('gates.bias')), [2 * words.length, -1]);
  const starts = offsetsOf(lengths);
  const { hidden, rowOf } = biLstm(
    projected,
    weights('recurrent.weight'),
    lengths,
    (direction, piece, word) => 2 * (starts[piece]! + word) + direction,
  );
  const rows = lengths.flatMap((length, piece) =>
    range(length).flatMap((word) => [rowOf(0, piece, word), rowOf(1, piece, word)]),
  );
  return linear(dropout(takePairs(hidden, rows)), weights, 'classifier');
}
