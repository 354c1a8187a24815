import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withEncoder } from '../src/model/encoder-choice.js';
import { PRESETS } from '../src/model/settings.js';
import { dataSharesOf, scheduleOf } from '../src/model/training/schedule.js';
import { divideSteps, orderSteps, totalOf } from '../src/model/training/step-shares.js';
import { mean, range } from '../src/platform/collections.js';

const BASE = { width: 768, feedForwardWidth: 3072, layers: 12 };
const KINDS = {
  corpus: { length: 20, attributes: {} },
  queries: { length: 8, attributes: { domain: 'data-query', source_template: 'a:1' } },
  replaced: { length: 20, attributes: { domain: 'data-wiki', source_sentence: '1' } },
  text: { length: 20, attributes: { domain: 'text', source_text: 'yes' }, tagWeights: [] },
};

function plan(sizes, settings = {}, options) {
  const sentences = Object.entries(sizes).flatMap(([kind, size]) => range(size).map(() => KINDS[kind]));
  const windows = sentences.map(({ length }, sentence) => ({ sentence, length }));
  const dataset = {
    train: { sentences, windows },
    heldOut: { windows: windows.slice(0, 100) },
    config: BASE,
    settings: { ...PRESETS.quick, frozenLayers: 4, ...settings },
    seed: 1,
  };
  const schedule = scheduleOf(dataset, options);
  const steps = range(schedule.steps.adaptation + schedule.steps.integration).map(schedule.after);
  return { ...schedule, sentences, all: steps, shares: dataSharesOf(schedule, sentences) };
}

test('the steps add up, stay within the epochs, and leave the corpus its first pass and half of the rest', () => {
  const size = fc.nat(300);
  const anyBatches = fc.record({ corpus: size, queries: size, replaced: size, text: size });
  fc.assert(
    fc.property(anyBatches, fc.integer({ min: 1, max: 6 }), fc.nat(100), (batches, epochs, percent) => {
      const steps = Math.floor((percent / 100) * epochs * totalOf(batches));
      const shares = divideSteps(steps, batches, epochs);
      expect(totalOf(shares)).toBe(steps);
      for (const group in shares) {
        expect(shares[group]).toBeGreaterThanOrEqual(0);
        expect(shares[group]).toBeLessThanOrEqual(epochs * batches[group]);
      }
      expect(shares.corpus).toBeGreaterThanOrEqual(Math.min(batches.corpus, 0.85 * steps));
      expect(shares.corpus).toBeGreaterThanOrEqual(Math.min(epochs * batches.corpus, steps / 2));
      expect(orderSteps(shares)).toHaveLength(steps);
    }),
  );
});

test('however much is generated, a large corpus is read whole, and mostly after the generated sentences', () => {
  const { all, sentences, shares, minutes } = plan({ corpus: 12_000, queries: 12_000, replaced: 120_000 });
  const steps = all.filter(({ stage }) => stage === 'integration');
  const isReal = ({ windows }) => sentences[windows[0].sentence] === KINDS.corpus;
  expect(new Set(steps.filter(isReal).flatMap(({ windows }) => windows)).size).toBe(12_000);
  expect(shares['data-query']).toBeGreaterThan(0.149);
  const meanStep = (some) => mean(some.map(({ number }) => number));
  expect(meanStep(steps.filter(isReal))).toBeGreaterThan(1.2 * meanStep(steps.filter((step) => !isReal(step))));
  expect(minutes).toBeGreaterThan(29.9);
  expect(minutes).toBeLessThanOrEqual(30);
});

test('the paper mixes them evenly', () => {
  const { shares } = plan({ corpus: 800, replaced: 7200 }, { corpusFirst: false, minutes: null, maxSteps: 100 });
  expect(shares.corpus).toBeCloseTo(0.1, 1);
});

test('minutes are left for later rounds only if the corpus is read once without them', () => {
  expect(plan({ corpus: 500, text: 50_000 }, {}, { minutesShare: 0.5 }).minutes).toBeCloseTo(15, 0);
  expect(plan({ corpus: 50_000 }, {}, { minutesShare: 0.5 }).minutes).toBeCloseTo(30, 0);
  expect(plan({ corpus: 500 }, { minutes: 0.001 }).steps.integration).toBe(1);
});

test('a model that is trained further reads mostly the new text, however large the corpus', () => {
  const { shares } = plan({ corpus: 20_000, text: 5000 }, { minutes: 5, epochs: 1 }, { isContinued: true });
  expect(shares).toEqual({ corpus: expect.closeTo(0.3, 1), text: expect.closeTo(0.7, 1) });
});

test('a batch never mixes partial labels with others, and adaptation reads none', () => {
  const { all, sentences } = plan({ corpus: 100, text: 100 }, { corpusFirst: false });
  const kindsIn = ({ windows }) => [...new Set(windows.map(({ sentence }) => 'tagWeights' in sentences[sentence]))];
  expect(new Set(all.map((step) => `${step.stage} ${kindsIn(step)}`))).toEqual(
    new Set(['adaptation false', 'integration false', 'integration true']),
  );
});

test.each([
  ['en', true, 30, 'bert-base-uncased'],
  ['en-gb', false, null, 'bert-base-cased'],
  ['en', true, 5, 'all-MiniLM-L6-v2'],
  ['en', false, 5, 'paraphrase-multilingual-MiniLM-L12-v2'],
  ['bn', true, 30, 'paraphrase-multilingual-MiniLM-L12-v2'],
  ['multi', true, 30, 'paraphrase-multilingual-MiniLM-L12-v2'],
])('%s, lower-cased %s, with %s minutes gets %s', (lang, lowerCase, minutes, name) => {
  expect(withEncoder({ ...PRESETS.quick, minutes }, { lang, lowerCase }).encoder.split('/')[1]).toBe(name);
});

test("a named encoder gets its row's values, and given values stay", () => {
  const corpus = { lang: 'de', lowerCase: false };
  const named = (encoder) => withEncoder({ ...PRESETS.quick, encoder, frozenLayers: null }, corpus);
  expect(named('google-bert/bert-base-uncased')).toMatchObject({ encoderLayers: null, frozenLayers: null });
  expect(named('FacebookAI/xlm-roberta-base')).toMatchObject({ encoderLayers: null, encoderLearningRate: 1e-4 });
  expect(named('my/encoder')).toMatchObject({ encoder: 'my/encoder', encoderLayers: 9, encoderLearningRate: 2e-4 });
  expect(withEncoder(PRESETS.paper, corpus)).toEqual(PRESETS.paper);
});
