import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf, subWordFeatures } from '../src/model/batch.js';
import { encoderShapes } from '../src/model/encoder-weights.js';
import { matchThinner } from '../src/model/features.js';
import { noDropout, seededDropout } from '../src/model/layers.js';
import { lstm } from '../src/model/lstm.js';
import { gainShapes, Network, symmetricDivergence } from '../src/model/network.js';
import { Parameters } from '../src/model/parameters.js';
import { tf } from '../src/model/tensorflow.js';
import { windowsOf } from '../src/model/windows.js';
import { mean, range, sum } from '../src/platform/collections.js';
import { seededRandom } from '../src/platform/random.js';
import { sentence } from './support/sentences.js';
import { randomWeights } from './support/tiny-encoder.js';

const config = {
  width: 8,
  layers: 2,
  heads: 2,
  feedForwardWidth: 12,
  vocabulary: 9,
  positions: 12,
  firstPosition: 0,
  tokenTypes: 1,
  epsilon: 1e-12,
};
const stored = randomWeights([...encoderShapes(config), ...gainShapes(5, config.width)], 0.6);
const tensors = new Map([...stored].map(([name, { shape, values }]) => [name, tf.tensor(values(), shape)]));
const SENTENCES = [
  { words: [[2], [3, 4, 5], [6]], matches: [[0], [1, 3], [2]], gold: [0, 1, 2] },
  { words: [[7, 8], [2]], matches: [[3], [0]], gold: [3, 0] },
];
const [matches, gold] = ['matches', 'gold'].map((key) => SENTENCES.map((own) => own[key]));

function batchFor(sentences) {
  const passages = sentences.map(({ words }) => ({ words, length: words.flat().length + 2 }));
  return batchOf(passages, { opening: 0, closing: 1 }, new Map(range(9).map((id) => [id, id])));
}

const close = (values, digits = 4) => values.flat(9).map((value) => expect.closeTo(value, digits));

test.each([...tensors.keys()].filter((name) => !/^adaptation|key\.bias/.test(name)))(
  'the gradient of %s is the slope of the loss',
  (name) => {
    const loss = (weight) =>
      new Network(
        batchFor(SENTENCES),
        config,
        (key) => (key === name ? weight : tensors.get(key)),
        seededDropout(0.1, 1),
      ).integrationLoss(matches, gold, 0);
    const weight = tensors.get(name);
    const gradient = tf.grad(loss)(weight);
    const size = tf.norm(gradient).arraySync();
    const along = (distance) => loss(tf.add(weight, tf.mul(gradient, distance / size))).arraySync();
    expect(Math.abs((along(0.01) - along(-0.01)) / 0.02 - size)).toBeLessThan(0.02 * size + 1e-4);
  },
);

test('the LSTM and its gradients are those of the textbook equations', () => {
  const [inputs, recurrent, mix] = [
    [4, 2, 3, 8],
    [2, 8, 2],
    [4, 2, 3, 2],
  ].map((shape, seed) => tf.randomNormal(shape, 0, 1, 'float32', seed + 1));
  function textbook(projected, weights) {
    let [hidden, cell] = [tf.zeros([2, 3, 2]), tf.zeros([2, 3, 2])];
    return tf.stack(
      tf.unstack(projected).map((step) => {
        const [input, forget, candidate, output] = tf.split(
          tf.add(step, tf.matMul(hidden, weights, false, true)),
          4,
          2,
        );
        cell = tf.add(tf.mul(tf.sigmoid(forget), cell), tf.mul(tf.sigmoid(input), tf.tanh(candidate)));
        return (hidden = tf.mul(tf.sigmoid(output), tf.tanh(cell)));
      }),
    );
  }
  const run = (network) => {
    const { value, grads } = tf.valueAndGrads((a, b) => tf.sum(tf.mul(network(a, b), mix)))([inputs, recurrent]);
    return [value, ...grads].map((tensor) => tensor.arraySync()).flat(9);
  };
  expect(run(lstm)).toEqual(close(run(textbook)));
});

