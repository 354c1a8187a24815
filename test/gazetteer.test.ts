import { beforeAll, describe, expect, test } from 'vitest';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { readMappedClasses } from '../src/gazetteer/mapping-file.js';
import { Gazetteer } from '../src/gazetteer/store.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { fileWith, newContext } from './support/files.js';
import { conll } from './support/sentences.js';
import { dumpOf, entity } from './support/wikidata.js';

describe('building from Wikidata', () => {
  // Ids from 1000 to 1999 are classes that no prior names, so only the corpus can map them.
  const [TOWN, PORT, SETTLEMENT, BODY, FIRM, SPELL, COLOUR] = [1001, 1002, 1003, 1004, 1005, 1006, 1007];
  const [HUMAN, DISAMBIGUATION] = [5, 4167410];
  let id = 9000;
  const instances = (type, names) => names.split(', ').map((name) => entity(++id, name, { instanceOf: [type] }));
  const entities = [
    entity(TOWN, 'town', { subclassOf: [SETTLEMENT] }),
    entity(PORT, 'port town', { subclassOf: [TOWN] }),
    // A loop, and a leak from towns to firms.
    entity(SETTLEMENT, 'settlement', { subclassOf: [TOWN, BODY] }),
    entity(BODY, 'body', { subclassOf: [FIRM] }),
    entity(100, 'Eastby (town)', { instanceOf: [TOWN], aliases: ['East Bee', '1234', 'E', 'Истби'] }),
    entity(101, 'Eastby', { instanceOf: [PORT] }),
    entity(102, 'frost bolt', { subclassOf: [SPELL] }),
    entity(103, 'fire bolt', { subclassOf: [SPELL] }),
    entity(104, 'wind bolt', { subclassOf: [SPELL] }),
    ...instances(TOWN, 'Alby, Brill, Corfe, The'),
    ...instances(PORT, 'Dunwich'),
    ...instances(FIRM, 'Acme, Globex, Initech, Hooli'),
    ...instances(COLOUR, 'red, blue'),
    ...instances(HUMAN, 'Mary Anning'),
    ...instances(DISAMBIGUATION, 'Alby, Brill, Corfe, Springfield'),
  ];
  const train = conll(
    ...['alby', 'brill', 'corfe'].map((name) => `the red road to [${name}](LOC)`),
    ...['acme', 'globex', 'initech'].map((name) => `[${name}](CORP) hired [nobody](PER)`),
    ...['frost', 'fire'].map((name) => `cast [${name} bolt](magic/spell)`),
  );
  const build = async (corpus) => {
    const context = newContext();
    await importDump(context, fileWith(dumpOf(entities), 'dump'), ['en']);
    const extract = await extractLanguage(context, 'en');
    return buildGazetteer(context, { lang: 'en', train: fileWith(corpus), extract, settings: { minChance: 0.25 } });
  };
  let built;
  beforeAll(async () => void (built = await build(train)));

  test.each([
    ["a mention's class is expanded", 'hooli', ['CORP']],
    ['so are its subclasses, and no leak reaches them', 'dunwich', ['LOC']],
    ['aliases count', 'eastbee', ['LOC']],
    ['items that are classes take any label', 'windbolt', ['magic/spell']],
    ['priors cover a class that no mention reached', 'maryanning', ['PER']],
    ['a class of ordinary words is left out', 'blue', []],
    ["so are Wikimedia's own pages", 'springfield', []],
    ['and a name that the corpus uses as an ordinary word', 'the', []],
    ['and a mention that Wikidata lacks', 'nobody', []],
  ])('%s', (_, key, labels) => {
    expect(new Gazetteer(built.path).match([key]).map(({ label }) => label)).toEqual(labels);
  });

  test('a name keeps all its items', () => {
    expect(new Gazetteer(built.path).match(['eastby'])).toEqual([
      { start: 0, end: 1, label: 'LOC', ids: ['Q100', 'Q101'], how: 'name' },
    ]);
  });

  test('each rule counts what it drops', () => {
    expect(built.summary.dropped).toEqual({
      'no letters': 1,
      'noise class': 4,
      'one character': 1,
      'ordinary word': 1,
      'wrong script': 1,
    });
  });

  test('the mapping is written with its evidence', () => {
    expect(readMappedClasses(built.path)).toContainEqual(
      expect.objectContaining({
        id: 'Q1001',
        name: 'town',
        label: 'LOC',
        mentions: 3,
        examples: ['Alby', 'Brill', 'Corfe'],
      }),
    );
  });

  test('the version depends on the sentences, not on how the file was saved', async () => {
    expect((await build(train.replaceAll('\t', ' ').replaceAll('\n', '\r\n'))).id).toBe(built.id);
  });

  test('a corpus in another language is refused', () =>
    expect(build(conll('[ঢাকা](LOC) শহর'))).rejects.toThrow(/check that --lang/));
});
