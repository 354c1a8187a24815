import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { measureCoverage } from '../src/gazetteer/coverage.js';
import { importLists } from '../src/gazetteer/lists.js';
import { readMappedClasses } from '../src/gazetteer/mapping-file.js';
import { featuresOf, findPhrases } from '../src/gazetteer/matcher.js';
import { currentGazetteer, Gazetteer } from '../src/gazetteer/store.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { fileWith, folderWith, newContext } from './support/files.js';
import { conll, sentence } from './support/sentences.js';
import { dumpOf, entity } from './support/wikidata.js';

const fromLists = async (lists) => new Gazetteer((await importLists(newContext(), 'en', folderWith(lists))).path);
const TABLE_2 = { 'PROD.txt': 'Apple iPhone 13\niPhone 13\n', 'CORP.txt': 'Apple\n' };

describe('matching', () => {
  test("gives the GAIN paper's Table 2", async () => {
    const tokens = 'where to buy apple iphone 13'.split(' ');
    expect(featuresOf((await fromLists(TABLE_2)).match(tokens), tokens.length)).toEqual([
      ['O'],
      ['O'],
      ['O'],
      ['B-CORP', 'B-PROD'],
      ['B-PROD', 'I-PROD'],
      ['I-PROD'],
    ]);
  });

  test('takes whole tokens, with punctuation inside a name but not at its edges', async () => {
    const { match } = await fromLists({ 'GRP.txt': '\ufeffAC/DC\r\n\r\n  Apple \r\n' });
    expect(match('pineapple apples ( ac / dc ) APPLE'.split(' '))).toMatchObject([
      { start: 3, end: 6 },
      { start: 7, end: 8 },
    ]);
  });

  test('finds what trying every run of tokens finds', () => {
    const words = (maxLength) => fc.array(fc.constantFrom('a', 'b', 'ab', 'c'), { minLength: 1, maxLength });
    fc.assert(
      fc.property(fc.array(words(3)), words(8), (names, tokens) => {
        const keys = names.map((name) => name.join('')).sort();
        const runs = tokens.flatMap((_, start) =>
          tokens
            .slice(start)
            .map((_, more) => ({ start, end: start + more + 1, key: tokens.slice(start, start + more + 1).join('') })),
        );
        expect(findPhrases(tokens, (prefix) => keys.find((key) => key >= prefix))).toEqual(
          runs.filter(({ key }) => keys.includes(key)),
        );
      }),
    );
  });
});

test('coverage is a mean over labels, and precision counts each label of the longest matches', async () => {
  const gazetteer = await fromLists({ ...TABLE_2, 'CW.txt': 'apple' });
  const sentences = ['[apple iphone 13](PROD)', '[apple](CORP) and [apple](CORP) or [ibm](CORP)'].map((text) =>
    sentence(text),
  );
  expect(measureCoverage(gazetteer, sentences)).toEqual({
    entries: 4,
    coverage: (2 / 3 + 1) / 2,
    precision: 3 / 5,
    labels: { CORP: { mentions: 3, covered: 2, coverage: 2 / 3 }, PROD: { mentions: 1, covered: 1, coverage: 1 } },
  });
});

test('bad lists leave the current gazetteer alone', async () => {
  const context = newContext();
  const { id } = await importLists(context, 'en', folderWith(TABLE_2));
  await expect(importLists(context, 'en', folderWith({ 'PER.txt': '\n' }))).rejects.toThrow(/no list with a name/);
  await expect(importLists(context, 'en', folderWith({ 'PER.txt': Buffer.from([97, 10, 233]) }))).rejects.toThrow(
    /PER.txt:2: /,
  );
  expect(currentGazetteer(context.home, 'en').id).toBe(id);
});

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
      { start: 0, end: 1, label: 'LOC', ids: ['Q100', 'Q101'] },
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
