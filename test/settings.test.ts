import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SEARCH_PRESETS } from '../src/embedding-search/settings.js';
import { PRESETS } from '../src/model/settings.js';
import { planBuild } from '../src/service/plans/build.js';
import { readSettings } from '../src/service/settings.js';
import { importDump } from '../src/wikidata/import.js';
import { folderWith, newContext, SAMPLE } from './support/files.js';

const FILES = { 'corpora/bn_train.conll': 'x', 'corpora/bn_dev.conll': 'x', 'slice.json.gz': 'x' };
const plan = (yaml, request) => planBuild(folderWith({ ...FILES, 'wikigain.yaml': yaml }), { lang: 'bn', ...request });

test.each([
  ['seed: 1\ntraning:\n  epochs: 2\n', /wikigain.yaml:2: there is no setting traning\n {2}fix: use one of .*training/],
  ['training:\n  epochs: 2\n  batchsize: 2\n', /:3: there is no setting training.batchsize\n.*batchSize/],
  ['augment:\n  logs:\n    - files: [a.tsv]\n      tagger: x\n', /:4: there is no setting augment.logs.0.tagger/],
  ['augment:\n  logs:\n    - files: [absent.tsv]\n', /absent.tsv: no such file/],
  ['augment:\n  wikiRate: 50\n', /:2: augment.wikiRate is wrong/],
  ['wikidata: {languages: [bn]}\naugment: {mixShare: 0.5}', /code-mixing needs names in other languages than bn/],
  ['\ntraining:\n  epochs: 0\n', /:3: training.epochs is wrong/],
  ['wikidata:\n  languages:\n    - en\n    - klingon\n', /:4: wikidata.languages.1 is wrong/],
  ['wikidata:\n  contact: me\n', /:2: wikidata.contact is wrong .*email/],
  ['wikidata:\n  contact: "a@b.org\\r\\nCookie: x"\n', /:2: wikidata.contact is wrong .*one line/],
  ['wikidata:\n  sparqlEndpoint: localhost\n', /:2: wikidata.sparqlEndpoint is wrong/],
  ['wikidata:\n  apiEndpoint: http://me:secret@127.0.0.1/api.php\n', /:2: wikidata.apiEndpoint is wrong .*password/],
  ['wikidata:\n  requestsPerMinute: 201\n', /:2: wikidata.requestsPerMinute is wrong .*at most 200/],
  ['wikidata:\n  contacts: a@b.org\n', /:2: there is no setting wikidata.contacts\n.*cacheDays/],
  ['seed: 1\nseed: 2\n', /:2: not valid YAML/],
  ['training:\n\tepochs: 2\n', /:2: not valid YAML/],
  ['just words', /:1: the file is wrong/],
])('a wrong setting is refused by its line: %j', (yaml, message) => expect(() => plan(yaml)).toThrow(message));

test.each(['', '# nothing yet\n', '\ufefftraining:\r\n  # epochs: 2\r\n'])('%j gives the defaults', (yaml) => {
  expect(readSettings(folderWith({ 'wikigain.yaml': yaml }))).toEqual(readSettings(folderWith()));
});

test('a request wins over the settings, and they over the preset', () => {
  const yaml = 'preset: paper\nseed: 5\ntraining:\n  epochs: 2\n  batchSize: 4\n';
  expect(plan('')).toMatchObject({ seed: 1, training: PRESETS.quick });
  expect(plan(yaml)).toMatchObject({ seed: 5, training: { ...PRESETS.paper, epochs: 2, batchSize: 4 } });
  expect(plan(yaml, { preset: 'quick', seed: 0, epochs: 9 })).toMatchObject({
    seed: 0,
    training: { ...PRESETS.quick, epochs: 9, batchSize: 4, minutes: null },
  });
});

test("given steps lift the preset's minutes, and an ensemble divides given ones", () => {
  expect(plan('training: { maxSteps: 5000 }').training).toMatchObject({ maxSteps: 5000, minutes: null });
  expect(plan('', { epochs: 2, minutes: 7 }).training).toMatchObject({ epochs: 2, minutes: 7 });
  expect(plan('', { folds: 5, minutes: 60 }).ensemble.methods).toMatchObject([{ minutes: 12 }]);
});

