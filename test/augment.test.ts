import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { languageGuesser } from '../src/augment/language.js';
import { readPack, readTemplates } from '../src/augment/template-files.js';
import { parsePattern } from '../src/augment/template.js';
import { formatConll } from '../src/corpus/writers.js';
import { readCorpus } from '../src/corpus/files.js';
import { holdOut } from '../src/corpus/held-out.js';
import { sourcesOf } from '../src/corpus/provenance.js';
import { mentionsOf } from '../src/corpus/sentence.js';
import { prepareSplits } from '../src/corpus/splits.js';
import { SCHEMES, schemeOf, tagsOf } from '../src/corpus/tags.js';
import { defaultLabels } from '../src/gazetteer/classes/priors.js';
import { range } from '../src/platform/collections.js';
import { packageFile } from '../src/platform/home.js';
import { keyOfTokens, normalForm } from '../src/text/normal-form.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { corpusFile, fromLists, generate, marked } from './support/augment.js';
import { fileWith, folderWith, newContext } from './support/files.js';
import { buildFrom } from './support/gazetteers.js';
import { anySpans, conll, sentence } from './support/sentences.js';
import { dumpOf, entity } from './support/wikidata.js';

const LISTS = { 'PER.txt': 'Ada Lovelace\nPlato\nMartin Luther King, Jr', 'creative-work.txt': 'Dune\nWar and Peace' };
const listed = await fromLists(LISTS);
const isListed = ({ key, label }) => LISTS[`${label}.txt`].split('\n').map(normalForm).includes(key);
const context = ({ tokens, tags, columns }) =>
  tokens.flatMap((token, place) => (tags[place] === 'O' ? [[token, columns?.[place]]] : []));
const labelsIn = (own) => mentionsOf(own).map(({ label }) => label);
const QUICK = { numRuns: 40 };

const [RIVER, STADIUM, HUMAN] = [4022, 41176, 5];
const named = (id, type, names) => ({
  ...entity(id, names.en, { instanceOf: [type] }),
  labels: Object.fromEntries(Object.entries(names).map(([language, value]) => [language, { language, value }])),
});
const RIVERS = ['Danube', 'Volga', 'Mekong', 'Orinoco', 'Zambezi', 'Limpopo'];
const STADIUMS = ['Wembley Stadium', 'Camp Nou', 'San Siro', 'Maracana', 'Anfield Road', 'Soldier Field'];
const ENTITIES = [
  ...RIVERS.map((en, place) => named(100 + place, RIVER, { en })),
  ...STADIUMS.map((en, place) => named(200 + place, STADIUM, { en })),
  named(300, HUMAN, { en: 'Marie Curie', zh: '玛丽·居里', de: 'Marie Curie' }),
  named(301, HUMAN, { en: 'Leo Tolstoy', ru: 'Лев Толстой' }),
];
const CORPUS = ['we sail the [danube](LOC) .', 'we play at [camp nou](LOC) .', 'we met [marie curie](PER) .'];
const built = await buildFrom(ENTITIES, conll(...CORPUS));
await importDump(newContext(built.home), fileWith(dumpOf(ENTITIES), 'dump'), ['de', 'ru', 'zh']);
const extracts = {};
for (const lang of ['de', 'ru', 'zh']) extracts[lang] = await extractLanguage(newContext(built.home), lang);

/** Sentences in any scheme, with a column of their own, in which every token is different. */
const anyCorpus = fc.tuple(fc.array(anySpans), fc.constantFrom(...SCHEMES)).map(([shapes, scheme]) =>
  [{ spans: [{ start: 0, end: 1, label: 'PER' }], length: 1 }, ...shapes].map(({ spans, length }, index) => ({
    tokens: range(length).map((place) => `w${index}x${place}`),
    columns: range(length).map((place) => [`c${place}`]),
    tags: tagsOf(spans, length, scheme),
    attributes: {},
  })),
);

