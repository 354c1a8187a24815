import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { studyLanguage } from '../activities/study.js';
import { measureCoverage } from '../src/gazetteer/coverage.js';
import { withCurrentGazetteer } from '../src/gazetteer/edits/apply-edits.js';
import { changeEdits } from '../src/gazetteer/edits/edits-file.js';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { range } from '../src/platform/collections.js';
import { adviseOn } from '../src/report/coverage/fixes.js';
import { writeCoverageReport } from '../src/report/coverage/report.js';
import { studyNamesakes } from '../src/report/coverage/study.js';
import { tryEdits, tryTogether } from '../src/report/coverage/trials.js';
import { planReport } from '../src/service/plans/report.js';
import { expectSoundPage, expectSoundReport, openPage, testInChromium } from './support/browser.js';
import { result, wikigain } from './support/command.js';
import { fileWith, folderWith, newContext, SAMPLE } from './support/files.js';
import { writeGazetteer } from './support/gazetteers.js';
import { liveBuild } from './support/live-builds.js';
import { serveWikidata } from './support/live-wikidata.js';
import { addDump, ENTITIES, outsideTemporal, sampleHome } from './support/refresh.js';
import { conll, sentence as tagged } from './support/sentences.js';
import { startServer } from './support/serve.js';
import { entity } from './support/wikidata.js';

const HOSTILE = ['<script>alert(1)</script>', '=1+1', '"} UNION {', "-it's $HOME"];
const [HUMAN, DISAMBIGUATION, GIZMO] = [5, 4_167_410, 900_010];
const { address } = await outsideTemporal('report');

const sentence = (name, label) =>
  `about _ _ O\n${name
    .split(' ')
    .map((token, place) => `${token} _ _ ${label ? `${place ? 'I' : 'B'}-${label}` : 'O'}\n`)
    .join('')}\n`;
const CAUSES = {
  'Zebulon Quark': 'not in Wikidata',
  'Ottilie Varnhagen': 'no name in this language',
  'Frobnitz Deluxe': 'type unmapped',
  'Marlow Finch': 'dropped by a rule',
};
const CORPUS = fileWith(
  [
    ...[...Object.keys(CAUSES), ...HOSTILE, 'فردوسی طوسی'].map((name) =>
      sentence(name, name.startsWith('Frob') ? 'PROD' : 'PER'),
    ),
    sentence('Grace Hopper', 'PER'),
    sentence('Paris'),
    ...['Tolvia', 'Tolvia', 'Tolvia', 'Norvia'].map((name) => sentence(name)),
  ].join(''),
);

const home = sampleHome({ temporal: { address } });
let written;
async function writeReport() {
  const dump = addDump(
    home,
    'dump',
    [
      ...ENTITIES,
      entity(900_001, 'Ottilie Varnhagen', { instanceOf: [HUMAN], language: 'de' }),
      entity(900_004, 'Tolvia', { instanceOf: [6256] }),
      entity(900_005, 'Norvia', { instanceOf: [6256] }),
      entity(GIZMO, 'gizmo'),
      entity(900_002, 'Frobnitz Deluxe', { instanceOf: [GIZMO] }),
      entity(900_003, 'Marlow Finch', { instanceOf: [DISAMBIGUATION] }),
    ],
    0,
  );
  await result(home, ['wikidata', 'import', dump]);
  await result(home, ['gazetteer', 'build', '--lang', 'en']);
  return result(home, ['report', '--lang', 'en', CORPUS, '--out', folderWith()]);
}
const report = () => (written ??= writeReport());

/** The arguments that a shell makes of a command. */
const argumentsOf = (command) =>
  execFileSync('sh', ['-c', `wikigain() { printf '%s\\0' "$@"; }; ${command}`], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);

