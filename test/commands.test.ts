import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { expectRefusal, result, results, wikigain } from './support/command.js';
import { fileWith, folderWith, SAMPLE } from './support/files.js';
import { conll } from './support/sentences.js';
import { tinyEncoder } from './support/tiny-encoder.js';

test('match answers each line with the features of Table 2', async () => {
  const [home, lists] = [folderWith(), folderWith({ 'PROD.txt': 'Apple iPhone 13\niPhone 13', 'CORP.txt': 'Apple' })];
  expect(await result(home, ['gazetteer', 'import', '--lang', 'en', lists])).toMatchObject({
    version: expect.any(String),
    entries: 3,
  });
  // A TensorFlow that cannot be found shows that matching does without it.
  const options = { input: 'buy apple iphone 13\n\n', env: { WIKIGAIN_LIBTENSORFLOW: join(home, 'absent') } };
  expect(await results(home, ['match', '--lang', 'en'], options)).toEqual([
    {
      tokens: ['buy', 'apple', 'iphone', '13'],
      matches: [
        { start: 1, end: 2, label: 'CORP', ids: [], how: 'name' },
        { start: 1, end: 4, label: 'PROD', ids: [], how: 'name' },
        { start: 2, end: 4, label: 'PROD', ids: [], how: 'name' },
      ],
      features: [['O'], ['B-CORP', 'B-PROD'], ['B-PROD', 'I-PROD'], ['I-PROD']],
    },
    { tokens: [], matches: [], features: [] },
  ]);
});

test('the steps of a build can be run one by one', async () => {
  const home = folderWith({ 'wikigain.yaml': 'training:\n  gazetteerLearningRate: 0.02\n' });
  const [data, model] = [join(home, 'data.conll'), join(home, 'model')];
  const input = gzipSync(readFileSync(SAMPLE.dump));
  expect(await result(home, ['wikidata', 'import', '-', '--langs', 'en'], { input })).toMatchObject({
    read: 272,
    kept: 272,
  });
  const { entries } = await result(home, ['gazetteer', 'build', '--lang', 'en', '--train', SAMPLE.train]);
  expect(await result(home, ['coverage', '--lang', 'en', SAMPLE.dev])).toMatchObject({
    entries,
    coverage: expect.closeTo(0.78, 1),
  });
  expect(await result(home, ['augment', 'wiki', '--lang', 'en', '--train', SAMPLE.train, '--out', data])).toMatchObject(
    { sentences: 240 },
  );

  const training = [
    '--train',
    data,
    '--dev',
    SAMPLE.dev,
    '--encoder',
    await tinyEncoder(),
    '--epochs',
    '8',
    '--out',
    model,
  ];
  const { scores } = await result(home, ['train', '--lang', 'en', ...training]);
  expect(scores.micro.predicted).toBeGreaterThan(0);
  // Another home: the model knows where its gazetteer is.
  const { stdout } = await wikigain(folderWith(), ['tag', '--model', model, '--format', 'conll', SAMPLE.dev]);
  expect(await result(home, ['score', SAMPLE.dev, fileWith(stdout), '--train', SAMPLE.train])).toEqual(scores);
});

test('a corpus converts to JSON Lines and back, and its counts stay', async () => {
  const home = folderWith();
  const jsonl = join(home, 'a.jsonl');
  const stats = await result(home, [
    'corpus',
    'convert',
    SAMPLE.dev,
    '--to',
    'jsonl',
    '--scheme',
    'bioes',
    '--out',
    jsonl,
  ]);
  expect(await result(home, ['corpus', 'stats', SAMPLE.dev])).toEqual(stats);
  const { stdout } = await wikigain(home, ['corpus', 'convert', jsonl, '--to', 'conll', '--scheme', 'bio']);
  expect(stdout.trim()).toBe(readFileSync(SAMPLE.dev, 'utf8').trim());
});

test('corpus stats compares a training set with the dev set beside it', async () => {
  const folder = folderWith({ 'en_train.conll': conll('in [rome](LOC)'), 'en_dev.conll': conll('in [rome](LOC)') });
  expect((await wikigain(folder, ['corpus', 'stats', join(folder, 'en_train.conll')])).stderr).toMatch(
    /warning: train\/dev overlap: 1 of 1/,
  );
});

test('doctor finds the native parts, and fails on a broken setting', async () => {
  const { checks } = await result(folderWith(), ['doctor']);
  expect(checks.slice(0, 3).map(({ state }) => state)).toEqual(['ok', 'ok', 'ok']);
  expect(await wikigain(folderWith({ 'wikigain.yaml': 'sed: 1' }), ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/settings +broken/),
  });
});

test.each([
  [['score', SAMPLE.dev, 'absent.conll'], /absent.conll: no such file\n {2}fix: /],
  [['score', SAMPLE.dev, SAMPLE.train], /en_train.conll:\d+: sentence \d+ has/],
  [['corpus', 'convert', SAMPLE.dev, '--to', 'jsonl', '--out', SAMPLE.dev], /would replace the input/],
  [['match', '--lang', 'en'], /no gazetteer for en/],
  [['match', '--lang', 'english'], /"english" is not a language/],
  [['tag', '--model', '.'], /this is not a model/],
  [['tag'], /no model is named/],
  [['build'], /required option '--lang/],
  [['build', '--lang', 'en', '--epochs', '0'], /Give a whole number from 1/],
  [['bild'], /Did you mean build/],
])('bad usage exits with 2: %j', (args, message) => expectRefusal(folderWith(), args, message));
