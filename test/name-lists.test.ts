import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readQueryLog } from '../src/augment/mine/query-log.js';
import { editsFile } from '../src/gazetteer/edits/edits-file.js';
import { readNames } from '../src/gazetteer/exchange/name-lists.js';
import { openGazetteer } from '../src/index.js';
import { range } from '../src/platform/collections.js';
import { expectRefusal, result, wikigain } from './support/command.js';
import { fileWith, folderWith } from './support/files.js';

const EN = ['--lang', 'en'];

async function all(batches) {
  const items = [];
  for await (const batch of batches) items.push(...batch);
  return items;
}

const namesOf = async (content, name) =>
  (await all(readNames(fileWith(content, name), { label: 'LOC', onDropped() {} }))).map(
    (own) => `${own.name}|${own.label}|${own.items}`,
  );

test.each([
  ['a.txt', 'Lund\tQ2167\nParis, Texas\n'],
  ['a.txt', '```\n# Exported in May\nLund;Q2167\nParis, Texas;\n```\n'],
  ['a.tsv', 'Q2167\tLund\n\tParis, Texas\n'],
  ['a.csv', 'Lund,Q2167\n"Paris, Texas",\n'],
  ['a.txt', 'name,id\nLund,Q2167\n"Paris, Texas",\n'],
  ['a.csv', '\ufeffOur places\r\n\r\nQID;Name;Label;Size\r\nQ2167;Lund;LOC;9\r\n;;;\r\n;Paris, Texas;;2\r\n'],
  ['a.csv', 'item,itemLabel\nhttp://www.wikidata.org/entity/Q2167,Lund\n,"Paris,\nTexas"\n'],
  ['a.jsonl.gz', gzipSync('{"name":"Lund","id":"Q2167"}\n{"name":"Paris, Texas","label":"LOC"}')],
])('a list of names: %s %#', async (name, content) =>
  expect(await namesOf(content, name)).toEqual(['Lund|LOC|2167', 'Paris, Texas|LOC|']),
);

test("a catalogue's own ids and categories are not Wikidata's, nor labels", async () =>
  expect(await namesOf('id,title,category\n17,Lund,towns\n', 'a.csv')).toEqual(['Lund|LOC|']));

test.each([
  ['a.csv', 'Lund\nParis, Texas\n', /:2: "Paris, Texas" has 2 columns, and no heading/],
  ['a.csv', 'name\nParis, Texas\n', /:2: .* has 2 columns.*\n.*put quotes/],
  ['a.csv', 'name,id\nLund,Q1\n"Oslo,Q2\nRome,Q3\n', /:3: not valid CSV/],
  ['a.csv', 'name,id\nLund,Q1\nOslo,12\n', /:3: "12" is not a Wikidata item/],
])('refuses %s %#', (name, content, message) => expect(namesOf(content, name)).rejects.toThrow(message));

test.each([
  ['a.txt', 'query,count\nLund hotels,12\n"rome, italy",3\n'],
  ['a.csv', 'Clicks;Top queries\n12;Lund hotels\n3;rome, italy\n'],
  ['a.tsv', 'Export of May\n\nsearch_term\thits\nLund hotels\t12\nrome, italy\t3\n'],
  ['a.tsv', 'Lund hotels\t12\nrome, italy\t3\n'],
])('a query log: %s %#', async (name, content) =>
  expect((await all(readQueryLog(fileWith(content, name), () => {}))).map(({ text }) => text)).toEqual([
    'Lund hotels',
    'rome, italy',
  ]),
);

function labelsOf(home, text) {
  const gazetteer = openGazetteer({ home, lang: 'en' });
  const found = gazetteer.match(text).map(({ label, ids }) => `${label} ${ids}`.trim());
  gazetteer.close();
  return found;
}

async function homeWithList() {
  const home = folderWith();
  await result(home, ['gazetteer', 'import', ...EN, folderWith({ 'LOC.txt': 'Lund\tQ2167\nRome\nMalmö\n' })]);
  return home;
}

test('a catalogue of 100,000 names is added, and each can still be blocked or forgotten', async () => {
  const home = await homeWithList();
  const rows = range(100_000).map((number) => `Widget ${number},Spare Part,\n`);
  const file = fileWith(`name,label,id\n${rows.join('')}Paris,LOC,Q90\nParis,LOC,Q830149\n`, 'a.csv');
  expect(await result(home, ['gazetteer', 'add', ...EN, '--file', file])).toMatchObject({
    entries: 100_004,
    added: 100_002,
  });
  await result(home, ['gazetteer', 'forget', ...EN, 'widget 7']);
  await result(home, ['gazetteer', 'block', ...EN, '--file', fileWith('Rome\nWidget 8\n')]);
  appendFileSync(editsFile(home, 'en'), 'block: [Widget 9]\n');
  expect(labelsOf(home, 'Widget 7, Widget 8, Widget 9, Widget 99999, Paris, Rome, Lund')).toEqual([
    'Spare Part',
    'LOC Q90,Q830149',
    'LOC Q2167',
  ]);
});

test('a file with a bad row changes nothing', async () => {
  const home = await homeWithList();
  const ADD = ['gazetteer', 'add', ...EN, '--file'];
  await result(home, [...ADD, fileWith('Oslo\n'), '--label', 'LOC']);
  const stored = () => readFileSync(join(home, 'edits/en.catalogue.json'), 'utf8');
  const before = stored();
  await expectRefusal(home, [...ADD, fileWith('name,label\nBern,LOC\nGraz,\n')], /:3: "Graz" has no label/);
  expect([stored(), labelsOf(home, 'Oslo Bern')]).toEqual([before, ['LOC']]);
});

test('blocking warns only of a name that does not match', async () => {
  const home = await homeWithList();
  const { stderr } = await wikigain(home, ['gazetteer', 'block', ...EN, 'Malmo', 'Oslo']);
  expect(stderr.trim()).toBe('warning: "Oslo" is not listed now; it is blocked all the same');
});

test('a file of edits that blocks a name of signs alone still opens', async () => {
  const home = await homeWithList();
  await result(home, ['gazetteer', 'block', ...EN, '=']);
  expect(labelsOf(home, 'Rome = Lund')).toEqual(['LOC', 'LOC Q2167']);
});
