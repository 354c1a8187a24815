import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bioTagSet } from '../src/corpus/tags.js';
import { batchOf, subWordFeatures } from '../src/model/input/batch.js';
import { encoderShapes } from '../src/model/pretrained/encoder-weights.js';
import { matchDropout, wordFeatures } from '../src/model/input/features.js';
import { noDropout, seededDropout } from '../src/model/network/layers.js';
import { GainNetwork } from '../src/model/network/gain.js';
import { Parameters } from '../src/model/training/parameters.js';
import { PRESETS, resolveSettings } from '../src/model/settings.js';
import { addedShapes } from '../src/model/shapes.js';
import { sizeOf } from '../src/model/pretrained/tensor-file.js';
import { tf } from '../src/model/network/tensorflow.js';
import { takeStep } from '../src/model/training/gain-trainer.js';
import { windowsOf } from '../src/model/input/windows.js';
import { mean, range, sum } from '../src/platform/collections.js';
import { seededRandom } from '../src/platform/random.js';
import { lacksGpuKernel, recordOps } from './support/ops.js';
import { sentence } from './support/sentences.js';

const ORACLE = JSON.parse(readFileSync(new URL('fixtures/gain.json', import.meta.url), 'utf8'));
const [SENTENCES, TAGS] = [ORACLE.sentences, bioTagSet(['X', 'Y'])];
const GAIN = { strategy: 'gain', head: 'crf', fusion: 'concat' };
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

/** As make_gain.py has it. */
const pattern = (name, size) => range(size).map((at) => 0.6 * Math.sin(0.37 * at ** 2 + sum([...Buffer.from(name)])));

function parametersFor(method) {
  const added = addedShapes(method, { tags: TAGS.length, width: config.width });
  const values = (name, shape) =>
    Float32Array.from(pattern(name, sizeOf(shape)), (value) => value + name.endsWith('LayerNorm.weight'));
  const shapes = [...encoderShapes(config), ...added];
  return new Parameters(new Map(shapes.map(([name, shape]) => [name, { shape, values: () => values(name, shape) }])));
}

const windowsFor = (sentences) =>
  sentences.map(({ words }, sentence) => ({
    words,
    sentence,
    start: 0,
    end: words.length,
    length: words.flat().length + 2,
  }));
const toBatch = (windows) => batchOf(windows, { opening: 0, closing: 1 }, new Map(range(9).map((id) => [id, id])));

/** The share of these sentences in the loss of them all. */
function lossOf({ stage = 'integration', ...method }, sentences, dropout = noDropout) {
  const [matches, gold] = ['matches', 'gold'].map((key) => sentences.map((own) => own[key]));
  const targets = { ...ORACLE, matches, gold, totals: { sentences: 3, words: 9 } };
  return (weights) =>
    new GainNetwork(method, toBatch(windowsFor(sentences)), config, weights, dropout)[`${stage}Loss`](targets);
}

const close = (values, digits = 4) => values.flat(9).map((value) => expect.closeTo(value, digits));

test.each(ORACLE.answers)(
  "$strategy $head $fusion has PyTorch's $stage loss and gradients, whole or accumulated",
  ({ loss, gradients, ...method }) => {
    const [parameters, names] = [parametersFor(method), Object.keys(gradients)];
    if (method.stage === 'integration') expect([...parameters.weights.keys()].sort()).toEqual(names.toSorted());
    for (const parts of [[SENTENCES], [SENTENCES.slice(0, 1), SENTENCES.slice(1)]]) {
      const { value, grads } = parameters.gradients(
        names,
        parts.map((part) => lossOf(method, part)),
      );
      expect(value.arraySync()).toBeCloseTo(loss, 4);
      names.forEach((name, index) => {
        const [values, probe] = [[...grads[index].dataSync()], pattern('probe', grads[index].size)];
        const found = [Math.hypot(...values), sum(values.map((own, at) => own * probe[at]))];
        expect(found, name).toEqual(close(gradients[name], 3));
      });
    }
  },
);

test('with dropout too, the gradient is the slope of the loss', () => {
  const [method, name] = [{ ...GAIN, strategy: 'integration' }, 'embeddings.word_embeddings.weight'];
  const { read } = parametersFor(method);
  const loss = (weight) =>
    lossOf(method, SENTENCES, seededDropout(0.1, 1))((key) => (key === name ? weight : read(key)));
  const gradient = tf.grad(loss)(read(name));
  const size = tf.norm(gradient).arraySync();
  const along = (distance) => loss(tf.add(read(name), tf.mul(gradient, distance / size))).arraySync();
  expect((along(0.01) - along(-0.01)) / 0.02 / size).toBeCloseTo(1, 1.5);
});

