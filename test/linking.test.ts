import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSpanDocuments } from '../src/corpus/span-documents.js';
import { LinkScorer } from '../src/evaluate/links.js';
import { changeEdits } from '../src/gazetteer/edits/edits-file.js';
import { Gazetteer } from '../src/gazetteer/store/gazetteer.js';
import { uniteGazetteers } from '../src/gazetteer/union.js';
import { openGazetteer, openTagger } from '../src/index.js';
import { linkEntities } from '../src/linking/entities.js';
import { Linker } from '../src/linking/linker.js';
import { copyGazetteer } from '../src/model/export/gazetteer-copy.js';
import { range } from '../src/platform/collections.js';
import { expectRefusal, result, results, wikigain } from './support/command.js';
import { fileWith, folderWith, newContext, realData } from './support/files.js';
import { buildFrom } from './support/gazetteers.js';
import { dumpBuild } from './support/live-builds.js';
import { homeOf, RELEASES } from './support/released.js';
import { startServer } from './support/serve.js';
import { entity } from './support/wikidata.js';

const [HUMAN, COUNTRY, TOWN, FILM, BAND, AGENCY, DISAMBIGUATION] = [5, 6256, 486972, 11424, 215380, 327333, 4167410];
const thing = (id, name, type, description, aliases) => entity(id, name, { instanceOf: [type], description, aliases });
const withSitelinks = (item, count) => ({
  ...item,
  sitelinks: Object.fromEntries(range(count).map((n) => [`w${n}wiki`, {}])),
});

// All model-written.
const WORLD = [
  entity(FILM, 'film', { subclassOf: [1], aliases: ['movie'] }),
  thing(800, 'Veloria', COUNTRY, 'country by the sea'),
  thing(9001, 'Veloria', HUMAN, 'singer'),
  thing(700, 'Port Anselm', TOWN, 'town in Ostmark', ['Veloria']),
  thing(5001, 'Ilse Brandvold', HUMAN, 'glaciologist'),
  thing(4001, 'Brandvold', TOWN, 'village'),
  thing(6001, 'Glass Harbour', TOWN, 'mining town in Tasmania'),
  thing(6002, 'Glass Harbour', TOWN, 'fishing village in Newfoundland'),
  thing(6003, 'Bureau of Tidal Surveys', AGENCY),
  thing(6004, 'Zoë Ångström', HUMAN),
  thing(6005, '1984', FILM, 'film'),
  thing(6006, 'Marlow Finch', DISAMBIGUATION),
  thing(6007, 'Salt & Cinder', FILM, 'film'),
  thing(6008, 'Kelmar Airfield', TOWN, undefined, ['KLM']),
  thing(600, 'Klim', TOWN, undefined, ['KLM']),
  withSitelinks(thing(7001, 'Quiet Engines', BAND), 1),
  withSitelinks(thing(90_000_001, 'Quiet Engines', BAND), 150),
];
const built = await buildFrom(WORLD);
const { home } = built;

/** "in [Paris](LOC)" or "in [Paris]" as a document. */
function documentOf(marked) {
  const entities = [];
  let removed = 0;
  const text = marked.replace(/\[(.+?)\](?:\((\w+)\))?/g, (whole, name, label, at) => {
    entities.push({ start: at - removed, end: at - removed + name.length, ...(label && { label }) });
    removed += whole.length - name.length;
    return name;
  });
  return { text, entities };
}
const itemsIn = async (marked, gazetteer = openGazetteer({ lang: 'en', home })) =>
  (await gazetteer.link(documentOf(marked))).entities.map(({ item }) => item);
const idsIn = async (...args) => (await itemsIn(...args)).map((item) => item?.id ?? null);

test.each([
  ['a label beats an alias, and a country a singer', 'I flew to [Veloria].', ['Q800']],
  ["the mention's label picks the class", '[Veloria](PERSON) sang in [Veloria](GPE).', ['Q9001', 'Q800']],
  ['sitelinks beat an older id', 'We saw [Quiet Engines].', ['Q90000001']],
  ['the description fits the context', '[Glass Harbour], a fishing village in Newfoundland', ['Q6002']],
  ['and so does the other', 'He mined tin at [Glass Harbour] in Tasmania', ['Q6001']],
  ['a region after a comma beats fame', 'in [Veloria](LOC), Ostmark', ['Q700']],
  ['a surname follows its full name', '[Brandvold] spoke. [Ilse Brandvold] left.', ['Q5001', 'Q5001']],
  ['and so does a given name', '[Ilse Brandvold](PER) spoke. [Ilse](PER) left.', ['Q5001', 'Q5001']],
  ['alone, the surname is the village', 'We drove to [Brandvold].', ['Q4001']],
  ["an unknown person's surname gets none", '[Tor Brandvold](PER) spoke. [Brandvold](PER) left.', [null, null]],
  ['initials follow their name', 'The [Bureau of Tidal Surveys] ([BTS]) wrote.', ['Q6003', 'Q6003']],
  ['a repeated name keeps its item', '[Port Anselm](LOC) grew. [Port Anselm](PER) is big.', ['Q700', 'Q700']],
  ['an inflected name', "[Ilse Brandvold's] map", ['Q5001']],
  ['a name without its accents', 'by [Zoe Angstrom]', ['Q6004']],
  ['a title, and a demonym', '[Professor Ilse Brandvold] is [Velorian].', ['Q5001', 'Q800']],
  ['"and" for an ampersand', 'We saw [Salt and Cinder].', ['Q6007']],
  ['a name that de-noising dropped', 'the movie [1984](CW)', ['Q6005']],
  ['no item, a page of Wikimedia, and no letters', '[Nobody Known], [Marlow Finch], [!]', [null, null, null]],
  ['a label that no item fits', '[Bureau of Tidal Surveys](PER)', [null]],
])('%s', async (_, marked, ids) => expect(await idsIn(marked)).toEqual(ids));