test('each miss has its cause, and each fix is a command that was tried on the training corpus', async () => {
  const { json, csv } = await report();
  const [{ misses, falseHits, paper, coverage }] = JSON.parse(readFileSync(json, 'utf8')).languages;
  expect(Object.fromEntries(misses.map(({ name, cause }) => [name, cause]))).toMatchObject(CAUSES);
  expect(paper).not.toBeNull();
  expect(await result(home, ['coverage', '--lang', 'en', CORPUS])).toMatchObject({ coverage, precision: 1 / 6 });
  expect(falseHits.toSorted((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { name: 'Norvia', fix: null, effects: { corpus: { falseHits: -1 }, train: { lost: 0 } } },
    {
      name: 'Paris',
      fix: null,
      effects: { corpus: { falseHits: -1 }, train: { lost: expect.toSatisfy((lost) => lost > 0) } },
    },
    {
      name: 'Tolvia',
      fix: { command: 'wikigain gazetteer block --lang en --label LOC Tolvia' },
      effects: { train: { lost: 0 } },
    },
  ]);

  const sheet = readFileSync(
    csv.find((file) => file.endsWith('misses.csv')),
    'utf8',
  );
  expect(sheet).toContain(",'=1+1,");
  expect(sheet).toContain(',"""} UNION {",');
  expect(sheet).not.toMatch(/(^|,)"?=/m);
  const commands = parse(sheet, { bom: true, columns: true }).map(({ fix }) => fix);
  expect(commands).toEqual(misses.map(({ fix }) => fix?.command ?? ''));

  const offered = [...misses, ...falseHits].filter(({ fix }) => fix);
  for (const { name, label, fix } of offered) {
    const words = argumentsOf(fix.command).filter((word) => word !== '--');
    expect(words).toEqual(['gazetteer', fix.section, '--lang', 'en', '--label', label, name]);
  }
  const dashed = offered.find(({ name }) => name.startsWith('-'));
  expect(await wikigain(home, argumentsOf(dashed.fix.command))).toMatchObject({ code: 0 });
  for (const { name, label, fix } of offered)
    if (fix !== dashed.fix) await changeEdits(home, 'en', fix.section, [{ name, label }]);
  const after = await result(home, ['coverage', '--lang', 'en', CORPUS]);
  expect(after.labels.PER.covered + after.labels.PROD.covered).toBe(offered.length);
  expect(await result(home, ['match', '--lang', 'en'], { input: 'Tolvia' })).toMatchObject({ matches: [] });
});

test('each edit is tried as if alone, and all the fixes together lose nothing', async () => {
  const name = fc
    .array(fc.constantFrom('alpha', 'beta', 'gamma', "beta's"), { minLength: 1, maxLength: 2 })
    .map((words) => words.join(' '));
  const listing = fc.record({ name, label: fc.constantFrom('X', 'Y') });
  const piece = fc.oneof(
    name,
    listing.map(({ name, label }) => `[${name}](${label})`),
  );
  const corpus = fc.array(
    fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => tagged(pieces.join(' '))),
    { maxLength: 6 },
  );
  const edit = fc.tuple(listing, fc.constantFrom('add', 'block')).map(([listed, action]) => ({ ...listed, action }));
  const edits = fc.uniqueArray(edit, { selector: ({ name, label }) => name + label, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(listing, { minLength: 1, maxLength: 6 }),
      edits,
      corpus,
      corpus,
      async (listings, edits, corpus, train) => {
        const home = folderWith();
        const lines = listings.map((listed) => JSON.stringify(listed)).join('\n');
        const { path: folder } = await importLists(newContext(home), 'en', fileWith(lines, 'names.jsonl'));
        const together = tryTogether(folder, train);
        expect(tryEdits(folder, edits, train)).toEqual(edits.map((edit) => together([edit])));

        const measure = () => withCurrentGazetteer(home, 'en', (gazetteer) => measureCoverage(gazetteer, train));
        const before = await measure();
        const corpora = { corpus: [...corpus, ...corpus, ...corpus], train };
        for (const [{ action, ...edit }, { fix }] of adviseOn(edits, { lang: 'en', folder }, corpora))
          if (fix) await changeEdits(home, 'en', action, [edit]);
        const after = await measure();
        for (const figure of ['coverage', 'precision']) expect(after[figure]).toBeGreaterThanOrEqual(before[figure]);
      },
    ),
    { numRuns: 25 },
  );
});

test('of two blocks that together uncover wrong names, only the first is offered', () => {
  const folder = writeGazetteer('en', [
    { name: 'aa bb cc', label: 'X' },
    { name: 'aa bb cc', label: 'Y' },
    'aa',
    'bb',
    'cc',
  ]);
  const edits = ['X', 'Y'].map((label) => ({ action: 'block', name: 'aa bb cc', label }));
  const corpus = [tagged('aa bb cc'), tagged('aa bb cc')];
  const advice = adviseOn(edits, { lang: 'en', folder }, { corpus, train: corpus });
  expect([...advice.values()].map(({ fix }) => fix !== null)).toEqual([true, false]);
});

testInChromium('the page stands alone, in light and dark, and names stay text in it', async () => {
  const [{ report: file }, { page, faults, requests }] = [
    await report(),
    await openPage({ viewport: { width: 400, height: 800 } }),
  ];
  await page.goto(pathToFileURL(file).href);
  const text = await page.locator('body').textContent();
  for (const name of HOSTILE) expect(text).toContain(name);
  expect(text).not.toMatch(/undefined|NaN/);
  expect([await page.locator('script').count(), faults, requests]).toEqual([0, [], [pathToFileURL(file).href]]);
  expect(await page.locator('.command').allTextContents()).toContain(
    "wikigain gazetteer add --lang en --label PER 'فردوسی طوسی'",
  );
  expect(text).toMatch(
    /None: blocking it would do harm.\s+Here it removes 1 false hit.*training corpus it loses \d+ mentions?/,
  );
  await expectSoundPage(page, faults);
  await page.emulateMedia({ colorScheme: 'light' });
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  expect(await background()).toBe('rgb(255, 255, 255)');
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).toBe('rgb(20, 24, 31)');
});

