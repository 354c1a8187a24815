import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { mentionKeys } from '../src/corpus/sentence.js';
import { lookUpTagger } from '../src/evaluate/look-up.js';
import { readPredictions } from '../src/evaluate/predictions.js';
import { score } from '../src/evaluate/score.js';
import { fileWith, realData, testOnRealData } from './support/files.js';
import { sentence } from './support/sentences.js';

const seqeval = JSON.parse(readFileSync(new URL('fixtures/seqeval.json', import.meta.url), 'utf8'));

test.each(seqeval)('agrees with seqeval on random tags %# (strict: $strict)', ({ strict, gold, predicted, scores }) => {
  const { micro, macro, labels } = score(
    gold.map((tags) => ({ tokens: tags.split(' '), tags: tags.split(' '), attributes: {} })),
    predicted.map((tags) => tags.split(' ')),
    { strict },
  );
  const ours = Object.entries({ ...labels, 'micro avg': micro, 'macro avg': macro }).map(([name, own]) => [
    name,
    [own.precision, own.recall, own.f1].map((value) => expect.closeTo(value, 8)),
  ]);
  expect(scores).toEqual(Object.fromEntries(ours));
});

test('breaks a score down by detection, domain, confusion and unseen mentions', () => {
  const gold = [
    sentence('[ada](PER) in [new york](LOC)', { domain: 'wiki' }),
    sentence('[apple](CORP) store', { domain: 'query' }),
  ];
  const predicted = [sentence('[ada](PER) in new [york](LOC)').tags, sentence('[apple](PROD) store').tags];
  expect(score(gold, predicted, { seen: mentionKeys([sentence('[Ada](PER)')]) })).toMatchObject({
    micro: { gold: 3, predicted: 3, correct: 1 },
    macro: { f1: 1 / 4 },
    mentionDetection: { f1: 2 / 3 },
    domains: { wiki: { micro: { f1: 0.5 } }, query: { micro: { f1: 0 }, mentionDetection: { f1: 1 } } },
    confusion: { PER: { PER: 1 }, LOC: { O: 1 }, O: { LOC: 1 }, CORP: { PROD: 1 } },
    unseen: { micro: { gold: 2, predicted: 2, correct: 0 } },
  });
});

test('predictions may be tags alone, or spell tokens differently, but must line up', async () => {
  const gold = [sentence('in [paris](LOC)'), sentence('hi')];
  const read = (content) => readPredictions(fileWith(content), gold);
  const tags = [['O', 'B-LOC'], ['O']];
  expect(await read('O\nB-LOC\n\nO\n')).toEqual({ tags, warnings: [] });
  expect(await read('in O\nparys B-LOC\n\nhi O\n')).toEqual({
    tags,
    warnings: [expect.stringMatching(/"parys" for "paris"/)],
  });
  await expect(read('O\nO\n\nO\nO\n')).rejects.toThrow(/:4: sentence 2 has 2 tokens/);
  await expect(read('O\nO\n')).rejects.toThrow(/ends after 1 sentences, and gold has 2/);
});

test('the look-up takes the longest training mention, with its commonest label', () => {
  const train = ['[york](PER)', '[york](LOC)', '[york](LOC)', '[new york times](CW)', '[new york](LOC)'];
  const { tokens, tags } = sentence('the [New York Times](CW) left [york](LOC)');
  expect(lookUpTagger(train.map((text) => sentence(text)))(tokens)).toEqual(tags);
});

testOnRealData.each([
  ['uh_ritual', '0.4186', 0],
  ['arcada', '0.3998', 0],
  ['mic-cis.txt', '0.3706', 1],
  ['drexel_cci', '0.2630', 0],
])("real data: WNUT17's %s gets its published %s", async (team, f1, warned) => {
  const gold = await readTaggedCorpus(realData('corpora/wnut17/emerging.test.annotated'));
  const { tags, warnings } = await readPredictions(realData(`corpora/wnut17/submissions/${team}`), gold);
  expect([score(gold, tags).micro.f1.toFixed(4), warnings.length]).toEqual([f1, warned]);
});
