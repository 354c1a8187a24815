import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { editsFile, readEdits } from '../src/gazetteer/edits/edits-file.js';
import { gazetteerSchema } from '../src/gazetteer/settings.js';
import { openGazetteer } from '../src/index.js';
import { readCard } from '../src/model/card.js';
import { publishedReports, publishReport } from '../src/platform/published-reports.js';
import { describeIndex } from '../src/wikidata/entity-index.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { folderWith, newContext, SAMPLE } from './support/files.js';
import { publishBuilt } from './support/gazetteers.js';
import { homeOf, RELEASES } from './support/released.js';

const context = newContext();
await importDump(context, SAMPLE.dump, ['en']);
const extract = await extractLanguage(context, 'en');
const built = await buildGazetteer(context, {
  lang: 'en',
  train: SAMPLE.train,
  extract,
  settings: gazetteerSchema.parse({}),
});
const { id } = await publishBuilt(context, built);
await publishReport(context.home, { name: 'en', report: id, isOneOff: false });
cpSync(join(homeOf(RELEASES[0]), 'models/single'), join(context.home, 'model'), { recursive: true });

function stampNewer(file) {
  if (file.endsWith('.json'))
    return writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), format: 99 }));
  new Database(file).exec('PRAGMA user_version = 99').close();
}

const open = (home) => openGazetteer({ home, lang: 'en' });

test.each([
  ['current/en.json', open],
  ['current/coverage/en.json', publishedReports],
  ['index/entities.sqlite', describeIndex],
  ['model/wikigain.json', (home) => readCard(join(home, 'model'))],
  ['artifacts/gazetteer/ID/artifact.json', open],
  ['artifacts/gazetteer/ID/gazetteer.sqlite', open],
  ['artifacts/gazetteer/ID/items.sqlite', open],
])('a newer %s is refused by name', (name, read) => {
  const home = folderWith();
  cpSync(context.home, home, { recursive: true });
  const file = join(home, name.replace('ID', id));
  stampNewer(file);
  expect(() => read(home)).toThrow(new RegExp(`^${file}: .* has version 99, and this wikigain reads`));
});

test('so are newer edits', () => {
  const home = folderWith({ 'edits/en.yaml': 'format: 99\n' });
  expect(() => readEdits(home, 'en')).toThrow(new RegExp(`^${editsFile(home, 'en')}.*version 99`));
});

test('every database and JSON file of a home has a version', () => {
  const files = readdirSync(context.home, { recursive: true }).filter((name) =>
    /^(?!model).*\.(json|sqlite)$/.test(name),
  );
  const versionOf = (file) =>
    file.endsWith('.json')
      ? JSON.parse(readFileSync(file, 'utf8')).format
      : new Database(file).pragma('user_version', { simple: true });
  expect(files.length).toBeGreaterThan(6);
  expect(files.filter((name) => !(versionOf(join(context.home, name)) >= 1))).toEqual([]);
});
