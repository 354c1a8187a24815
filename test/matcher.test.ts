import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { measureCoverage } from '../src/gazetteer/coverage.js';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { featuresOf, findPhrases } from '../src/gazetteer/match/matcher.js';
import { currentGazetteer, Gazetteer } from '../src/gazetteer/store/gazetteer.js';
import { normalForm } from '../src/text/normal-form.js';
import { splitSentences } from '../src/text/sentences.js';
import { FINE_STYLE, tokenize } from '../src/text/tokens.js';
import { folderWith, newContext } from './support/files.js';
import { found, open, writeGazetteer } from './support/gazetteers.js';
import { sentence } from './support/sentences.js';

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
    how: { name: { covered: 3, matches: 5, precision: 3 / 5 } },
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

test.each([
  ['de', 'München', 'nach muenchen oder munchen?', ['muenchen: spelling', 'munchen: spelling']],
  ['de', 'Vereinigte Staaten', 'in den Vereinigten Staaten', ['Vereinigten Staaten: inflection']],
  ['de', 'Bär', 'die bar', []],
  ['en', 'Łódź Fabryczna', 'at lodz fabryczna', ['lodz fabryczna: spelling']],
  ['en', 'Zürich', 'zuerich', []],
  ['de', 'Kanada', 'im Norden Kanadas', ['Kanadas: inflection']],
  ['en', 'New', 'the news', []],
  ['tr', 'Iğdır', "IĞDIR’DAN igdir'a ığdırda", ['IĞDIR’DAN: inflection', "igdir'a: inflection"]],
  ['tr', 'O', "O'Brien", []],
  ['ru', 'Максим Горький', 'письмо «Макси́му Го́рькому»', ['Макси́му Го́рькому: inflection']],
  ['ru', 'Нижний Новгород', 'в Нижнем Новгороде', ['Нижнем Новгороде: inflection']],
  ['ru', 'Иван', 'Иванова', []],
  ['bn', 'বাংলাদেশ', 'বাংলাদেশের নদী', ['বাংলাদেশের: inflection']],
  ['ko', '서울', '서울은 서울는 서울에서', ['서울은: inflection', '서울에서: inflection']],
  ['hi', 'फ़्राँस', 'फ्रांस में', ['फ्रांस: name']],
  ['fa', 'کانادا', 'کانادای امروز', ['کانادای: inflection']],
  ['zh', '台湾大学', '他在臺灣大學。', ['臺灣大學: name']],
  ['fr', 'Paris', 'parisien', []],
])('%s: %s in "%s"', (lang, name, text, expected) => expect(found(open(lang, [name]), text)).toEqual(expected));

test('a match is inexact only where there is no exact one, and never for an ordinary phrase', () => {
  const names = ['Peter', { name: 'Peters', label: 'Y' }, 'Schön', 'Abend', 'Morgen'];
  const gazetteer = open('de', names, ['schon', 'abends', 'morgen']);
  expect(gazetteer.match(['peters']).map(({ label }) => label)).toEqual(['Y']);
  expect(found(gazetteer, 'schon abends morgens morgen schoen')).toEqual(['morgen: name', 'schoen: spelling']);
});

test('an English possessive matches where the corpus leaves it on its word', () =>
  expect(open('en', ['Ada']).match(["ada's", 'adas'])).toMatchObject([{ start: 0, end: 1, how: 'inflection' }]));

test('inflection can be turned off', () =>
  expect(found(open('ko', ['서울'], [], false), '서울은 서울')).toEqual(['서울: name']));

test('listings merge in any order, keep the order of their items, and derived keys are no entries', () => {
  const listings = [
    { name: 'málaga', items: [300, 7], typical: false, how: 'borrowed', singleUse: true },
    { name: 'Málaga', items: [7, 2 ** 33] },
  ];
  for (const [given, items] of [
    [listings, [300, 7, 2 ** 33]],
    [listings.toReversed(), [7, 2 ** 33, 300]],
  ]) {
    const gazetteer = open('en', given);
    expect(gazetteer.entries).toBe(1);
    expect(gazetteer.entriesOf('málaga')).toEqual([
      {
        key: 'málaga',
        label: 'X',
        name: 'Málaga',
        items,
        typical: true,
        how: 'name',
        singleUse: false,
      },
    ]);
    expect(gazetteer.matchAsIfUnseen(['malaga'])).toMatchObject([{ ids: items.map((item) => `Q${item}`) }]);
  }
});

test('extra matchers fill only the extents that are free and not ordinary', () => {
  const everyToken = (tokens) =>
    tokens.map((_, start) => ({ start, end: start + 1, label: 'S', ids: [], how: 'sound' }));
  const gazetteer = new Gazetteer(writeGazetteer('en', ['rome'], ['the']), {
    extraMatchers: [() => undefined, () => ({ match: everyToken })],
  });
  expect(found(gazetteer, 'roam the Rome')).toEqual(['roam: sound', 'Rome: name']);
  expect(gazetteer.match(['roam', 'the', 'rome']).map(({ how }) => how)).toEqual(['sound', 'name']);
});

