import { range } from '../platform/collections.js';
import type { EncoderConfig } from './encoder-config.js';
import { WORD_EMBEDDINGS } from './encoder-weights.js';
import { type Dropout, gelu, layerNorm, linear, takeRows, type Weights } from './layers.js';
import { differentiable, type Tensor, tf } from './tensorflow.js';

/** Sentences padded to one length. */
export interface EncoderInput {
  /** [batch * length]: rows of the word embeddings that `Weights` holds. */
  rows: Int32Array;
  /** Each sentence's length before padding. */
  lengths: number[];
  length: number;
}

/** softmax(scores * scale + padding) over the last axis. */
function attentionWeights(scores: Tensor, scale: number, padding: Tensor): Tensor {
  return differentiable([scores], () => {
    const value = tf.softmax(tf.add(tf.mul(scores, scale), padding));
    return {
      value,
      saved: [value],
      gradients: (dy, [y]) => [tf.mul(tf.mul(tf.sub(dy, tf.sum(tf.mul(dy, y), -1, true)), y), scale)],
    };
  });
}

/** BERT, RoBERTa and XLM-R, which differ only in where positions start. Gives [batch * length, width]. */
export function encode(
  { rows, lengths, length }: EncoderInput,
  config: EncoderConfig,
  weights: Weights,
  dropout: Dropout,
): Tensor {
  const { width, heads, epsilon } = config;
  const batch = lengths.length;
  const masks = lengths.flatMap((own) => range(length).map((place) => (place < own ? 0 : -1e9)));
  const padding = tf.tensor(masks, [batch, 1, 1, length]);

  const attend = (x: Tensor, name: string): Tensor => {
    // [batch, heads, length, width / heads]
    const project = (part: string): Tensor =>
      tf.transpose(
        tf.reshape(linear(x, weights, `${name}.${part}`), [batch, length, heads, width / heads]),
        [0, 2, 1, 3],
      );
    const scores = tf.matMul(project('query'), project('key'), false, true);
    const mixed = tf.matMul(dropout(attentionWeights(scores, Math.sqrt(heads / width), padding)), project('value'));
    return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [batch * length, width]);
  };
  const addBack = (x: Tensor, change: Tensor, name: string): Tensor =>
    layerNorm(tf.add(x, dropout(linear(change, weights, `${name}.dense`))), weights, name, epsilon);

  const positions = rows.map((_, index) => config.firstPosition + (index % length));
  const embedded = tf.addN([
    takeRows(weights(WORD_EMBEDDINGS), rows),
    takeRows(weights('embeddings.position_embeddings.weight'), positions),
    takeRows(weights('embeddings.token_type_embeddings.weight'), new Int32Array(rows.length)),
  ]);
  let hidden = dropout(layerNorm(embedded, weights, 'embeddings', epsilon));
  for (const layer of range(config.layers)) {
    const [name, input] = [`encoder.layer.${layer}`, hidden];
    hidden = tf.tidy(() => {
      const attended = addBack(input, attend(input, `${name}.attention.self`), `${name}.attention.output`);
      return addBack(attended, gelu(linear(attended, weights, `${name}.intermediate.dense`)), `${name}.output`);
    });
  }
  return hidden;
}