describe('data-wiki', () => {
  test('context, columns, labels and the scheme survive, and the same seed gives the same sentences', () =>
    fc.assert(
      fc.asyncProperty(anyCorpus, fc.constantFrom(0, 0.5, 1), fc.nat(), async (corpus, wikiRate, seed) => {
        const { all, made } = await generate('wiki', listed, corpus, { wikiRate, seed });
        expect(all.slice(0, corpus.length)).toMatchObject(corpus);
        expect(made.length).toBeGreaterThan(0);
        expect((await generate('wiki', listed, corpus, { wikiRate, seed })).all).toEqual(all);
        for (const own of made) {
          const source = corpus[own.attributes.source_sentence - 1];
          expect([context(own), labelsIn(own)]).toEqual([context(source), labelsIn(source)]);
          expect(own.tags).toEqual(tagsOf(mentionsOf(own), own.tokens.length, schemeOf(corpus)));
          const changed = mentionsOf(own).filter(({ key }, place) => key !== mentionsOf(source)[place].key);
          expect(changed.every(isListed)).toBe(true);
          const replaceable = labelsIn(source).filter((label) => `${label}.txt` in LISTS).length;
          expect(changed.length).toBeGreaterThanOrEqual(wikiRate === 1 ? replaceable : 1);
          expect(changed.length).toBeLessThanOrEqual(wikiRate === 0 ? 1 : replaceable);
        }
      }),
      QUICK,
    ));

  test.each([
    ['Washington, D.C.', 'from [rome](LOC) .', 'from [washington , d.c.](LOC) .'],
    ['New York', 'From [Rome](LOC) to [Rome](LOC)', 'From [New York](LOC) to [New York](LOC)'],
    ['Oslo', '[Rome](LOC) [Italy](LOC)', '[Oslo](LOC) [Oslo](LOC)'],
    ['北京', '在 [上 海](LOC) 。', '在 [北 京](LOC) 。'],
  ])('%s is written as the corpus would', async (name, source, written) => {
    const { made } = await generate('wiki', await fromLists({ 'LOC.txt': name }), [sentence(source)]);
    expect(made.map(marked)).toEqual([written]);
  });

  test('a river replaces a river, each sentence names its items, and a repeated name is replaced alike', async () => {
    const corpus = [sentence('river [danube](LOC) , old [danube](LOC) , passes [camp nou](LOC)')];
    const { made } = await generate('wiki', built, corpus, { wikiMultiple: 10 });
    expect(made).toHaveLength(10);
    for (const own of made) {
      const [river, again, stadium] = mentionsOf(own).map(({ key }) => key);
      const items = [100 + RIVERS.map(normalForm).indexOf(river), 200 + STADIUMS.map(normalForm).indexOf(stadium)];
      expect([again, own.attributes.items]).toEqual([river, `Q${items[0]},Q${items[0]},Q${items[1]}`]);
      expect([river, stadium]).not.toContain('danube');
    }
  });

  test.each([
    ['in the [big hockey league](GRP) ( nhl )', ['in the [rugby league](GRP) ( nhl )']],
    ['in the [national hockey league](GRP) ( nhl )', []],
    ['[nhl](GRP) ( [national hockey league](GRP) ) , or [nhl](GRP)', []],
    ['the [real madrid](GRP) side', ['the [real betis](GRP) side']],
    ['the [yankees](GRP) won', []],
    ['an [axe](PROD)', ['an [oven](PROD)']],
  ])('a name stays with its abbreviation and its article: %s', async (source, written) => {
    const lists = {
      'GRP.txt': 'Rugby League\nThe Ivy League\nReal Betis\nAmor Libre',
      'PROD.txt': 'axe\noven\nsaw\nEpson',
    };
    const { made } = await generate('wiki', await fromLists(lists), [sentence(source)], { wikiMultiple: 10 });
    expect(made.map(marked)).toEqual(written);
  });

  test('no sentence of dev is made, and a label with no names is reported', async () => {
    const [corpus, dev] = [[sentence('[bo](PER) in [rome](LOC)')], [sentence('[Plato](PER) in Rome .')]];
    const { made, steps, warnings } = await generate('wiki', listed, corpus, { dev, wikiMultiple: 20 });
    expect(made.map(marked).sort()).toEqual([
      '[ada lovelace](PER) in [rome](LOC)',
      '[martin luther king , jr](PER) in [rome](LOC)',
    ]);
    expect(Object.keys(steps[0].dropped)).toEqual(['a sentence of dev or test', 'duplicate']);
    expect(warnings).toEqual([expect.stringMatching(/no sure names for LOC/)]);
  });
});

