import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bindSteps, steps } from '../activities/steps.js';
import { augmentSchema } from '../src/augment/settings.js';
import { labelByGazetteer } from '../src/augment/unlabelled/match-weights.js';
import { readSample, sampleText } from '../src/augment/unlabelled/sample.js';
import { bioTagSet } from '../src/corpus/tags.js';
import { withGazetteer } from '../src/gazetteer/store/gazetteer.js';
import { readLabelledText, weightRows } from '../src/model/input/partial-labels.js';
import { PRESETS } from '../src/model/settings.js';
import { sum } from '../src/platform/collections.js';
import { judgeRound, selfTrain } from '../workflows/self-training.js';
import { corpusFile, fromLists } from './support/augment.js';
import { fileWith, folderWith, newContext, SAMPLE } from './support/files.js';
import { conll, sentence } from './support/sentences.js';
import { dev, encoder, LEARNS, listAll, train } from './support/training.js';

const linesOf = (sentences) => sentences.map(({ tokens }) => `${tokens.join(' ')}\n`).join('');
const listed = await fromLists({
  'PER.txt': ['Lyman', 'Brolin', 'Groban', 'Radnor'].map((surname) => `Josh ${surname}`).join('\n'),
  'LOC.txt': 'Oslo\nNew York',
});

describe('the sample of the text', () => {
  const sample = (paths, given) =>
    sampleText(newContext(listed.home), { paths, reserved: [], gazetteer: listed, seed: 1, ...given });
  const sentencesIn = (artifact) =>
    readSample(artifact)
      .map((words) => words.join(' '))
      .sort();

  test("has each new sentence once, in the corpus's style, and none of dev", async () => {
    const text = fileWith(`It rains in Oslo. Bo left.\nIn Rome!\nit rains in oslo\nFrom Bern\n${'a '.repeat(300)}`);
    const given = { train: corpusFile([sentence('in [rome](LOC)')]), reserved: [fileWith(conll('from [bern](LOC)'))] };
    const drawn = await sample([text], given);
    expect(sentencesIn(drawn)).toEqual(['bo left .', 'it rains in oslo .']);
    expect(drawn.summary.step.dropped).toEqual({
      'a sentence of dev or test': 1,
      'a sentence of the corpus': 1,
      duplicate: 1,
      'too long': 1,
    });
  });

  test('is the same from lines, JSON, a folder, and a corpus without its tags', async () => {
    const lines = ['Bo is in Oslo', 'It rains'];
    const paths = [
      fileWith(`\ufeff${lines.join('\r\n')}`),
      fileWith(lines.map((text) => JSON.stringify({ text })).join('\n'), 'a.jsonl'),
      folderWith({ 'a.txt': lines[0], 'b.txt': lines[1] }),
      fileWith(conll('[Bo](PER) is in [Oslo](LOC)', 'It rains')),
    ];
    for (const path of paths) expect(sentencesIn(await sample([path]))).toEqual(lines);
  });

  test('is not taken for a corpus because of a word like a tag', async () => {
    expect(sentencesIn(await sample([fileWith('Send an E-mail to Bo')]))).toEqual(['Send an E-mail to Bo']);
  });

  test('gives the case if there is no corpus, and must then have a new sentence', async () => {
    const isLowerCase = async (text) => (await sample([fileWith(text)])).summary.style.lowerCase;
    expect([await isLowerCase('in oslo'), await isLowerCase('in Oslo')]).toEqual([true, false]);
    const reserved = [fileWith(conll('in [Oslo](LOC)'))];
    await expect(sample([fileWith('in Oslo')], { reserved })).rejects.toThrow(/a sentence of dev or test: 1/);
  });
});

test("the gazetteer's labels leave a word that may be a name open, and not O", async () => {
  const tokens = 'On Monday , Josh met Zorblat near Oslo and New York'.split(' ');
  const [{ tags, tagWeights }] = await withGazetteer(listed.path, (gazetteer) => labelByGazetteer([tokens], gazetteer));
  expect(tags.slice(-4)).toEqual(['B-LOC', 'O', 'B-LOC', 'I-LOC']);
  const all = bioTagSet(['LOC', 'PER']);
  const rows = weightRows(tagWeights, 0, tokens.length, all);
  const opening = (word) => all.filter((tag, index) => tag[0] !== 'I' && rows[tokens.indexOf(word)][index] > 0.5);
  expect(['Monday', ',', 'met', 'Josh', 'Zorblat', 'Oslo'].map(opening)).toEqual([
    ['O'],
    ['O'],
    ['O'],
    ['B-PER'],
    ['O', 'B-PER'],
    ['B-LOC'],
  ]);
  // A window may open inside a mention.
  expect(weightRows(tagWeights, tokens.length - 1, tokens.length, all)[0][all.indexOf('B-LOC')]).toBe(1);
});