test.each([
  ['a word for its class after the name', 6007, 'the [Salt & Cinder movie]', 'the [Salt & Cinder cafe]'],
  ['another name of it', 6008, '[Kelmar Airfield] ([KLM])', '[Port Anselm] ([KLM])'],
])('%s makes an item likelier', (_, id, withIt, without) => {
  const linker = new Linker(new Gazetteer(built.path));
  const [higher, lower] = [withIt, without].map(documentOf).map(({ text, entities }) => {
    const { choices } = [...linker.weigh(text, entities)].at(-1);
    return choices.find(({ item }) => item.id === id).chance;
  });
  expect(higher).toBeGreaterThan(1.5 * lower);
});

test('an item gains nothing by having a description', async () => {
  const scores = [];
  for (const description of [undefined, 'glaciologist']) {
    const { path } = await buildFrom([thing(5001, 'Ilse Brandvold', HUMAN, description)]);
    scores.push((await itemsIn('We met [Ilse Brandvold].', openGazetteer({ folder: path })))[0].score);
  }
  expect(scores[0]).toBe(scores[1]);
});

test('ids come likeliest first: in a match by the build, and in an entity by its context', async () => {
  const gazetteer = new Gazetteer(built.path);
  expect(gazetteer.matchText('Veloria').find(({ label }) => label === 'LOC').ids).toEqual(['Q800', 'Q700']);
  const entities = [{ start: 0, end: 13, label: 'LOC', ids: ['Q6001', 'Q6002'] }];
  expect(await linkEntities(gazetteer, 'Glass Harbour, a fishing village', entities)).toMatchObject([
    {
      ids: ['Q6002', 'Q6001'],
      item: { id: 'Q6002', name: 'Glass Harbour', description: 'fishing village in Newfoundland' },
    },
  ]);
});

test("a user's id wins under its label, and a blocked name gets none", async () => {
  const { home } = await buildFrom(WORLD);
  const added = [
    { name: 'Veloria', label: 'PER', id: 'Q77' },
    { name: 'Acme Tides', label: 'CORP', id: 'Q6003' },
  ];
  await changeEdits(home, 'en', 'add', added);
  await changeEdits(home, 'en', 'block', [{ name: 'Port Anselm' }]);
  const gazetteer = openGazetteer({ lang: 'en', home });
  expect(await itemsIn("[Veloria] and [Acme Tides's](GRP) boat", gazetteer)).toEqual([
    { id: 'Q77', name: 'Veloria', description: null, score: 1 },
    { id: 'Q6003', name: 'Bureau of Tidal Surveys', description: null, score: 1 },
  ]);
  expect(await idsIn('[Veloria](PER), [Veloria](LOC), [Port Anselm]', gazetteer)).toEqual(['Q77', 'Q800', null]);
});

test("a bundle's gazetteer and a track's link too, and a language has its own names and descriptions", async () => {
  const bundled = join(folderWith(), 'gazetteer');
  await copyGazetteer({ path: built.path }, bundled);
  expect(await idsIn('the movie [1984](CW)', openGazetteer({ folder: bundled }))).toEqual(['Q6005']);

  const country = structuredClone(WORLD[1]);
  country.labels.ru = { value: 'Велория' };
  country.descriptions.ru = { value: 'страна у моря' };
  const russian = await buildFrom([country], undefined, { lang: 'ru' });
  expect(await itemsIn('в [Велории]', openGazetteer({ folder: russian.path }))).toMatchObject([
    { id: 'Q800', name: 'Велория', description: 'страна у моря' },
  ]);
  const union = await uniteGazetteers(newContext(), { lang: 'multi', members: [russian, built] });
  expect(await itemsIn('[Велория], [Ilse Brandvold]', openGazetteer({ folder: union.path }))).toMatchObject([
    { id: 'Q800', name: 'Veloria' },
    { id: 'Q5001' },
  ]);
});

test('a released gazetteer links with the ids that it has', async () => {
  const tagger = await openTagger({ lang: 'en', home: homeOf(RELEASES[0]) });
  const [{ ids, item }] = await tagger.tag('Grace Hopper visited Hanoi').finally(tagger.close);
  expect(item).toEqual({ id: ids[0], name: 'Grace Hopper', description: null, score: expect.any(Number) });
});

