import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { openGazetteer } from '../src/index.js';
import { readCard } from '../src/model/card.js';
import { readCurrent } from '../src/platform/current.js';
import { readServed, rule } from '../src/refresh/guard-result.js';
import { guardSchema } from '../src/refresh/settings.js';
import { withClient } from '../src/service/connection.js';
import { eventually, expectRefusal, result, startWikigain, wikigain } from './support/command.js';
import { folderWith, namesIn, newContext, SAMPLE } from './support/files.js';
import { publishBuilt } from './support/gazetteers.js';
import { dumpBuild, entriesOf } from './support/live-builds.js';
import { serveWikidata } from './support/live-wikidata.js';
import { encoder, LEARNS, trainModel } from './support/training.js';
import { addDump, ENTITIES, named, outsideTemporal, sampleHome } from './support/refresh.js';
import { entity } from './support/wikidata.js';

const [EN, HUMAN, CITY] = [['--lang', 'en'], 5, 515];
const REFRESH = ['gazetteer', 'refresh', ...EN];
const NEWCOMER = entity(900_001, 'Ottilie Varnhagen', { instanceOf: [HUMAN] });
const endpoint = await outsideTemporal('refresh');
const temporal = { address: endpoint.address };

async function builtHome(settings, daysOld = 3) {
  const home = sampleHome({ temporal, ...settings });
  await result(home, ['wikidata', 'import', addDump(home, 'first', ENTITIES, daysOld), '--langs', 'en']);
  return { home, first: await result(home, ['gazetteer', 'build', ...EN]) };
}

function labelsOf(home, name) {
  const gazetteer = openGazetteer({ home, lang: 'en' });
  const whole = gazetteer.match(name).filter(({ start, end }) => end - start === name.length);
  gazetteer.close();
  return whole.map(({ label }) => label);
}

async function heldRefresh(home, args = []) {
  const { code, stdout, stderr } = await wikigain(home, [...REFRESH, ...args, '--json']);
  expect(code, stderr).toBe(3);
  return JSON.parse(stdout);
}

test('a schedule publishes a newer dump; a half-empty one is held; rollback, publish and prune do as they say', async () => {
  const { home, first } = await builtHome();
  const worker = startWikigain(home, ['worker']);
  const refresh = [...REFRESH, '--no-workers'];
  addDump(home, 'second', [...ENTITIES.filter((own) => own !== named('Hanoi')), NEWCOMER], 2);

  await expectRefusal(home, ['schedule', 'create', ...EN, '--every', 'weekly'], /"weekly" is not an interval/);
  await expectRefusal(home, ['schedule', 'create', ...EN, '--cron', '61 * * * *'], /refuses the cron line/);
  await result(home, ['schedule', 'create', ...EN, '--cron', '0 3 29 2 *']);
  await result(home, ['schedule', 'create', ...EN, '--every', '52w', '--now']);
  const listed = () => result(home, ['schedule', 'list']);
  await eventually(async () => expect((await listed()).schedules[0].last).not.toBeNull());
  const { schedules } = await listed();
  expect(schedules).toMatchObject([{ lang: 'en', when: 'every 52w', paused: false }]);
  const second = await withClient(endpoint, (client) =>
    client.workflow.getHandle(schedules[0].last.workflowId).result(),
  );
  expect(second).toMatchObject({ status: 'published', source: 'dump', previous: first.version, diff: { added: 1 } });
  expect(readFileSync(second.diff.file, 'utf8')).toMatch(/^added,Ottilie Varnhagen,PER,Q900001.*^removed,Hanoi,LOC/ms);
  expect([labelsOf(home, 'Ottilie Varnhagen'), labelsOf(home, 'Hanoi')]).toEqual([['PER'], []]);
  expect(await result(home, ['gazetteer', 'diff', ...EN])).toEqual(second.diff);
  await result(home, ['schedule', 'delete', ...EN]);
  expect(await listed()).toEqual({ schedules: [] });

  addDump(home, 'third', ENTITIES.slice(0, ENTITIES.length >> 1), 1);
  const third = await heldRefresh(home, ['--no-workers']);
  expect(third.reasons.join('\n')).toMatch(/its size fell by.*guard.maxSizeDrop[^]*coverage fell by/);
  expect(await result(home, ['status'])).toMatchObject({
    languages: [{ current: { version: second.version }, held: { version: third.version } }],
  });

  expect(await result(home, ['gazetteer', 'publish', ...EN, third.version])).toMatchObject({ version: third.version });
  expect(await result(home, ['gazetteer', 'rollback', ...EN])).toMatchObject({ version: second.version });
  const again = await result(home, [...refresh, '--dump', join(home, 'dumps/second.json')]);
  expect(again).toMatchObject({ status: 'unchanged', version: second.version });

  const reader = openGazetteer({ folder: first.path });
  const prune = async () => (await result(home, ['prune', '--keep', '0'])).removed.map(({ id }) => id);
  expect(await prune()).toContain(third.version);
  expect(namesIn(home, 'artifacts/gazetteer')).toEqual([first.version, second.version].sort());
  reader.close();
  expect(await prune()).toContain(first.version);
  expect(labelsOf(home, 'Ottilie Varnhagen')).toEqual(['PER']);
  await expectRefusal(home, ['gazetteer', 'rollback', ...EN], /en has no earlier version/);

  worker.child.kill('SIGTERM');
  const { code, stderr } = await worker.ended;
  const logs = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([code, logs.at(-1).msg]).toEqual([0, 'stopped']);
  expect(logs).toContainEqual(expect.objectContaining({ msg: 'step finished', step: 'rule', queue: 'cpu' }));
});