test('rounds stop when the held-out score stops rising, as far as its mentions can show that', () => {
  const verdicts = [
    [0.7, 0.72, 2500],
    [0.7, 0.7, 2500],
    [0.7, 0.68, 2500],
    [0.7, 0.68, 25],
    [null, null, 0],
  ].map((scores) => Object.values(judgeRound(...scores)).join());
  expect(verdicts).toEqual(['true,true', 'true,false', 'false,false', 'true,true', 'true,true']);
});

describe('self-training', () => {
  const context = newContext();
  const activities = bindSteps((step, input) => steps[step](context, input));
  async function run(corpus, text, changes) {
    const given = {
      train: corpus && corpusFile(corpus),
      reserved: [SAMPLE.dev],
      gazetteer: await listAll(context.home),
      seed: 1,
    };
    const sample = await activities.sampleText({ ...given, paths: [fileWith(linesOf(text))] });
    const nothing = augmentSchema.parse({ wikiMultiple: 0, querySentences: 0 });
    const data = await activities.augment({ ...given, templates: [], extracts: {}, settings: nothing });
    const settings = { ...PRESETS.quick, ...LEARNS, encoder, ...changes };
    const plan = { data, gazetteer: given.gazetteer, settings, seed: 1, sample, hasCorpus: !!corpus };
    return selfTrain({ cpu: activities, gpu: activities }, plan);
  }

  test('no teacher labels a sentence that it learned from, and the student keeps what it knew', async () => {
    const { model, text, rounds } = await run(train.slice(0, 80), [...train, ...dev]);
    expect(rounds.map(({ sentences, isKept }) => [sentences, isKept])).toEqual([0, 20, 20].map((size) => [size, true]));
    const labelled = text.flatMap(({ path }) => readLabelledText(path)).filter(({ tagWeights }) => tagWeights);
    const keys = (sentences) => sentences.map(({ tokens }) => tokens.join('')).sort();
    expect(keys(labelled)).toEqual(keys(train.slice(80)));
    const { training, sources } = model.summary;
    expect(training.integrationSteps).toBe(sum(rounds.map(({ steps }) => steps)));
    expect(training.dataShares.text).toBeCloseTo(4 / training.integrationSteps, 3);
    expect(sources[1]).toMatchObject({ name: 'the unlabelled text' });
    const { summary } = await activities.scoreModel({ model, train: undefined, files: [SAMPLE.dev] });
    expect(summary[0].scores.macro.f1).toBeGreaterThan(0.7);
    expect(summary[0].lookUp.macro.f1).toBeGreaterThan(0.9);
  });

  test('a language with no templates learns from one sentence of text, and records no score', async () => {
    const { model, rounds } = await run(undefined, train.slice(0, 1), { head: 'span' });
    expect(rounds).toEqual([{ sentences: 1, steps: 2, f1: null, isKept: true }]);
    expect(JSON.parse(readFileSync(`${model.path}/wikigain.json`, 'utf8'))).toMatchObject({
      calibration: [1, 0],
      training: { heldOut: 0, evaluations: [] },
    });
  });

  test("a corpus whose labels are not the gazetteer's is refused", async () => {
    const relabelled = train.map((sentence) => ({
      ...sentence,
      tags: sentence.tags.map((tag) => tag.replace(/-.*/, '-X')),
    }));
    await expect(run(relabelled.slice(0, 80), train)).rejects.toThrow("(X) are not the gazetteer's");
  });

  test('a corpus that takes all the minutes says so', async () => {
    const { rounds, warnings } = await run(train.slice(0, 80), train, { minutes: 0.005 });
    expect([rounds.length, warnings]).toEqual([1, [expect.stringMatching(/raise --minutes/)]]);
  });
});
