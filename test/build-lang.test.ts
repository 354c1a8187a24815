import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { changeEdits } from '../src/gazetteer/edits/edits-file.js';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { findArtifact } from '../src/platform/artifacts.js';
import { sum } from '../src/platform/collections.js';
import { pointerFile, readCurrent } from '../src/platform/current.js';
import { packageFile } from '../src/platform/home.js';
import { findPart, TEMPORAL_CLI } from '../src/platform/native/parts.js';
import { prune } from '../src/refresh/prune.js';
import { listVersions, rollBack } from '../src/refresh/versions.js';
import { points } from '../src/text/figures.js';
import { expectSoundReport } from './support/browser.js';
import { eventually, expectRefusal, freePort, result, start, startWikigain, wikigain } from './support/command.js';
import { fileWith, folderWith, namesIn, newContext, SAMPLE } from './support/files.js';
import { encoder, LEARNS } from './support/training.js';

const [TRAIN, DUMP] = [readFileSync(SAMPLE.train, 'utf8'), gzipSync(readFileSync(SAMPLE.dump))];
const BUILD = ['build', '--lang', 'en'];

function newHome(files = {}, training = { encoder, epochs: 1 }, augment = {}) {
  return folderWith({
    'corpora/en_train.conll': TRAIN,
    'corpora/en_dev.conll': readFileSync(SAMPLE.dev),
    'sample.json.gz': DUMP,
    'wikigain.yaml': JSON.stringify({ training, augment }),
    ...files,
  });
}

const redone = ({ steps }) => steps.filter(({ reused }) => !reused).map(({ name }) => name);

test('a build with a pretrained encoder beats the look-up, and later ones redo only what changed', async () => {
  const home = newHome({}, { encoder: 'sentence-transformers/all-MiniLM-L6-v2', epochs: 3 });
  const first = await result(home, BUILD);
  expect(redone(first)).toEqual(['index', 'extract', 'gazetteer', 'coverage', 'data', 'model', 'scores', 'report']);
  expect(first.data).toMatchObject({ sentences: 360, kinds: { 'data-wiki': 120, 'data-query': 120 } });
  expect(first.scores.macro.f1).toBeGreaterThan(first.lookUp.macro.f1 + 0.5);
  const report = readFileSync(first.report, 'utf8');
  expect(first.sources.map(({ name }) => name)).toEqual([
    'the training corpus',
    "wikigain's model-written templates",
    'Wikidata',
  ]);
  const share = expect.closeTo(1 / 3, 1);
  expect(first.training.dataShares).toEqual({ corpus: share, 'data-query': share, 'data-wiki': share });
  expect(report).toMatch(/Share of the training steps.*data-wiki.*?3\d\.\d%/);
  expect(report).toContain(first.scores.macro.f1.toFixed(3));
  expect(report).toContain(`${points(first.scores.macro.f1 - first.withoutGazetteer.macro.f1)}</b>F1 points from`);
  expect(report).toContain(`${(100 * first.coverage.coverage).toFixed(1)}%`);

  const { entities } = await result(home, ['tag', '--model', first.model], { input: 'Who is Grace Hopper?' });
  const id = expect.stringMatching(/^Q\d+$/);
  expect(entities).toMatchObject([
    { start: 7, end: 19, text: 'Grace Hopper', label: 'PER', ids: [id], item: { id, name: 'Grace Hopper' } },
  ]);

  const second = await result(home, BUILD);
  expect(redone(second)).toEqual([]);
  expect(second).toEqual({ ...first, steps: second.steps });
  expect(listVersions(home, 'en')).toHaveLength(1);

  const third = await result(home, [...BUILD, '--test', SAMPLE.dev]);
  expect(redone(third)).toEqual(['coverage', 'data', 'scores', 'report']);
  expect(third.tests).toMatchObject([{ file: SAMPLE.dev, scores: first.scores, coverage: first.coverage }]);
});