describe('data-query', () => {
  const anyTemplate = fc.array(fc.constantFrom('{PER}', '{CW}', '{CW:film}', 'who', 'Made', '?', '#', '2'), {
    minLength: 1,
    maxLength: 6,
  });

  test("a query has its template's words outside its names, and its slots' labels on them", () =>
    fc.assert(
      fc.asyncProperty(fc.array(anyTemplate), anyCorpus, fc.nat(), async (shapes, corpus, seed) => {
        const templates = ['{PER} age', ...shapes.map((words) => `q ${words.join(' ')}`)];
        const { made } = await generate('query', listed, corpus, { templates, querySentences: 30, seed });
        expect(made.length).toBeGreaterThan(0);
        for (const own of made) {
          const { pieces, slots } = parsePattern(templates[own.attributes.source_template.replace('own.txt:', '') - 1]);
          expect(context(own)).toEqual(
            (pieces.join(' ').toLowerCase().match(/\S+/g) ?? []).map((word) => [word, ['_']]),
          );
          expect(labelsIn(own)).toEqual(slots.map(({ label }) => (label === 'CW' ? 'creative-work' : label)));
          expect(mentionsOf(own).every(isListed)).toBe(true);
          expect(own.tags).toEqual(tagsOf(mentionsOf(own), own.tokens.length, schemeOf(corpus)));
        }
        expect(await readCorpus(corpusFile(made))).toMatchObject(made);
      }),
      QUICK,
    ));

  const PACKS = readdirSync(packageFile('data/templates')).map((name) => name.replace('.txt', ''));
  const many = Object.fromEntries(
    defaultLabels().map((label) => [
      `${label}.txt`,
      range(300)
        .map((n) => `${label} no${n}`)
        .join('\n'),
    ]),
  );

  test('there is a pack for each of the eleven languages', () =>
    expect(PACKS).toEqual(['bn', 'de', 'en', 'es', 'fa', 'hi', 'ko', 'nl', 'ru', 'tr', 'zh']));

  test.each(PACKS)(
    'the pack for %s gives 16,000 balanced queries, 95% of them distinct, some with no entity',
    async (lang) => {
      const texts = (await readPack(lang)).map(({ text }) => text);
      expect(new Set(texts).size).toBeGreaterThanOrEqual(200);
      const { made, warnings } = await generate('query', await fromLists(many, lang));
      expect([made.length, warnings]).toEqual([16_000, []]);
      expect(new Set(made.map(({ tokens }) => keyOfTokens(tokens))).size).toBeGreaterThanOrEqual(0.95 * 16_000);
      const labels = made.flatMap(labelsIn);
      const counts = defaultLabels().map((label) => labels.filter((own) => own === label).length);
      expect(Math.max(...counts) - Math.min(...counts)).toBeLessThan(5);
      expect(made.filter((own) => labelsIn(own).length === 0).length).toBeGreaterThan(600);
      expect(made.flatMap(({ tokens }) => tokens).filter((token) => /^\p{M}|[{}]/u.test(token))).toEqual([]);
    },
  );

  test.each([
    ['ko', '{LOC}는 어디', '서울', undefined, '[서울](LOC) 은 어디'],
    ['ko', '{LOC}은 어디', '파리', undefined, '[파리](LOC) 는 어디'],
    ['tr', "{LOC}'da hava", 'Paris', undefined, "[Paris'te](LOC) hava"],
    ['tr', "{LOC}'da hava", 'Paris', '[roma](LOC) nın tarihi', '[paris](LOC) te hava'],
    ['tr', "{LOC}'da hava", 'Paris', "[roma](LOC) 'nın tarihi", "[paris](LOC) 'te hava"],
    ['bn', '{LOC}ের ইতিহাস', 'ঢাকা', undefined, '[ঢাকার](LOC) ইতিহাস'],
    ['bn', '{LOC}র ইতিহাস', 'জাপান', '[ভারত](LOC) এর মানচিত্র', '[জাপান](LOC) এর ইতিহাস'],
    ['zh', '{LOC}在哪里', '北京', undefined, '[北 京](LOC) 在 哪 里'],
    ['en', "a {LOC}'s map", 'Oslo', undefined, "an [Oslo](LOC) 's map"],
  ])('%s: %s agrees with %s, where the corpus has %s', async (lang, template, name, source, written) => {
    const gazetteer = await fromLists({ 'LOC.txt': name }, lang);
    const { made } = await generate('query', gazetteer, source && [sentence(source)], { templates: [template] });
    expect(made.map(marked)).toEqual([written]);
  });

  test('a slot takes names of its kind, under whatever label the corpus gives them', async () => {
    const own = CORPUS.map((text, place) => text.replace(/\(\w+\)/, `(${['Water', 'Venue', 'Someone'][place]})`));
    const overrides = { 'mappings/en.yaml': 'classes:\n  - {id: Q4022, label: Water}\n  - {id: Q41176, label: Venue}' };
    const gazetteer = await buildFrom(ENTITIES, conll(...own), { home: folderWith(overrides) });
    const { made, steps } = await generate(
      'query',
      gazetteer,
      own.map((text) => sentence(text)),
      { templates: ['{LOC:river} length', '{CW} cast'] },
    );
    expect(made.map(marked).sort()).toEqual(RIVERS.map((name) => `[${name.toLowerCase()}](Water) length`).sort());
    expect(steps[0].dropped).toMatchObject({ 'template needs CW, which has no names': 1 });
  });

  test('a language with no templates says how to get some', async () => {
    const { generated, warnings } = await generate('query', await fromLists(LISTS, 'sw'));
    expect([generated, warnings]).toEqual([
      0,
      [expect.stringMatching(/no query templates in sw: .*augment.templates/)],
    ]);
  });

  test.each([
    ['ok\n{PER age', /own.txt:2: .* has a broken slot/],
    ['{ PER } age', /own.txt:1: .* has a broken slot/],
    ['{LOC:stream} length', /own.txt:1: there is no kind "stream"\n.*river/],
    ['# nothing\n', /has no templates/],
  ])('the templates %j are refused', (text, message) =>
    expect(readTemplates(fileWith(text, 'own.txt'))).rejects.toThrow(message),
  );
});

