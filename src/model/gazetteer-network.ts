import { range } from '../platform/collections.js';
import { linearShapes, type Shapes } from './encoder-weights.js';
import { linear, takeRows, type Weights } from './layers.js';
import { lstm } from './lstm.js';
import { type Tensor, tf } from './tensorflow.js';

const DIRECTIONS = ['forward', 'backward'] as const;

export function gazetteerNetworkShapes(tags: number, width: number): Shapes {
  const half = width / 2;
  return [
    ...linearShapes('gazetteer.dense', tags, width),
    ...DIRECTIONS.flatMap((direction) => linearShapes(`gazetteer.${direction}`, width, 4 * half)),
    ['gazetteer.recurrent.weight', [DIRECTIONS.length, 4 * half, half]],
  ];
}

/** Few different feature vectors occur, so the layers before the recurrence run once for each. */
function distinctRows(features: readonly (readonly number[])[], tags: number): { distinct: Tensor; rowOf: number[] } {
  const rows = new Map<string, number>();
  const values: number[][] = [];
  const rowOf = features.map((active) => {
    const key = active.join();
    if (!rows.has(key)) rows.set(key, values.push(range(tags).map((tag) => Number(active.includes(tag)))) - 1);
    return rows.get(key)!;
  });
  return { distinct: tf.tensor2d(values), rowOf };
}

/**
 * A dense layer and a BiLSTM over tag features.
 *
 * features: [batch * length], the indexes of each sub-word's tags
 * wanted:   the places in `features` whose outputs are needed
 * result:   [wanted, width]
 */
export function readFeatures(
  features: readonly (readonly number[])[],
  lengths: readonly number[],
  wanted: readonly number[],
  weights: Weights,
): Tensor {
  const [batch, length] = [lengths.length, features.length / lengths.length];
  const [width, tags] = weights('gazetteer.dense.weight').shape as [number, number];
  // Each sentence is reversed within its own length, so that padding comes last in both directions and changes nothing.
  const timeOf = (direction: number, sentence: number, place: number): number =>
    direction === 1 && place < lengths[sentence]! ? lengths[sentence]! - 1 - place : place;

  const { distinct, rowOf } = distinctRows(features, tags);
  const dense = tf.relu(linear(distinct, weights, 'gazetteer.dense'));
  const projections = tf.concat(DIRECTIONS.map((direction) => linear(dense, weights, `gazetteer.${direction}`)));
  const inputRows = range(length).flatMap((time) =>
    [0, 1].flatMap((direction) =>
      range(batch).map(
        (sentence) => direction * distinct.shape[0] + rowOf[sentence * length + timeOf(direction, sentence, time)]!,
      ),
    ),
  );
  const hidden = lstm(
    tf.reshape(takeRows(projections, inputRows), [length, 2, batch, 2 * width]),
    weights('gazetteer.recurrent.weight'),
  );

  const outputRows = wanted.flatMap((index) => {
    const sentence = Math.floor(index / length);
    return [0, 1].map((direction) => (timeOf(direction, sentence, index % length) * 2 + direction) * batch + sentence);
  });
  return tf.reshape(takeRows(tf.reshape(hidden, [-1, width / 2]), outputRows), [wanted.length, width]);
}