test('after Ctrl-C, and after kill -9, the same command goes on to the weights of an unbroken run, and only then publishes', async () => {
  const [training, augment] = [{ encoder, epochs: 14, dropout: 0.1 }, { querySentences: 0 }];
  const home = newHome({}, training, augment);
  const imported = await importLists(newContext(home), 'en', folderWith({ 'PER.txt': 'Ada Quill' }));
  const pointer = () => readFileSync(pointerFile(home, 'en'), 'utf8');
  const served = pointer();
  const stepsSaved = (folder = home) => {
    const work = namesIn(folder, 'work').find((name) => name.startsWith('model'));
    return Number(/\\"done\\":(\d+)/.exec(readFileSync(join(folder, 'work', work, 'latest.safetensors'), 'latin1'))[1]);
  };

  const first = startWikigain(home, BUILD);
  await eventually(() => expect(stepsSaved()).toBeGreaterThan(60));
  first.child.kill('SIGINT');
  expect(await first.ended).toMatchObject({ code: 130, stderr: expect.stringMatching(/The same command goes on/) });
  expect(namesIn(home, 'artifacts', 'model')).toEqual([]);
  expect(pointer()).toBe(served);

  const [saved, second] = [stepsSaved(), startWikigain(home, BUILD)];
  await eventually(() => expect(stepsSaved()).not.toBe(saved));
  expect(stepsSaved()).toBeGreaterThan(saved);
  second.child.kill('SIGKILL');
  await second.ended;
  expect(pointer()).toBe(served);

  const { code, stdout, stderr } = await startWikigain(home, [...BUILD, '--json']).ended;
  expect(code, stderr).toBe(0);
  expect(stderr).not.toMatch(/adapting/);
  const resumed = JSON.parse(stdout);
  expect(redone(resumed)).toEqual(['model', 'scores', 'report']);
  expect(readCurrent(home, 'en')).toMatchObject({
    gazetteer: resumed.gazetteer.version,
    model: basename(resumed.model),
  });
  expect(await rollBack(newContext(home), 'en')).toMatchObject({ version: imported.id, model: null });

  // While this one trains, its home is pruned and a name is added.
  const otherHome = newHome({}, training, augment);
  const building = result(otherHome, BUILD);
  await eventually(() => stepsSaved(otherHome));
  await changeEdits(otherHome, 'en', 'add', [{ name: 'Ada Quill', label: 'PER' }]);
  expect(await prune(otherHome, { keep: 0, otherModels: true })).toMatchObject({ removed: [] });
  const unbroken = await building;
  expect(unbroken.gazetteer.edited).toEqual({ base: resumed.gazetteer.version, added: 1, blocked: 0 });
  expect(readCurrent(otherHome, 'en').gazetteer).toBe(unbroken.gazetteer.version);
  const weightsOf = ({ model }) => readFileSync(join(model, 'model.safetensors'));
  expect(weightsOf(resumed).equals(weightsOf(unbroken))).toBe(true);
});

test('a build trains each fold of each method in a workflow of its own, and ends with their ensemble', async () => {
  const settings = {
    training: { encoder, epochs: 1 },
    ensemble: { heads: ['softmax', 'span'], fusions: ['weighted'] },
  };
  const home = newHome({ 'wikigain.yaml': JSON.stringify(settings) });
  const built = await result(home, [...BUILD, '--folds', '2']);
  expect(built.ensemble).toMatchObject({
    fittedOn: 120,
    methods: ['softmax', 'span'].map((head) => ({ name: expect.stringContaining(head), members: { length: 2 } })),
  });
  const models = join(home, 'artifacts', 'model');
  const seconds = readdirSync(models).map((id) => findArtifact(home, 'model', id).seconds);
  expect(seconds).toHaveLength(2 * 2 + 1);
  expect(built.steps.find(({ name }) => name === 'model').seconds).toBeCloseTo(sum(seconds));
  expect(readFileSync(built.report, 'utf8')).toMatch(/leans on the gazetteer[^]*λ/);
  expect(readFileSync(built.report, 'utf8').match(/<polyline/g)).toHaveLength(2 * 2 * 3);
  await expectSoundReport(built.report, ['Out-of-fold macro-F1', 'Mistakes', 'Gain, in points']);
  const { stdout } = await wikigain(home, ['tag', '--lang', 'en', '--format', 'conll', SAMPLE.dev]);
  expect((await result(home, ['score', SAMPLE.dev, fileWith(stdout)])).micro).toEqual(built.scores.micro);
});