describe('code-mixing', () => {
  test("a name becomes its item's in another language, cut as that language is", async () => {
    const corpus = ['[marie curie](PER) [leo tolstoy](PER) by the [danube](LOC)', 'the [volga](LOC)', 'by [bo](PER)'];
    const { made, steps } = await generate(
      'mix',
      built,
      corpus.map((text) => sentence(text)),
      { extracts },
    );
    expect(made.map(marked)).toEqual(['[玛 丽 · 居 里](PER) [лев толстой](PER) by the [danube](LOC)']);
    expect(made[0].attributes).toMatchObject({ source_sentence: '1', items: 'Q300,Q301,Q100', name_langs: 'zh,ru,-' });
    expect(steps[0].dropped).toEqual({ 'no mention with a known item': 1, 'no other name in the other languages': 1 });
  });

  test('context, columns and labels survive', () =>
    fc.assert(
      fc.asyncProperty(anyCorpus, fc.nat(), async (shapes, seed) => {
        const corpus = shapes.map((own, index) => ({
          ...own,
          attributes: {
            source_template: `log:${index}`,
            items:
              mentionsOf(own)
                .map((_, place) => ['Q300', 'Q301', '-'][place % 3])
                .join() || '-',
          },
        }));
        const { made } = await generate('mix', built, corpus, { extracts: { zh: extracts.zh, ru: extracts.ru }, seed });
        expect(made.length).toBeGreaterThan(0);
        for (const own of made) {
          const source = corpus[own.attributes.source_template.slice(4)];
          expect([context(own), labelsIn(own)]).toEqual([context(source), labelsIn(source)]);
          expect(mentionsOf(own)[0].key).toBe(normalForm('玛丽居里'));
        }
      }),
      QUICK,
    ));

  test('in a build, a sentence is mixed in place, and stays if it cannot be', async () => {
    const corpus = CORPUS.map((text) => sentence(text));
    const settings = { extracts: { ru: extracts.ru }, templates: ['a {PER} fan'], wikiMultiple: 0, mixShare: 1 };
    const { made, kinds } = await generate('all', built, corpus, settings);
    expect(made.map(marked).sort()).toEqual(['a [marie curie](PER) fan', 'a [лев толстой](PER) fan']);
    expect(kinds).toEqual({ 'code-mixed': 1, 'data-query': 1 });
  });
});