test('text with no corpus is planned to the end, with no folds', () => {
  const home = folderWith({ 'd.json.gz': 'x', 'a.txt': 'x' });
  const request = { lang: 'bn', text: ['a.txt'], preset: 'paper' };
  expect(planBuild(home, request)).toMatchObject({ until: undefined, ensemble: { folds: 1 } });
  expect(() => planBuild(home, { ...request, folds: 2 })).toThrow(/folds need labelled sentences/);
});

test.each(['corpora', 'corpora/copied-whole', 'copied-whole', '.'])('a corpus is found in %s', (folder) => {
  const home = folderWith({
    [`${folder}/bn_train.conll`]: 'x',
    [`${folder}/bn_dev.conll`]: 'x',
    'wikidata/a.json': 'x',
  });
  expect(planBuild(home, { lang: 'bn' })).toMatchObject({
    train: join(home, folder, 'bn_train.conll'),
    dev: join(home, folder, 'bn_dev.conll'),
    dump: join(home, 'wikidata/a.json'),
  });
});

test('live Wikidata is the source only when there is no dump, and no index of the language', async () => {
  const home = folderWith({ 'wikigain.yaml': 'wikidata:\n  contact: a@example.org\n' });
  const liveFor = (request) => planBuild(home, { lang: 'en', until: 'gazetteer', ...request }).gazetteers[0].live;
  expect(liveFor()).toMatchObject({ contact: 'a@example.org' });
  expect(liveFor({ dump: SAMPLE.dump })).toBeUndefined();
  await importDump(newContext(home), SAMPLE.dump, ['en']);
  expect(liveFor()).toBeUndefined();
  expect(liveFor({ lang: 'bn' })).toMatchObject({ contact: 'a@example.org' });
});

test('of two dev sets, the one beside the training set is used', () => {
  const home = folderWith({
    'corpora/a/bn_train.conll': 'x',
    'corpora/a/bn_dev.conll': 'x',
    'corpora/b/bn_dev.conll': 'x',
    'd.json.gz': 'x',
  });
  expect(planBuild(home, { lang: 'bn' }).dev).toBe(join(home, 'corpora/a/bn_dev.conll'));
});

test.each([
  [{ ...FILES, 'other.json.gz': 'x' }, { lang: 'bn' }, /more than one dump/],
  [{ 'corpora/bn_train.conll': 'x' }, { lang: 'bn' }, /must be told how to reach you\n.*contact.*--dump/],
  [{ 'd.json.gz': 'x' }, { lang: 'bn', until: 'augment' }, /bn_train.conll: no such file/],
  [{ 'd.json.gz': 'x' }, { lang: 'bn', until: 'gazetteer', test: ['d.json.gz'] }, /no dev set\n.*--dev/],
  [FILES, { lang: 'de' }, /corpora\/de_train.conll: no such file/],
  [FILES, { lang: '../bn' }, /not a language/],
  [FILES, { language: 'bn' }, /the workflow's input is wrong/],
  [FILES, undefined, /give an object such as/],
  [FILES, { lang: 'bn', encoder: './absent' }, /neither a folder nor a name/],
])('a request that cannot be planned says why %#', (files, request, message) => {
  expect(() => planBuild(folderWith(files), request)).toThrow(message);
});

test('the manual lists every setting', () => {
  const manual = ['settings', 'embedding-search']
    .map((name) => readFileSync(new URL(`../docs/reference/${name}.md`, import.meta.url), 'utf8'))
    .join();
  const { wikidata, gazetteer, augment, guard, refresh, http, temporal, ...top } = readSettings(folderWith());
  const names = [
    top,
    wikidata,
    gazetteer,
    augment,
    guard,
    refresh,
    http,
    temporal,
    PRESETS.paper,
    top.embeddingSearch,
    SEARCH_PRESETS.quick,
  ].flatMap(Object.keys);
  expect(names.filter((name) => !new RegExp(`[\`.]${name}\``).test(manual))).toEqual([]);
});