test("serve runs what Temporal's own command starts, and what build hands it", async () => {
  const [home, port] = [newHome(), await freePort()];
  const serving = startWikigain(home, ['serve', '--port', String(port)]);
  await eventually(() => expect(serving.output.stdout, serving.output.stderr).toMatch(/^Serving/));
  await expectRefusal(home, ['serve'], /already running/);

  const env = {
    PATH: `${packageFile('bin')}${delimiter}${process.env.PATH}`,
    TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
    WIKIGAIN_HOME: folderWith(),
  };
  const temporal = (args) => start(findPart(TEMPORAL_CLI), args.split(' '), { env }).ended;
  const { stdout, stderr } = await temporal('workflow start build-lang --lang en');
  expect(stdout, stderr).toMatch(/^Started build-lang-en-/);
  const ended = await temporal(`workflow result --output json --workflow-id ${/build-lang-en-\w+/.exec(stdout)[0]}`);
  expect(JSON.parse(ended.stdout)).toMatchObject({ status: 'COMPLETED', result: { data: { sentences: 360 } } });
  expect(redone(await result(home, BUILD))).toEqual([]);

  // Bad input fails the workflow at its first attempt.
  writeFileSync(join(home, 'corpora/en_train.conll'), 'a B-X\nb wrong\n');
  const failed = await temporal(
    'workflow execute --output json --type build-lang --task-queue cpu --input {"lang":"en"}',
  );
  expect(failed.stdout).toMatch(/en_train.conll:2: /);
  expect(failed.stdout).toMatch(/RETRY_STATE_NON_RETRYABLE_FAILURE/);

  serving.child.kill('SIGTERM');
  expect(await serving.ended).toMatchObject({ code: 0 });
});

test("the report shows users' text as text", async () => {
  const hostile = TRAIN.replaceAll('PER', '<b>PER').replaceAll(' _ _ O\n', '<script> _ _ O\n');
  const { report, model } = await result(newHome({ 'corpora/en_train.conll': hostile }), [
    ...BUILD,
    '--until',
    'augment',
  ]);
  const page = readFileSync(report, 'utf8');
  expect(model).toBeNull();
  expect(page).toMatch(/&#60;b&#62;PER[^]*&#60;script&#62;/);
  expect(page).not.toMatch(/<script|<b>PER/);
});

test("text alone gives a model and no score, and the report shows users' text as text", async () => {
  const lines = (await readTaggedCorpus(SAMPLE.train)).map(({ tokens }) => `${tokens.join(' ')} 1<2&script\n`);
  const home = folderWith({
    'sample.json.gz': DUMP,
    'wikigain.yaml': JSON.stringify({ training: { ...LEARNS, encoder }, augment: { querySentences: 100 } }),
    'labels.yaml': '"<b>PER": [Q5]\nLOC:',
    'text.txt': lines.join(''),
  });
  const built = await result(home, [...BUILD, '--labels', join(home, 'labels.yaml'), '--text', join(home, 'text.txt')]);
  expect(built).toMatchObject({
    scores: null,
    training: { heldOut: 0, evaluations: [] },
    text: { rounds: [61, 30, 30].map((sentences) => ({ sentences, f1: null })) },
    warnings: expect.arrayContaining([expect.stringMatching(/no dev set, so the model gets no score/)]),
  });
  expect(readCurrent(home, 'en').model).toBe(basename(built.model));
  const page = readFileSync(built.report, 'utf8');
  expect(page).toMatch(/no score[^]*&#60;b&#62;PER[^]*Learning from the text[^]*1 ?&#60; ?2/);
  expect(page).not.toMatch(/<b>PER|1 ?< ?2|F1/);
  // The parts of the text and their teachers stay for as long as the model does.
  expect((await prune(home, { keep: 0, otherModels: true })).removed).toEqual([]);
});

test.each([
  ['a missing file', {}, ['--dev', 'absent.conll'], /absent.conll: no such file/],
  ['an empty file', { 'corpora/en_train.conll': '' }, [], /en_train.conll: the file is empty/],
  ['a broken row', {}, ['--test', fileWith('a O\nb B-X\nc\n')], /input.conll:3: "c" has 1 column/],
  ['an unknown language', {}, ['--lang', 'xx'], /"xx" is not a language/],
  ['a cut-off dump', { 'sample.json.gz': DUMP.subarray(0, 3000) }, [], /sample.json.gz:\d+: the dump is cut off/],
  ['a wrong setting', { 'wikigain.yaml': 'seed: 1\npreset: fast' }, [], /wikigain.yaml:2: preset is wrong/],
])('%s ends a build with its cause, and publishes nothing', async (_, files, args, message) => {
  const home = newHome(files);
  await expectRefusal(home, [...BUILD, ...args], new RegExp(`${message.source}.*\\n {2}fix: `));
  expect(['artifacts', 'current', 'index'].flatMap((folder) => namesIn(home, folder))).toEqual([]);
});
