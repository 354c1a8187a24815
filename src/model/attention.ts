import { offsetsOf, range, sum } from '../platform/collections.js';
import { type Dropout, gather, indexesOf, takeRows } from './layers.js';
import { constant, differentiable, type Tensor, tf } from './tensorflow.js';

/** Sentences stand end to end everywhere but in attention, since padding costs as much as text. */
export class Padding {
  private readonly length: number;
  /** For each head of each padded place, its row among the heads of the packed places; and the reverse. */
  private readonly sources: Int32Array;
  private readonly targets: Int32Array;

  constructor(
    private readonly lengths: readonly number[],
    private readonly heads: number,
  ) {
    this.length = Math.max(...lengths);
    this.sources = new Int32Array(lengths.length * heads * this.length);
    this.targets = new Int32Array(sum(lengths) * heads);
    offsetsOf(lengths).forEach((start, sentence) => {
      for (let place = 0; place < lengths[sentence]!; place++) {
        for (let head = 0; head < heads; head++) {
          const [packed, padded] = [(start + place) * heads + head, (sentence * heads + head) * this.length + place];
          this.sources[padded] = packed;
          this.targets[packed] = padded;
        }
      }
    });
  }

  /** [places, width] -> [sentences, heads, length, width / heads]. No gradient may reach the padding. */
  pad(x: Tensor): Tensor {
    const [shape, size] = [x.shape, x.shape[1]! / this.heads];
    const move = (from: Tensor, rows: Int32Array): Tensor => gather(tf.reshape(from, [-1, size]), indexesOf(rows));
    return differentiable([x], () => ({
      value: tf.reshape(move(x, this.sources), [this.lengths.length, this.heads, this.length, size]),
      saved: [],
      gradients: (dy) => [tf.reshape(move(dy, this.targets), shape)],
    }));
  }

  pack(x: Tensor): Tensor {
    const size = x.shape[3]!;
    return tf.reshape(takeRows(tf.reshape(x, [-1, size]), this.targets), [-1, this.heads * size]);
  }

  /** What to add to attention scores so that padding gets no weight. */
  mask(): Tensor {
    const values = this.lengths.flatMap((own) => range(this.length).map((place) => (place < own ? 0 : -1e9)));
    return tf.tensor(values, [this.lengths.length, 1, 1, this.length]);
  }
}

/** softmax(scores * scale + mask) over the last axis. */
function attentionWeights(scores: Tensor, scale: Tensor, mask: Tensor): Tensor {
  return differentiable([scores], () => {
    const value = tf.softmax(tf.add(tf.mul(scores, scale), mask));
    return {
      value,
      saved: [value],
      gradients: (dy, [y]) => [tf.mul(tf.mul(tf.sub(dy, tf.sum(tf.mul(dy, y), -1, true)), y), scale)],
    };
  });
}

/** All are padded. */
export function attend([queries, keys, values]: [Tensor, Tensor, Tensor], mask: Tensor, dropout: Dropout): Tensor {
  const scale = constant(1 / Math.sqrt(queries.shape[3]!));
  return tf.matMul(dropout(attentionWeights(tf.matMul(queries, keys, false, true), scale, mask)), values);
}
