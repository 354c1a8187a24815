import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openTagger } from '../src/index.js';
import { embeddingsIn } from '../src/model/card.js';
import { expectSoundPage, openPage, testInChromium } from './support/browser.js';
import { eventually, expectRefusal, result, results, startWikigain } from './support/command.js';
import { fileWith, namesIn, SAMPLE } from './support/files.js';
import { noiseVectors, searchIn, tellingVectors } from './support/search.js';
import { dev, encoder, TRAIN, train, weightsOf } from './support/training.js';
import { outsideTemporal, sampleHome } from './support/refresh.js';

const { address } = await outsideTemporal('search');
const SHORT = { hiddenSize: 12, maxSteps: 30, learningRate: 0.03, dropout: 0 };

describe('embedding-search', () => {
  const HOSTILE = '<img src=x onerror=alert(1)>';
  const candidates = [
    { kind: 'tokenVectors', name: 'telling', files: ['telling.txt'] },
    { kind: 'tokenVectors', name: HOSTILE, files: ['noise.txt'] },
  ];
  const files = { 'telling.txt': tellingVectors([...train, ...dev]), 'noise.txt': noiseVectors([...train, ...dev]) };
  const newHome = () => sampleHome({ embeddingSearch: { ...SHORT, candidates } }, files);
  const home = newHome();
  const out = join(home, 'out');
  const SEARCH = [
    'embedding-search',
    '--lang',
    'en',
    '--train',
    TRAIN,
    '--dev',
    SAMPLE.dev,
    '--episodes',
    '4',
    '--out',
    out,
  ];
  let found;

  test('finds the useful candidate, and after kill -9 goes on to the weights of an unbroken search', async () => {
    const killed = startWikigain(home, SEARCH);
    await eventually(() => expect(namesIn(home, 'artifacts', 'episode').length).toBeGreaterThan(1));
    killed.child.kill('SIGKILL');
    await killed.ended;
    const done = namesIn(home, 'artifacts', 'episode');
    const written = () => done.map((id) => statSync(join(home, 'artifacts/episode', id, 'model.safetensors')).mtimeMs);
    const before = written();

    found = await result(home, [...SEARCH, '--address', address]);
    expect([written(), done.length < 4, found.episodes.length]).toEqual([before, true, 4]);
    expect(found.episodes[0].candidates).toEqual(['telling', HOSTILE]);
    expect(found).toMatchObject({ model: out, winner: { candidates: ['telling'] }, methods: { length: 3 } });
    expect(found.winner.scores.macro.f1).toBeGreaterThan(Math.max(0.9, found.allCandidates.scores.macro.f1));
    expect(found.scores.macro.f1).toBeGreaterThan(0.9);
    const [telling, noise] = found.episodes.at(-1).probabilities;
    expect([telling > 0.5, noise < 0.5]).toEqual([true, true]);

    const { winner } = await searchIn(newHome(), { lang: 'en', train: TRAIN, episodes: 4 });
    expect(weightsOf({ path: found.winner.model }).equals(weightsOf(winner))).toBe(true);
  });

  test('gives a model that tags a new sentence when it is given its vectors', async () => {
    const TAG = ['tag', '--model', found.winner.model];
    const vectors = fileWith(tellingVectors([{ tokens: ['ask', 'Zed'], tags: ['O', 'B-PER'] }]));
    expect(
      await results(home, [...TAG, '--vectors', vectors, '--vectors', `telling=${join(home, 'telling.txt')}`], {
        input: 'ask Zed',
      }),
    ).toMatchObject([{ entities: [{ text: 'Zed', label: 'PER' }] }]);
    await expectRefusal(home, TAG, /"telling", and has none for "ask Zed"/, { input: 'ask Zed' });
    await expectRefusal(home, ['tag', '--model', out, '--vectors', vectors], /reads 2 sets .*\n.*NAME=FILE/);
    await expectRefusal(
      home,
      ['tag', '--model', out, '--vectors', `telling=${fileWith('ask 1 2')}`],
      /have 2 numbers, and .* have 13/,
    );
  });

  testInChromium("reports each episode, and each candidate's probability, with names as text", async () => {
    const { page, faults } = await openPage();
    await page.goto(`file://${found.report}`);
    expect(await page.locator('.episodes tbody tr td:nth-child(4)').allTextContents()).toEqual(
      found.episodes.map(({ f1 }) => f1.toFixed(4)),
    );
    expect(await page.locator('.plots figcaption').allTextContents()).toEqual(['telling', HOSTILE]);
    expect(await page.locator('img').count()).toBe(0);
    await expectSoundPage(page, faults);
  });

  test('refuses a ragged row before anything is trained', async () => {
    const listed = [
      { kind: 'transformer', encoder, fineTune: true },
      { kind: 'characterModel' },
      { kind: 'wordVectors', file: 'v.txt' },
    ];
    const other = sampleHome({ embeddingSearch: { candidates: listed } }, { 'v.txt': 'a 1 2\nb 3\n' });
    const kept = weightsOf({ path: found.winner.model });
    await expectRefusal(other, [...SEARCH, '--address', address], /v.txt:2: the row of "b" has 1 number/);
    expect(['model', 'embedding', 'episode'].flatMap((kind) => namesIn(other, 'artifacts', kind))).toEqual([]);
    expect(weightsOf({ path: found.winner.model }).equals(kept)).toBe(true);
  });
});

