import { getOrCreate, offsetsOf, range } from '../platform/collections.js';
import type { WordFeatures } from './batch.js';
import { linear, takeRows, type Weights } from './layers.js';
import { lstm } from './lstm.js';
import { DIRECTIONS } from './shapes.js';
import { type Tensor, tf } from './tensorflow.js';

/** The distinct items, and where each item is among them. */
function distinctOf<T>(items: readonly T[], keyOf: (item: T) => string): { distinct: T[]; places: number[] } {
  const [known, distinct] = [new Map<string, number>(), [] as T[]];
  const places = items.map((item) => getOrCreate(known, keyOf(item), () => distinct.push(item) - 1));
  return { distinct, places };
}

/**
 * A dense layer and a BiLSTM over each sequence's features. Gives a row for each wanted place of each sequence.
 * Few different vectors and sequences occur, so each is read once.
 */
export function readFeatures(all: readonly WordFeatures[], wanted: readonly number[][], weights: Weights): Tensor {
  const [width, features] = weights('gazetteer.dense.weight').shape as [number, number];
  const sequences = distinctOf(all, (sequence) => sequence.join(' '));
  const vectors = distinctOf(sequences.distinct.flat(), (active) => active.join());
  const lengths = sequences.distinct.map((sequence) => sequence.length);
  const [batch, length, starts] = [lengths.length, Math.max(...lengths), offsetsOf(lengths)];
  // Each sequence is reversed within its own length, so that padding comes last in both directions and changes nothing.
  const timeOf = (direction: number, sequence: number, place: number): number =>
    direction === 1 ? lengths[sequence]! - 1 - place : place;

  const hot = vectors.distinct.map((active) => range(features).map((feature) => Number(active.includes(feature))));
  const dense = tf.relu(linear(tf.tensor2d(hot), weights, 'gazetteer.dense'));
  const projections = tf.concat(DIRECTIONS.map((direction) => linear(dense, weights, `gazetteer.${direction}`)));
  const inputRows = new Int32Array(length * 2 * batch);
  const rowOf = (direction: number, sequence: number, place: number): number =>
    (timeOf(direction, sequence, place) * 2 + direction) * batch + sequence;
  lengths.forEach((own, sequence) => {
    for (let place = 0; place < own; place++)
      for (const direction of [0, 1])
        inputRows[rowOf(direction, sequence, place)] =
          direction * hot.length + vectors.places[starts[sequence]! + place]!;
  });
  const hidden = lstm(
    tf.reshape(takeRows(projections, inputRows), [length, 2, batch, 2 * width]),
    weights('gazetteer.recurrent.weight'),
  );

  const outputRows = wanted.flatMap((places, index) =>
    places.flatMap((place) => [0, 1].map((direction) => rowOf(direction, sequences.places[index]!, place))),
  );
  return tf.reshape(takeRows(tf.reshape(hidden, [-1, width / 2]), outputRows), [-1, width]);
}
