import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameCodes } from '../src/text/languages.js';
import { itemOf, itemShape } from '../src/wikidata/item.js';
import { partialParser } from '../src/wikidata/partial-json.js';
import { wikidataSchema } from '../src/wikidata/settings.js';
import { realData, testOnRealData } from './support/files.js';

const CODES = [...new Set(wikidataSchema.parse({}).languages.flatMap(nameCodes))];
const parseEntity = partialParser(itemShape(CODES));

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 6 }),
  fc.constantFrom('"P31":[{"mainsnak":', '"},"id":"Q5","x":{"', '\\', '\\"', ']}', 'Ame\u0301lie', '\ud800', ' !#'),
);
const some = (value) => fc.array(value, { maxLength: 3 });
/** Old dumps have `[]` for an empty map. */
const mapOf = (keys, value) =>
  fc.oneof(
    { weight: 6, arbitrary: fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 4 }) },
    { weight: 1, arbitrary: fc.constantFrom([], null) },
  );
const byLanguage = (value) => mapOf(['en', 'en-gb', 'e', 'enm', 'mul', 'zh-hant', 'fr', 'id'], value);
const byProperty = (value) => mapOf(['P31', 'P279', 'P106', 'P136', 'P3', 'P310', 'P17'], value);
const term = fc.record({ language: text, value: text });
const target = fc.record({ 'numeric-id': fc.nat(9), id: fc.nat(9).map((id) => `Q${id}`) }, { requiredKeys: [] });
const snak = fc.record(
  { property: fc.constant('P31'), datavalue: fc.record({ value: fc.oneof(target, target, text), type: text }) },
  { requiredKeys: ['property'] },
);
const statement = fc.record(
  {
    mainsnak: snak,
    rank: fc.constantFrom('normal', 'preferred', 'deprecated'),
    id: text,
    qualifiers: byProperty(some(snak)),
    references: some(fc.record({ snaks: byProperty(fc.tuple(snak)) })),
  },
  { requiredKeys: ['mainsnak', 'rank'] },
);
const anyEntity = fc.record(
  {
    id: fc.constantFrom('Q1', 'Q42', 'Q120000000', 'P31'),
    labels: byLanguage(term),
    descriptions: byLanguage(term),
    aliases: byLanguage(some(term)),
    claims: byProperty(some(statement)),
    sitelinks: mapOf(['enwiki', 'dewiki', 'labels'], fc.record({ title: text, badges: some(text) })),
    other: fc.jsonValue({ maxDepth: 2 }),
  },
  { requiredKeys: ['id', 'labels', 'claims'] },
);
const anyStyle = fc.record({
  space: fc.constantFrom('', '', ' ', '\t \r'),
  ascii: fc.boolean(),
  ranks: fc.infiniteStream(fc.nat(), { noHistory: true }),
});

/** JSON with its keys in any order, with space around every token, or with Python's escapes. */
function written(value, style) {
  const { space, ascii, ranks } = style;
  if (value === null || typeof value !== 'object') {
    const escape = (unit) => (ascii ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}` : unit);
    return space + JSON.stringify(value).replace(/[^ -~]/g, escape) + space;
  }
  if (Array.isArray(value)) return `${space}[${space}${value.map((own) => written(own, style)).join()}]${space}`;
  const members = Object.entries(value)
    .map(([key, own]) => [ranks.next().value, `${written(key, style)}:${written(own, style)}`])
    .sort(([a], [b]) => a - b);
  return `${space}{${space}${members.map(([, member]) => member).join()}}${space}`;
}
const anyLine = fc.tuple(anyEntity, anyStyle).map(([entity, style]) => written(entity, style));

test('an entity gives the item that JSON.parse gives, however it is written', () => {
  fc.assert(
    fc.property(anyLine, (line) => {
      expect(itemOf(parseEntity(Buffer.from(line)), CODES)).toEqual(itemOf(JSON.parse(line), CODES));
    }),
    { numRuns: 500 },
  );
});

test('a line that is cut off anywhere is not taken', () => {
  fc.assert(
    fc.property(anyLine, (line) => {
      const bytes = Buffer.from(line.trimEnd());
      expect([...bytes.keys()].filter((end) => parseEntity(bytes.subarray(0, end)) !== undefined)).toEqual([]);
    }),
    { numRuns: 30 },
  );
});

test('the end of what is skipped is found, whatever its strings hold', () => {
  const marks = fc.string({ unit: fc.constantFrom(...'[]{}"\\^|~Zzé '), maxLength: 9 });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, marks, some(tie('value')), fc.dictionary(marks, tie('value'), { maxKeys: 3 })),
  }));
  const parse = partialParser({ last: 'all' });
  fc.assert(
    fc.property(value, (skipped) => {
      expect(parse(Buffer.from(JSON.stringify({ skipped, last: 1 })))).toEqual({ last: 1 });
    }),
    { numRuns: 2000 },
  );
});

test('a name that is not UTF-8 is not taken', () =>
  expect(parseEntity(Buffer.from('{"id":"Q1","labels":{"en":{"value":"Zoë"}}}', 'latin1'))).toBeUndefined());

test('only the shape is built, and the last of two equal keys wins', () => {
  const parse = partialParser({ a: [{ b: 'all' }], c: 'count' });
  const json = '{"a":1,"a":[{"b":{"x":1},"y":2},3],"c":{"p":{"q":1},"r":2},"d":4}';
  expect(parse(Buffer.from(json))).toEqual({ a: [{ b: { x: 1 } }, 3], c: [0, 0] });
});

test.each(
  Object.entries({
    'an escaped key': '{"\\u0069d":"Q1"}',
    'a broken escape in a name': '{"labels":{"en":{"value":"\\x"}}}',
    'half a line before a whole one': '{"id":"Q1","claims":{"P17":[{"id":"x{"id":"Q2","claims":{}}',
    'a huge line': `{"x":"${'x'.repeat(9e6)}"}`,
  }),
)('%s is left to JSON.parse', (_, json) => expect(parseEntity(Buffer.from(json))).toBeUndefined());

testOnRealData.each([
  ['entities', CODES],
  ['slice', ['en', 'ko']],
])('real data: each item of %s.json.gz is what JSON.parse gives', (name, codes) => {
  const parse = partialParser(itemShape(codes));
  const dump = gunzipSync(readFileSync(realData(`wikidata/${name}.json.gz`)));
  let count = 0;
  for (let start = 2, end; (end = dump.indexOf('\n', start)) > start + 1; start = end + 1, count++) {
    const line = dump.subarray(start, dump.lastIndexOf('}', end) + 1);
    const [found, wanted] = [parse(line), JSON.parse(line.toString())].map((own) => itemOf(own, codes));
    if (JSON.stringify(found) !== JSON.stringify(wanted)) expect(found).toEqual(wanted);
  }
  expect(count).toBeGreaterThan(3000);
});