test('the recent changes give the gazetteer that a new dump would', async () => {
  const wikidata = await serveWikidata(ENTITIES);
  const { home } = await builtHome({ wikidata: wikidata.settings, guard: { maxCoverageDrop: 1 } });
  const [deleted, merged, target, retyped] = ['Hanoi', 'Niels Bohr', 'Berlin', 'Grace Hopper'].map(named);
  const city = entity(Number(retyped.id.slice(1)), 'Grace Hopper', { instanceOf: [CITY] });
  wikidata.edit(NEWCOMER.id, { entity: NEWCOMER, type: 'new' });
  wikidata.edit(deleted.id, { type: 'log' });
  wikidata.edit(merged.id, { mergedInto: target.id, comment: '/* wbcreateredirect:0||Q1|Q2 */' });
  wikidata.edit(retyped.id, { entity: city, comment: '/* wbsetclaim-update:2||1 */ [[Property:P31]]: [[Q515]]' });
  const survivor = { ...target, aliases: { en: [{ language: 'en', value: 'Niels Bohr' }] } };
  wikidata.edit(target.id, { entity: survivor, comment: '/* wbmergeitems-from:0||Q1 */' });
  const other = named('Paris');
  wikidata.edit(other.id, { entity: other, comment: '/* wbsetdescription-add:1|fr */ une ville' });
  const linked = async () =>
    (await openGazetteer({ lang: 'en', home }).link({ text: 'Niels Bohr', entities: [{ start: 0, end: 10 }] }))
      .entities[0].item?.id;
  expect(await linked()).toBe(merged.id);

  const refreshed = await result(home, REFRESH);
  expect(refreshed).toMatchObject({ status: 'published', source: 'changes', changes: { edits: 6, items: 5 } });
  expect(await linked()).toBe(target.id);
  expect(refreshed.diff.samples).toContainEqual(
    expect.objectContaining({ change: 'relabelled', name: 'Grace Hopper', label: 'LOC', was: 'PER' }),
  );
  const now = [
    ...ENTITIES.filter((own) => ![deleted, merged, retyped, target].includes(own)),
    survivor,
    city,
    NEWCOMER,
  ];
  const whole = await dumpBuild(addDump(sampleHome(), 'now', now, 0), join(home, 'corpora/en_train.conll'));
  expect(entriesOf({ path: join(home, 'artifacts/gazetteer', refreshed.version) })).toEqual(entriesOf(whole));
});