test('each side of the adaptation loss moves towards the other, which is held still', () => {
  const [a, b] = [1, 2].map((seed) => tf.randomNormal([3, 5], 0, 2, 'float32', seed));
  const shares = tf.tensor([[0.5], [0.5], [0]]);
  const divergence = (fixed, moving) =>
    tf.sum(tf.mul(tf.mul(tf.softmax(fixed), tf.sub(tf.logSoftmax(fixed), tf.logSoftmax(moving))), shares));
  const flat = ({ value, grads }) => [value, ...grads].map((tensor) => tensor.arraySync()).flat(9);
  const [stillA, stillB] = [tf.tensor(a.arraySync()), tf.tensor(b.arraySync())];
  expect(flat(tf.valueAndGrads((x, y) => symmetricDivergence(x, y, shares))([a, b]))).toEqual(
    close(flat(tf.valueAndGrads((x, y) => tf.add(divergence(stillA, y), divergence(stillB, x)))([a, b]))),
  );
});

test("a sentence's scores do not depend on the batch that pads it", () => {
  const scores = (sentences) =>
    new Network(batchFor(sentences), config, (name) => tensors.get(name), noDropout)
      .emissions(sentences.map((own) => own.matches))
      .arraySync();
  const together = scores(SENTENCES);
  expect(scores([SENTENCES[1]]).flat()).toEqual(close([together[1], together[3]]));
});

test("a word's later sub-words are inside what its first one begins", () => {
  expect(subWordFeatures(batchFor(SENTENCES.slice(0, 1)), matches)).toEqual([
    [0],
    [0],
    [1, 3],
    [2, 4],
    [2, 4],
    [2],
    [0],
  ]);
});

test('an update is AdamW', () => {
  const parameters = new Parameters(new Map([['x.weight', { shape: [1], values: () => Float32Array.of(2) }]]));
  let [x, first, second] = [2, 0, 0];
  for (const step of [1, 2, 3]) {
    parameters.descend(['x.weight'], (weights) => tf.sum(tf.square(weights('x.weight'))), {
      step,
      learningRate: () => 0.3,
      weightDecay: 0.1,
    });
    [first, second] = [0.9 * first + 0.1 * 2 * x, 0.999 * second + 0.001 * (2 * x) ** 2];
    x = x * (1 - 0.3 * 0.1) - (0.3 * first) / (1 - 0.9 ** step) / Math.sqrt(second / (1 - 0.999 ** step));
  }
  expect(parameters.weights.get('x.weight').values()[0]).toBeCloseTo(x, 4);
});

test('windows fit their budget, and each word belongs to exactly one', () =>
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 7 }), { maxLength: 60, size: 'max' }),
      fc.integer({ min: 14, max: 40 }),
      (sizes, budget) => {
        const windows = windowsOf(sizes, budget);
        expect(windows.flatMap(({ ownStart, ownEnd }) => range(ownEnd).slice(ownStart))).toEqual(range(sizes.length));
        for (const { start, end, ownStart, ownEnd } of windows) {
          expect(start <= ownStart && ownEnd <= end).toBe(true);
          expect(sum(sizes.slice(start, end))).toBeLessThanOrEqual(budget);
        }
      },
    ),
  ));

test('generated names are matched in training only as often as real ones are', () => {
  const match = [{ start: 0, end: 1, label: 'PER' }];
  const sentences = [...range(4).map(() => sentence('[a](PER)')), sentence('[b](PER)', { source_sentence: '1' })];
  const [thin, random] = [matchThinner(sentences, [match, [], [], [], match]), seededRandom(1)];
  expect(mean(range(2000).map(() => thin(4, random).length))).toBeCloseTo(0.25, 1);
  expect(mean(range(20).map(() => thin(0, random).length))).toBe(1);
});
