import { readFileSync } from 'node:fs';
import { Context } from '@temporalio/activity';
import { expect, test, vi } from 'vitest';
import { generateWorld } from '../bench/wikidata/world.js';
import { runWorkflows } from '../src/service/run-workflows.js';
import { indexFile } from '../src/wikidata/entity-index.js';
import { importDump } from '../src/wikidata/import.js';
import { expectSoundReport } from './support/browser.js';
import { eventually, expectRefusal, result, startWikigain } from './support/command.js';
import { folderWith, namesIn, newContext, SAMPLE } from './support/files.js';
import { dumpBuild, entriesOf } from './support/live-builds.js';
import { entitiesIn, faults, serveWikidata } from './support/live-wikidata.js';

// For the one test that runs workers in this process. The others run the command itself.
const activities = vi.hoisted(() => ({}));
vi.mock('../activities/index.js', () => ({ createActivities: () => activities }));

const ENTITIES = entitiesIn(readFileSync(SAMPLE.dump, 'utf8'));
const BUILD = ['build', '--until', 'gazetteer', '--lang'];
const homeFor = (wikidata) => folderWith({ 'wikigain.yaml': JSON.stringify({ wikidata }) });

test('a live build that is killed goes on where it was, and still waits as it was told to', async () => {
  const wikidata = await serveWikidata(ENTITIES);
  const [home, args] = [homeFor(wikidata.settings), [...BUILD, 'en', '--train', SAMPLE.train, '--dev', SAMPLE.dev]];
  wikidata.fault = () => wikidata.requests.length === 5 && faults.status(429, { 'retry-after': '10' });
  const first = startWikigain(home, args);
  await eventually(() => expect(first.output.stderr).toMatch(/waiting for Wikidata: too many requests/));
  first.child.kill('SIGKILL');
  await first.ended;

  const { gazetteer, coverage, live, warnings } = await result(home, args);
  const [refused, next] = wikidata.requests.slice(4);
  expect(next.query).toBe(refused.query);
  expect(next.time).toBeGreaterThanOrEqual(refused.time + 10_000);
  expect(entriesOf(gazetteer)).toEqual(entriesOf(await dumpBuild(SAMPLE.dump, SAMPLE.train)));
  expect(coverage.coverage).toBeGreaterThan(0.3);
  expect(live).toMatchObject({ complete: true, depth: 0, left: 0, shortClasses: [] });
  expect(warnings.join()).not.toMatch(/Wikidata/);
});

test("a short live build says how deep it is, a refresh goes deeper, and a dump's index is left alone", async () => {
  const wikidata = await serveWikidata([...generateWorld(700).entities()]);
  const home = homeFor({ ...wikidata.settings, maxClassItems: 20 });
  await importDump(newContext(home), SAMPLE.dump, ['en']);
  const index = readFileSync(indexFile(home));

  await expectRefusal(home, [...BUILD, 'de', '--fetch-minutes', '1,5'], /--fetch-minutes.*number of minutes/);
  const { code, stdout, stderr } = await startWikigain(home, [...BUILD, 'de', '--fetch-minutes', '0']).ended;
  expect(code, stderr).toBe(0);
  const depth = /\d+ items: every item with an article in the language.{1,6}s Wikipedia\. About \d+ are left/;
  expect(stdout).toMatch(depth);
  const [report] = /\S+report\.html/.exec(stdout);
  expect(readFileSync(report, 'utf8')).toMatch(depth);
  await expectSoundReport(report, ['Live Wikidata: de']);

  const refreshed = await result(home, ['gazetteer', 'refresh', '--lang', 'de']);
  expect(refreshed).toMatchObject({ status: 'published', live: { complete: true }, diff: { removed: 0 } });
  expect(refreshed.diff.added).toBeGreaterThan(0);
  expect(readFileSync(indexFile(home)).equals(index)).toBe(true);
});

test('with no corpus, a dump still gives a gazetteer and a report', async () => {
  const { code, stdout, stderr } = await startWikigain(folderWith(), [...BUILD, 'en', '--dump', SAMPLE.dump]).ended;
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/warning: there is no training corpus/);
  expect(stdout).not.toMatch(/precision/);
  expect(readFileSync(/\S+report\.html/.exec(stdout)[0], 'utf8')).toMatch(/gazetteer entries/);
});

test('without a contact, a build is refused before any request', async () => {
  const wikidata = await serveWikidata(ENTITIES);
  const home = homeFor({ ...wikidata.settings, contact: undefined });
  await expectRefusal(home, [...BUILD, 'en'], /wikigain.yaml: .*\n {2}fix: .*contact.*--dump/);
  expect(wikidata.requests).toEqual([]);
  expect(namesIn(home)).toEqual(['wikigain.yaml']);
});

test('a long fetch continues as new, with its plan, and the caller gets its result', async () => {
  const turns = [];
  Object.assign(activities, {
    planBuild: vi.fn(async () => ({
      lang: 'en',
      test: [],
      gazetteers: [{ lang: 'en', live: {} }],
      until: 'gazetteer',
    })),
    prepareCorpus: async () => ({ warnings: [] }),
    async crawlWikidata({ isFirstTurn }) {
      turns.push({ isFirstTurn, run: Context.current().info.workflowExecution.runId });
      return turns.length === 52 ? { extract: 'fetched' } : undefined;
    },
    buildGazetteer: async () => ({ summary: {} }),
    measureCoverage: async () => ({}),
    publishResult: async ({ built }) => built[0].extract,
    endRun: async () => {},
  });
  const options = { temporal: { namespace: 'default' }, signal: new AbortController().signal };
  expect(await runWorkflows(newContext(), 'build-lang', [{ lang: 'en' }], options)).toMatchObject([
    { value: 'fetched' },
  ]);
  expect(turns.filter(({ run }) => run === turns[0].run)).toHaveLength(50);
  expect(turns.filter(({ isFirstTurn }) => isFirstTurn)).toHaveLength(1);
  expect(activities.planBuild).toHaveBeenCalledTimes(1);
});
