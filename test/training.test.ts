import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { mentionsOf } from '../src/corpus/sentence.js';
import { tagsOf } from '../src/corpus/tags.js';
import { score } from '../src/evaluate/score.js';
import { importLists } from '../src/gazetteer/lists.js';
import { buildModel } from '../src/model/build.js';
import { readCard } from '../src/model/card.js';
import { copyModel, withTagger } from '../src/model/folder.js';
import { Parameters } from '../src/model/parameters.js';
import { Safetensors } from '../src/model/safetensors.js';
import { PRESETS } from '../src/model/settings.js';
import { tf } from '../src/model/tensorflow.js';
import { fileWith, folderWith, namesIn, newContext, SAMPLE } from './support/files.js';
import { tinyEncoder } from './support/tiny-encoder.js';

const encoder = await tinyEncoder();
const TRAIN = fileWith(readFileSync(SAMPLE.train, 'utf8').replace(/^\S+/gm, (token) => token.toLowerCase()));
const [train, dev] = await Promise.all([TRAIN, SAMPLE.dev].map(readTaggedCorpus));
const SHORT = { adaptationEpochs: 1, epochs: 2, batchSize: 32, dropout: 0.1, weightDecay: 0.01, frozenLayers: null };

/** Lists of every mention in these sentences. The encoder knows nothing, so dev is learnable only through them. */
function listsOf(sentences) {
  const lists = {};
  for (const own of sentences) {
    for (const { start, end, label } of mentionsOf(own))
      lists[`${label}.txt`] = `${lists[`${label}.txt`] ?? ''}${own.tokens.slice(start, end).join(' ')}\n`;
  }
  return folderWith(lists);
}

async function trainModel(settings, context = newContext(), seed = 1) {
  const gazetteer = await importLists({ ...context, onProgress() {} }, 'en', listsOf([...train, ...dev]));
  return buildModel(context, {
    train: TRAIN,
    gazetteer,
    seed,
    settings: { ...PRESETS.quick, encoder, ...settings },
  });
}

const weightsOf = ({ path }) => readFileSync(join(path, 'model.safetensors'));

describe('a trained model', () => {
  const context = newContext();
  const tag = (texts) => withTagger(context, model.path, (tagger) => tagger.tagTexts(texts));
  let model;
  beforeAll(async () => {
    model = await trainModel(
      { epochs: 20, gazetteerLearningRate: 0.02, encoderLayers: 1, frozenLayers: 1, alpha: 1 },
      context,
    );
  });

  async function devF1(home, folder) {
    const spans = await withTagger(newContext(home), folder, (tagger) =>
      tagger.tagTokens(dev.map(({ tokens }) => tokens)),
    );
    return score(
      dev,
      spans.map((own, index) => tagsOf(own, dev[index].tokens.length)),
    ).macro.f1;
  }

  test('finds unseen names through its gazetteer, and fewer with another', async () => {
    expect(await devF1(context.home, model.path)).toBeGreaterThan(0.85);
    const [elsewhere, moved] = [newContext(), join(folderWith(), 'model')];
    await copyModel(model.path, moved);
    const card = JSON.parse(readFileSync(join(moved, 'wikigain.json'), 'utf8'));
    writeFileSync(
      join(moved, 'wikigain.json'),
      JSON.stringify({ ...card, gazetteer: { ...card.gazetteer, home: folderWith() } }),
    );
    await expect(devF1(elsewhere.home, moved)).rejects.toThrow(/needs a gazetteer for en/);
    await importLists(elsewhere, 'en', listsOf(train));
    expect(await devF1(elsewhere.home, moved)).toBeLessThan(0.5);
  });

  test('tags raw text after lower-case training, with offsets into it', async () => {
    const [entities, ...none] = await tag(['🙂  Who is "Marie Curie"?', '', '?!']);
    expect(entities).toMatchObject([{ start: 12, end: 23, text: 'Marie Curie', label: 'PER' }]);
    expect(none).toEqual([[], []]);
  });

  test('reads a sentence far longer than its encoder does to the end', async () => {
    const [entities] = await tag(['we met marie curie in the city , '.repeat(100)]);
    expect(entities.filter(({ text }) => text === 'marie curie')).toHaveLength(100);
  });

  test('keeps the weights that did best on held-out sentences', () => {
    const { evaluations, chosenStep, heldOut, sentences } = readCard(model.path).training;
    expect(evaluations.find(({ step }) => step === chosenStep).f1).toBe(Math.max(...evaluations.map(({ f1 }) => f1)));
    expect([heldOut, sentences]).toEqual([6, 114]);
  });

  test('is never copied over a folder that holds something else', async () => {
    const folder = folderWith({ 'thesis.txt': 'mine' });
    await expect(copyModel(model.path, folder)).rejects.toThrow(/not a model of wikigain/);
    expect(namesIn(folder)).toEqual(['thesis.txt']);
  });

  test('is refused by its version when a later release wrote it', () => {
    expect(() => readCard(folderWith({ 'wikigain.json': '{"format": 2}' }))).toThrow(/the model has version 2/);
  });
});

test('an interrupted run resumes, and ends with the weights of an unbroken one', async () => {
  const [{ home }, steps] = [newContext(), []];
  const stopping = ({ task, done }) => expect(task.startsWith('training') && done === 5, 'interrupted').toBe(false);
  await expect(trainModel(SHORT, { home, onProgress: stopping })).rejects.toThrow('interrupted');
  const resumed = await trainModel(SHORT, { home, onProgress: ({ done }) => done && steps.push(done) });
  expect(steps).toEqual([5, 6, 7, 8]);
  expect(weightsOf(resumed).equals(weightsOf(await trainModel(SHORT)))).toBe(true);
  expect(weightsOf(resumed).equals(weightsOf(await trainModel(SHORT, newContext(), 2)))).toBe(false);
});

test('the first stage trains the gazetteer network alone, and the second all that is not frozen', async () => {
  const descend = vi.spyOn(Parameters.prototype, 'descend');
  const { path } = await trainModel({ ...SHORT, frozenLayers: 1 });
  expect(new Set(descend.mock.calls.slice(0, 4).flatMap(([names]) => names.map((name) => name.split('.')[0])))).toEqual(
    new Set(['gazetteer', 'adaptation']),
  );
  descend.mockRestore();
  const [before, after] = [encoder, path].map((folder) => new Safetensors(join(folder, 'model.safetensors')));
  const changed = before.names().filter((name) => before.read(name).join() !== after.read(name).join());
  expect(changed).toEqual(before.names().filter((name) => name.startsWith('encoder.layer.1.')));
});

test('training and tagging leave no tensor behind', async () => {
  const [context, before] = [newContext(), tf.memory().numTensors];
  await withTagger(context, (await trainModel(SHORT, context)).path, (tagger) => tagger.tagTexts(['in paris']));
  expect(tf.memory().numTensors).toBe(before);
});

test("a gazetteer with none of the corpus's labels is refused", async () => {
  const context = newContext();
  const gazetteer = await importLists(context, 'en', folderWith({ 'people.txt': 'Ada' }));
  await expect(
    buildModel(context, { train: TRAIN, gazetteer, seed: 1, settings: { ...PRESETS.quick, encoder } }),
  ).rejects.toThrow(/are not the gazetteer's \(people\)/);
});
