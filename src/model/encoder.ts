import { offsetsOf, range } from '../platform/collections.js';
import { attend, Padding } from './attention.js';
import type { EncoderConfig } from './encoder-config.js';
import { WORD_EMBEDDINGS } from './encoder-weights.js';
import { type Dropout, gelu, layerNorm, linear, takeRows, type Weights } from './layers.js';
import { type Tensor, tf } from './tensorflow.js';

/** Sentences end to end, with no padding. */
export interface EncoderInput {
  /** Rows of the word embeddings that `Weights` holds. */
  rows: Int32Array;
  lengths: number[];
  /** For each sentence, the places whose outputs are needed. */
  wanted: number[][];
}

/** BERT, RoBERTa and XLM-R, which differ only in where positions start. Gives a row for each wanted place. */
export function encode(
  { rows, lengths, wanted }: EncoderInput,
  config: EncoderConfig,
  weights: Weights,
  dropout: Dropout,
): Tensor {
  const { heads, epsilon } = config;
  const all = new Padding(lengths, heads);
  const mask = all.mask();
  const addBack = (x: Tensor, change: Tensor, name: string): Tensor =>
    layerNorm(tf.add(x, dropout(linear(change, weights, `${name}.dense`))), weights, name, epsilon);

  /** The layer's outputs for the rows of `asking`, which attend to all of `input`. */
  const layer = (name: string, input: Tensor, asking: Tensor, own: Padding): Tensor => {
    const project = (x: Tensor, part: string): Tensor => linear(x, weights, `${name}.attention.self.${part}`);
    const mixed = attend(
      [own.pad(project(asking, 'query')), all.pad(project(input, 'key')), all.pad(project(input, 'value'))],
      mask,
      dropout,
    );
    const attended = addBack(asking, own.pack(mixed), `${name}.attention.output`);
    return addBack(attended, gelu(linear(attended, weights, `${name}.intermediate.dense`)), `${name}.output`);
  };

  const positions = lengths.flatMap((length) => range(length).map((place) => config.firstPosition + place));
  const embedded = tf.addN([
    takeRows(weights(WORD_EMBEDDINGS), rows),
    takeRows(weights('embeddings.position_embeddings.weight'), positions),
    takeRows(weights('embeddings.token_type_embeddings.weight'), new Int32Array(rows.length)),
  ]);
  let hidden = dropout(layerNorm(embedded, weights, 'embeddings', epsilon));
  for (const index of range(config.layers - 1))
    hidden = tf.tidy(() => layer(`encoder.layer.${index}`, hidden, hidden, all));

  // Nothing attends to the last layer, so it is computed for the wanted places alone.
  const wantedRows = offsetsOf(lengths).flatMap((start, index) => wanted[index]!.map((place) => start + place));
  const counts = wanted.map((places) => places.length);
  return layer(`encoder.layer.${config.layers - 1}`, hidden, takeRows(hidden, wantedRows), new Padding(counts, heads));
}