test('any spans get an item or null, whatever their order', async () => {
  const gazetteer = openGazetteer({ lang: 'en', home });
  const word = fc.constantFrom('Ilse', 'Brandvold', 'Veloria', 'BTS', "'s", ',', '😀', 'Glass Harbour', 'constructor');
  const name = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => `[${words.join(' ')}]`);
  await fc.assert(
    fc.asyncProperty(fc.array(name, { maxLength: 3 }), async (names) => {
      const { text, entities } = documentOf(names.join(' and '));
      const linked = (await gazetteer.link({ text, entities })).entities;
      for (const { item } of linked) expect(item === null || (item.score >= 0.5 && item.score <= 1)).toBe(true);
      expect((await gazetteer.link({ text, entities: entities.toReversed() })).entities.toReversed()).toEqual(linked);
    }),
  );
});

const jsonLines = (...documents) =>
  fileWith(documents.map((document) => `${JSON.stringify(document)}\n`).join(''), 'in.jsonl');

test('link keeps what it is given, and score measures its items', async () => {
  const spans = [
    { start: 2, end: 9, qid: 'Q800', note: 1 },
    { start: 10, end: 19, qid: 'Q999' },
    { start: 20, end: 22, qid: 'Q700' },
  ];
  const gold = jsonLines({ id: 'a', text: '😀 Veloria Brandvold PA', entities: spans }, { text: '', entities: [] });
  const linked = await results(home, ['link', '--lang', 'en', '--offsets', 'codepoints', gold]);
  expect(linked).toMatchObject([
    {
      id: 'a',
      entities: spans.map((span, index) => ({ ...span, item: [{ id: 'Q800' }, { id: 'Q4001' }, null][index] })),
    },
    { entities: [] },
  ]);
  const [right, wrong] = linked[0].entities.map(({ item }) => item?.score);
  expect(await result(home, ['score', '--lang', 'en', '--offsets', 'codepoints', gold, jsonLines(...linked)])).toEqual({
    linking: {
      ...{ gold: 3, predicted: 2, correct: 1, precision: 1 / 2, recall: 1 / 3, f1: 2 / 5 },
      known: { gold: 2, recall: 1 / 2 },
      calibrationError: expect.closeTo(
        Math.floor(10 * right) === Math.floor(10 * wrong) ? (right + wrong - 1) / 2 : (1 - right + wrong) / 2,
      ),
    },
  });
});

test('link refuses a bad document with its line, after the good ones', async () => {
  const good = documentOf('[Veloria]');
  const [outside] = await Promise.all([
    wikigain(home, ['link', '--lang', 'en', jsonLines(good, { text: 'abc', entities: [{ start: 1, end: 9 }] })]),
    expectRefusal(
      home,
      ['link', '--lang', 'en', jsonLines({ text: 'abc' })],
      /in.jsonl:1: the document has no "entities"/,
    ),
  ]);
  expect(outside).toMatchObject({
    code: 2,
    stdout: /Q800/,
    stderr: expect.stringMatching(/in.jsonl:2: 1 to 9 is not a stretch/),
  });
});

test('/link answers short and long requests as the library does', async () => {
  const { post } = await startServer(home, ['--no-workers']);
  const gazetteer = openGazetteer({ lang: 'en', home });
  const short = documentOf('[Ilse Brandvold](PER) left [Veloria].');
  const long = { id: 7, ...documentOf('[Ilse Brandvold] and [Brandvold]. '.repeat(300)) };
  expect(await post('/link', short)).toMatchObject({
    version: built.id,
    entities: (await gazetteer.link(short)).entities,
  });
  expect((await post('/link', { documents: [long] })).results).toEqual([await gazetteer.link(long)]);
  for (const [body, error] of [
    [{ documents: [short, { text: 'a', entities: [[0, 2]] }] }, /documents\/1\/entities 0 to 2 is not a stretch/],
    [{ documents: [long, { text: 'a', entities: [null] }] }, /documents\/1\/entities "null" is not a span/],
    [{ text: 'a' }, /give "text" with "entities"/],
  ])
    expect(await post('/link', body)).toEqual({ status: 400, error: expect.stringMatching(error) });
});

test.skipIf(!process.env.WIKIGAIN_TEST_DATA || !process.env.WIKIGAIN_TEST_SLOW)(
  'real data: the documents that the weights were not fitted on get precise, calibrated items',
  async () => {
    const gazetteer = new Gazetteer((await dumpBuild(realData('wikidata/slice.json.gz'))).path);
    const scorer = new LinkScorer();
    for await (const { document, spans, line } of readSpanDocuments(realData('corpora/linking/mintaka-dev.jsonl.gz'))) {
      if (line % 2 === 1) continue;
      const linked = await linkEntities(
        gazetteer,
        document.text,
        spans.map((span) => ({ ...span, ids: [] })),
      );
      scorer.add(
        spans,
        linked.map(({ item, ...span }) => ({ ...span, fields: { item } })),
      );
    }
    const { precision, recall, calibrationError } = scorer.scores();
    expect([precision > 0.87, recall > 0.57, calibrationError < 0.05]).toEqual([true, true, true]);
  },
);