test('an index that is older than the feed is not followed, and the live rebuild then is', async () => {
  const wikidata = await serveWikidata([...ENTITIES, NEWCOMER]);
  const { home } = await builtHome({ wikidata: wikidata.settings }, 40);
  const rebuilt = await result(home, REFRESH);
  expect(rebuilt).toMatchObject({ status: 'published', source: 'live', diff: { added: 1, removed: 0 } });
  expect(rebuilt.warnings.join()).toMatch(/further back than Wikidata's recent changes go/);

  wikidata.edit(NEWCOMER.id, { type: 'log' });
  expect(await result(home, REFRESH)).toMatchObject({ source: 'changes', diff: { added: 0, removed: 1 } });
});

test('a retrained model passes the same guard, and one rollback undoes it with its gazetteer', async () => {
  const settings = (training) => ({
    temporal,
    training,
    augment: { querySentences: 0, wikiMultiple: 0 },
    refresh: { retrain: true },
  });
  const good = { encoder, ...LEARNS };
  const home = sampleHome(settings(good));
  const configure = (own) => writeFileSync(join(home, 'wikigain.yaml'), JSON.stringify(own));
  addDump(home, 'first', ENTITIES, 3);
  await result(home, ['build', ...EN]);
  const before = readCurrent(home, 'en');

  const rates = { encoderLearningRate: 1e-9, gazetteerLearningRate: 1e-9, crfLearningRate: 1e-9 };
  configure(settings({ ...good, ...rates, epochs: 1 }));
  addDump(home, 'second', [...ENTITIES, NEWCOMER], 2);
  const { status, version, model } = await heldRefresh(home);
  expect([status, model.status]).toEqual(['published', 'held']);
  expect(model.reasons).toEqual([expect.stringMatching(/macro-F1 fell by .* guard.maxF1Drop/)]);
  expect(readCurrent(home, 'en')).toMatchObject({ gazetteer: version, model: before.model, modelGazetteer: version });

  await result(home, ['gazetteer', 'rollback', ...EN]);
  const forced = await result(home, [...REFRESH, '--force']);
  expect(forced.reasons).toEqual(['it was published before, and rolled back']);
  expect(readCurrent(home, 'en')).toMatchObject({ gazetteer: version, model: model.version });
  await result(home, ['gazetteer', 'rollback', ...EN]);
  await result(home, ['prune']);
  expect(readCurrent(home, 'en')).toEqual(before);
  expect(existsSync(join(home, 'artifacts/model', before.model))).toBe(true);
});

test('a refresh gives a model a gazetteer only if it has the same labels, and the model does as well on it', async () => {
  const context = newContext();
  const model = await trainModel({ epochs: 1 }, context);
  const { labels, gazetteer: trainedWith } = readCard(model.path);
  await publishBuilt(context, (await readServed(context, 'en')).gazetteer, model.id);
  const listing = (name) => importLists(context, 'en', folderWith({ 'PER.txt': name }));
  const first = await listing('Ada Quill');
  const second = await listing('Mara Quist');
  async function offer(gazetteer, { f1 = 0.5, ...hearing }) {
    const served = await readServed(context, 'en');
    const before = { entries: 1, labels: {}, coverage: null, precision: null, f1: 0.5 };
    const { status, warning } = await rule(context, {
      lang: 'en',
      served,
      candidate: { gazetteer, model: model.id },
      before,
      after: { ...before, f1 },
      bounds: guardSchema.parse({}),
      run: randomUUID(),
      ...hearing,
    });
    return [status, (await readServed(context, 'en')).modelGazetteer, warning];
  }
  const keeps = (status, why) => [status, trainedWith.version, expect.stringMatching(why)];

  expect(await offer(first, { labels: [...labels, 'DRUG'], force: true })).toEqual(keeps('published', /DRUG$/));
  expect(await offer(second, { labels: ['PER'], force: true })).toEqual(keeps('published', /are PER$/));
  expect(await offer(second, { labels: [] })).toEqual(keeps('unchanged', /without a corpus/));
  expect(await offer(second, { labels, f1: 0.4 })).toEqual(keeps('unchanged', /macro-F1 fell/));
  expect(readCurrent(context.home, 'en').gazetteer).toBe(second.id);

  // Lists that were imported are replaced only by force, so the rest needs a built gazetteer.
  const built = await dumpBuild(SAMPLE.dump, SAMPLE.train, 'en', context);
  await publishBuilt(context, built);
  expect(await offer(built, { labels })).toEqual(['published', undefined, undefined]);
  expect(await offer(built, { labels })).toEqual(['unchanged', undefined, undefined]);
  expect(await offer(first, { labels, f1: 0.4 })).toEqual(['held', undefined, undefined]);
  expect(readCurrent(context.home, 'en')).toMatchObject({ gazetteer: built.id, modelGazetteer: built.id });
});