test('queries are never held out, and what came from a held-out sentence goes with it', async () => {
  const corpus = range(10).map((place) => sentence(`[bo](PER) no${place}`));
  const { all } = await generate('all', listed, corpus);
  const { rest, heldOut } = holdOut(all, 3, 1);
  expect(heldOut.map(({ attributes }) => attributes)).toEqual([{}, {}, {}]);
  expect(
    rest
      .map(({ attributes }) => attributes.domain)
      .sort()
      .join(),
  ).toBe([...Array(10).fill('data-query'), ...Array(7).fill('data-wiki'), ...Array(7)].join());
});

test('with no dev set, one is cut from the originals, and the rest keep their generated sentences', async () => {
  const { all } = await generate(
    'all',
    listed,
    range(10).map((place) => sentence(`[bo](PER) no${place}`)),
  );
  const rest = await readCorpus((await prepareSplits(newContext(), corpusFile(all), undefined, 1)).train);
  const copies = rest.filter(({ attributes }) => attributes.source_sentence);
  expect([rest.length, copies.length]).toEqual([28, 9]);
  expect(copies.map(({ attributes }) => context(rest[attributes.source_sentence - 1]))).toEqual(copies.map(context));

  const queries = await prepareSplits(newContext(), corpusFile(all.slice(20)), undefined, 1);
  expect(await readCorpus(queries.dev)).toHaveLength(1);
});

test("a file's sources are read from its sentences, with their terms", async () => {
  const from = (source_template, items) => sentence('a', { source_template, items });
  const sentences = [
    sentence('a'),
    from('ms-marco/a.tsv:1', 'Q1'),
    from('ms-marco/b.tsv:2', '-'),
    from('our log.txt:3', '-'),
  ];
  expect(sourcesOf(await readCorpus(fileWith(sentences.map(formatConll).join(''))))).toEqual([
    { name: 'the training corpus', sentences: 1 },
    { name: 'MS MARCO', sentences: 2, terms: 'for non-commercial research only' },
    { name: 'our log.txt', sentences: 1 },
    { name: 'Wikidata', sentences: 1, terms: 'CC0' },
  ]);
});

test.each([
  ['nl', 'wie heeft het gebouwd'],
  ['de', 'wer hat das gebaut'],
  ['hi', 'यह किसने बनाया'],
  ['en', '1984'],
])("a track's sentence is in %s if its words are %s", async (lang, text) =>
  expect((await languageGuesser(['en', 'de', 'hi', 'nl']))(text.split(' '))).toBe(lang),
);