/** The steps of the workflow, without Temporal. */
async function reportOn(home, request) {
  const [context, plan] = [newContext(home), planReport(home, request)];
  const studies = await Promise.all(plan.studies.map((study) => studyLanguage(context, study)));
  return writeCoverageReport(context, { ...plan, studies, namesakes: await studyNamesakes(context, studies) });
}

testInChromium("a language's address has its newest own report, which says whether its version is served", async () => {
  const corpus = conll('[Ada](PER) saw [Rom](LOC)', '[Bo](PER) saw [Ulm](LOC)', '[Ada](PER) ran');
  const home = folderWith({ 'corpora/bn_dev.conll': corpus, 'corpora/de_dev.conll': corpus });
  for (const lang of ['bn', 'de'])
    await importLists(newContext(home), lang, folderWith({ 'PER.txt': 'Ada\nBo', 'LOC.txt': 'Rom' }));
  await reportOn(home, { lang: 'bn' });
  await reportOn(home, {});
  await reportOn(home, { lang: 'bn', corpus: CORPUS });
  const [server, { page, faults }] = await Promise.all([startServer(home, ['--no-workers']), openPage()]);
  const open = () => page.goto(`${server.url}/reports/bn`).then(() => page.locator('body').innerText());
  expect(await open()).toMatch(
    /bn: version \w+ is the one served[^]*Made on 20\d\d-[^]*corpora\/bn_dev.conll[^]*LOC worst[^]*de_dev/,
  );
  const csv = await page
    .getByRole('link', { name: 'misses.csv' })
    .first()
    .evaluate(({ href }) => href);
  expect(await (await fetch(csv)).text()).toMatch(/^de,Ulm,LOC/m);
  await page.getByRole('link', { name: 'One-off coverage: bn' }).click();
  await page.getByText('input.conll').waitFor();

  mkdirSync(join(home, 'edits'));
  writeFileSync(join(home, 'edits/bn.yaml'), 'add: [{ name: Ulm, label: LOC }]');
  expect(await open()).toMatch(/bn: version \w+ is not the one served[^]*de: version \w+ is the one served/);
  const { languages } = await reportOn(home, { lang: 'bn' });
  expect(await server.post('/match', { lang: 'bn', text: '' })).toMatchObject({ version: languages[0].version });
  expect(await open()).toMatch(/bn: version \w+ is the one served/);
  await expectSoundPage(page, faults);

  writeFileSync(join(home, 'edits/bn.yaml'), 'add: [');
  expect((await reportOn(home, {})).warnings).toEqual([expect.stringMatching(/^edits\/bn.yaml:1 is broken/)]);
});

test('many long labels, a long name and several versions break no layout', async () => {
  const labels = range(33).map((index) => `AerospaceManufacturerOrSomething${index}`);
  const corpus = conll(
    ...labels.map((label, index) => `by [${index ? `name${index}` : 'Long'.repeat(60)}](${label}) and Rom`),
  );
  const home = folderWith({ 'corpora/en_dev.conll': corpus });
  for (const names of ['name1', 'name1\nRom'])
    await importLists(newContext(home), 'en', folderWith({ [`${labels[1]}.txt`]: names }));
  const { report: file } = await reportOn(home, {});
  expect(readFileSync(file, 'utf8')).toContain('<circle');
  await expectSoundReport(file, ['Coverage', 'Precision']);
});

test('such names stay text in SPARQL too', async () => {
  const names = HOSTILE.map((name) => `Ada ${name} Quark`);
  const wikidata = await serveWikidata([
    ...ENTITIES,
    ...names.map((name, place) => entity(900_020 + place, name, { instanceOf: [HUMAN] })),
  ]);
  const statuses = [];
  wikidata.fault = () => async (response, answer) => statuses.push(response.end(await answer()).statusCode);
  await liveBuild(
    wikidata.settings,
    fileWith(readFileSync(SAMPLE.train, 'utf8') + '\n' + names.map((name) => sentence(name, 'PER')).join('')),
  );
  expect(wikidata.requests.some(({ query }) => query.includes('\\"} UNION {'))).toBe(true);
  expect(statuses).toEqual(wikidata.requests.map(() => 200));
});