test('a build runs the search when asked, serves its winners beside GAIN, and needs none of its caches', async () => {
  const candidates = [{ kind: 'transformer', fineTune: true }, { kind: 'gazetteer' }];
  const home = sampleHome({
    training: { encoder, epochs: 1 },
    augment: { querySentences: 0 },
    embeddingSearch: { ...SHORT, inBuild: true, episodes: 2, candidates },
  });
  const build = () => result(home, ['build', '--lang', 'en', '--dump', SAMPLE.dump, '--address', address]);
  const built = await build();
  expect(built.ensemble).toMatchObject({
    fittedOn: 6,
    methods: [{ name: expect.stringMatching(/gain crf/) }, ...built.search.methods.map(({ name }) => ({ name }))],
  });
  expect(readFileSync(built.report, 'utf8')).toContain('<h2>Embedding search</h2>');
  expect(embeddingsIn(built.model).filter(({ isFineTuned }) => isFineTuned)).toMatchObject([{ kind: 'transformer' }]);
  // GAIN, which is also the fine-tuned candidate; two pruned models; and two ensembles.
  expect(namesIn(home, 'artifacts', 'model')).toHaveLength(5);

  await result(home, ['prune']);
  expect(['embedding', 'features', 'episode'].flatMap((kind) => namesIn(home, 'artifacts', kind))).toEqual([]);
  expect([(await build()).model, namesIn(home, 'artifacts', 'episode')]).toEqual([built.model, []]);
  const texts = dev.map(({ tokens }) => tokens.join(' '));
  const tagger = await openTagger({ lang: 'en', home });
  const expected = await tagger.tag(texts);
  tagger.close();
  expect(expected.flat().length).toBeGreaterThan(5);

  const server = startWikigain(home, ['serve', '--no-workers', '--http-port', '0', '--json']);
  await eventually(() => expect(server.output.stdout).toMatch(/\n/));
  const answer = await fetch(`${JSON.parse(server.output.stdout).url}/tag`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ texts }),
  });
  const extents = (entities) => entities.map(({ start, end, label }) => [start, end, label]);
  expect((await answer.json()).results.map(({ entities }) => extents(entities))).toEqual(expected.map(extents));

  const again = await result(home, [
    'ensemble',
    join(built.model, 'members/1'),
    built.search.model,
    '--dev',
    SAMPLE.dev,
    '--out',
    join(home, 'out'),
  ]);
  expect(again.scores.macro).toEqual(built.scores.macro);
});