test('raw text gives what its tokens give, within each sentence', () => {
  const gazetteer = open('en', ['a', 'ab', 'a b a', 'abab', 'bés ab', 'b1', '北京', 'a$', 'as']);
  const pieces = ['ab', "'s", 'e\u0301', '\ud83d', '<a b>', '&amp;'];
  const unit = fc.constantFrom(...'aAbs1é   \t\n\u00a0\u200b\0..,"()[]<>/!#$-北京🙂', ...pieces);
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), (text) => {
      const tokens = tokenize(text, FINE_STYLE);
      const matches = gazetteer
        .match(tokens.map((token) => token.text))
        .map((match) => ({ ...match, start: tokens[match.start].start, end: tokens[match.end - 1].end }));
      expect(gazetteer.matchText(text)).toEqual(
        matches.filter(({ start, end }) => splitSentences(text.slice(start, end), { caseless: true }).length === 1),
      );
    }),
    { numRuns: 3000 },
  );
});

test('the packed file finds what trying every run of tokens finds', () => {
  const word = fc.constantFrom('a', 'b', 'ab', '1', '9', 'Я', 'ю', 'д', 'ж', '北', '🙂');
  const listing = fc.record({
    name: fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(' ')),
    label: fc.constantFrom('X', 'Y'),
    items: fc.array(fc.integer({ min: 1 }), { maxLength: 2 }),
  });
  const anyTokens = fc.array(fc.oneof({ arbitrary: word, weight: 3 }, fc.constant('-')), {
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(fc.array(listing, { maxLength: 60, size: 'max' }), anyTokens, (listings, tokens) => {
      const expected = [];
      for (let start = 0; start < tokens.length; start++) {
        for (let end = start + 1; end <= tokens.length; end++) {
          const run = tokens.slice(start, end).join('');
          for (const label of /^-|-$|---/.test(run) ? [] : ['X', 'Y']) {
            const own = listings.filter((one) => one.label === label && normalForm(one.name) === normalForm(run));
            const items = [...new Set(own.flatMap((one) => one.items))];
            if (own.length > 0) expected.push({ start, end, label, ids: items.map((item) => `Q${item}`), how: 'name' });
          }
        }
      }
      const gazetteer = open('fr', listings);
      expect(gazetteer.match(tokens)).toEqual(expected);
      gazetteer.close();
    }),
    { numRuns: 40 },
  );
});

test('a gazetteer larger than the buffers of its writer and its search keeps every name', () => {
  const names = Array.from({ length: 20_000 }, (_, index) => `n${index}${'x'.repeat(60)}`);
  const items = Array.from({ length: 400_000 }, (_, index) => 20_000 + index);
  const gazetteer = open('en', [...names, { name: 'Common', items }]);
  expect(found(gazetteer, names.join(' '))).toEqual(names.map((name) => `${name}: name`));
  expect(gazetteer.match(['common'])[0].ids).toHaveLength(items.length);
});

test('an entry of single use is hidden from training, in every form', () => {
  const gazetteer = open('de', [
    { name: 'Görlitz', singleUse: true },
    { name: 'Kanada', how: 'borrowed' },
  ]);
  const tokens = ['görlitz', 'goerlitz', 'görlitzs', 'kanada'];
  expect(gazetteer.match(tokens).map(({ how }) => how)).toEqual(['name', 'spelling', 'inflection', 'borrowed']);
  expect(gazetteer.matchAsIfUnseen(tokens).map(({ how }) => how)).toEqual(['borrowed']);
});

test('coverage overlooks punctuation at the edges of a mention, and precision does not', () => {
  const sentences = ['[yahoo !](X) in [zurich](X)', 'zurich'].map((text) => sentence(text));
  const { coverage, precision, how } = measureCoverage(open('en', ['Yahoo!', 'Zürich']), sentences);
  expect({ coverage, precision, how }).toEqual({
    coverage: 1,
    precision: 1 / 3,
    how: { name: { covered: 1, matches: 1, precision: 0 }, spelling: { covered: 1, matches: 2, precision: 0.5 } },
  });
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -1), /is damaged/],
  ['with a changed byte', (bytes) => bytes.fill(1, 18, 19), /is damaged/],
  ['with a changed root', (bytes) => bytes.fill(1, 8, 9), /is damaged/],
  ['of a later release', (bytes) => bytes.fill(2, 4, 5), /has version 2/],
])('a packed file %s is refused', (_, damage, message) => {
  const folder = writeGazetteer('en', ['Rome']);
  writeFileSync(join(folder, 'gazetteer.trie'), damage(readFileSync(join(folder, 'gazetteer.trie'))));
  expect(() => new Gazetteer(folder).match(['rome'])).toThrow(message);
});