const PARTIAL = ['crf', 'softmax', 'span'].map((head) =>
  ORACLE.answers.find((method) => method.head === head && method.strategy === 'gain' && method.stage !== 'adaptation'),
);

test.each([...ORACLE.answers, ...PARTIAL.map((method) => ({ ...method, isPartial: true }))])(
  'a step of $strategy $head $fusion in $stage has GPU kernels alone, and reads nothing back (partial: $isPartial)',
  ({ stage, isPartial, ...method }) => {
    const sentences = SENTENCES.map(({ gold }) => ({
      tokens: gold,
      tags: gold.map((tag) => TAGS[tag]),
      tagWeights: isPartial && gold.map(() => ({ O: 1, B: 0.5 })),
    }));
    const train = { sentences, matchesOf: () => [{ start: 0, end: 2, label: 'X', how: 'sound' }] };
    const settings = { ...resolveSettings(PRESETS.paper, 2), ...method, microBatchSize: 2, anchor: 1 };
    const [dataset, parameters] = [{ train, tags: TAGS, config, settings, seed: 1, toBatch }, parametersFor(method)];
    const step = { stage, number: 1, windows: windowsFor(SENTENCES), rateFactor: 1 };
    const { ops, readBacks } = recordOps(() => takeStep(dataset, parameters, step));
    expect(ops.map(({ op }) => op)).toContain('ResourceApplyAdam');
    expect({ onHost: lacksGpuKernel(ops), readBacks }).toEqual({ onHost: [], readBacks: 0 });
  },
);

test('a match by inflection or sound is marked, unless a surer one gives the same tag', () => {
  const match = (start, end, label, how) => ({ start, end, label, how });
  const matches = [match(0, 1, 'X', 'name'), match(0, 2, 'X', 'inflection'), match(3, 4, 'Y', 'sound')];
  expect(wordFeatures([...matches, match(2, 3, 'UNKNOWN', 'name')], 4, TAGS)).toEqual([[1], [2, 6], [0], [3, 11]]);
});

test("a word's later sub-words are inside what its first one begins", () => {
  const [window] = windowsFor(SENTENCES);
  expect(subWordFeatures(window, [[0], [1, 3], [2]])).toEqual([[0], [0], [1, 3], [2, 4], [2, 4], [2], [0]]);
});

test('an update is AdamW', () => {
  const parameters = new Parameters(new Map([['x.weight', { shape: [1], values: () => Float32Array.of(2) }]]));
  let [x, first, second] = [2, 0, 0];
  for (const step of [1, 2, 3]) {
    parameters.update(['x.weight'], [(weights) => tf.sum(tf.square(weights('x.weight')))], {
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
        expect(windows.flatMap(({ coreStart, coreEnd }) => range(coreEnd).slice(coreStart))).toEqual(
          range(sizes.length),
        );
        for (const { start, end, coreStart, coreEnd } of windows) {
          expect(start <= coreStart && coreEnd <= end).toBe(true);
          expect(sum(sizes.slice(start, end))).toBeLessThanOrEqual(budget);
        }
      },
    ),
  ));

test('names in queries are matched in training only as often as real ones are, and those in text mostly not', () => {
  const match = [{ start: 0, end: 1, label: 'PER', how: 'name' }];
  const sentences = [
    ...range(4).map(() => sentence('[a](PER)')),
    sentence('[a](PER)', { source_template: 'a:1' }),
    sentence('[a](PER)', { source_sentence: '1' }),
    { ...sentence('[a](PER)', { source_text: 'yes' }), tagWeights: [{ 'B-PER': 1 }] },
  ];
  const random = seededRandom(1);
  const shownShares = (hidesInQueries) => {
    const matchesOf = matchDropout(sentences, [match, [], [], [], match, match, match], hidesInQueries);
    return [0, 4, 5, 6].map((index) => mean(range(2000).map(() => matchesOf(index, random).length)));
  };
  expect(shownShares(true)).toEqual([1, expect.closeTo(0.25, 1), 1, expect.closeTo(0.3, 1)]);
  expect(shownShares(false)).toEqual([1, 1, 1, expect.closeTo(0.3, 1)]);
});
