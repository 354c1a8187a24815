// The samples are model-written, in the shapes of the corpora and tools that they name.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCorpus, streamDocuments } from '../src/corpus/files.js';
import { corpusStats } from '../src/corpus/stats.js';
import { styleOf } from '../src/corpus/style.js';
import { spansOf } from '../src/corpus/tags.js';
import { formatDocuments } from '../src/corpus/writers.js';
import { InputError } from '../src/platform/errors.js';
import { tokenize } from '../src/text/tokens.js';
import { fileWith, folderWith, realData, testOnRealData } from './support/files.js';

const tsv = (...rows) => rows.map((row) => `${row.replaceAll(' ', '\t')}\n`).join('');
const jsonl = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function marked({ tokens, tags = [] }) {
  const words = [...tokens];
  for (const { start, end, label } of spansOf(tags)) {
    words[start] = `[${words[start]}`;
    words[end - 1] += `](${label})`;
  }
  return words.join(' ');
}

async function readPath(path, flags) {
  const [documents, notes, warnings] = [[], [], []];
  const options = { flags, onLayout: (line) => notes.push(line), onWarning: (line) => warnings.push(line) };
  for await (const batch of streamDocuments(path, options)) documents.push(...batch);
  return { documents, notes, warnings, sentences: documents.flatMap(({ sentences }) => sentences.map(marked)) };
}
const read = (content, flags, name = 'input') => readPath(fileWith(content, name), flags);

const WEBANNO =
  '#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n' +
  '#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n\n\n#Text=Mara Quist saw Lund\n';
const TEXT = 'Mara Quist saw Lund';
const SPANS = [
  { start: 0, end: 10, label: 'PER' },
  { start: 15, end: 19, label: 'LOC' },
];
const TRIPLES = SPANS.map(Object.values);
const TOKENS = TEXT.split(' ');
const TAGS = ['B-PER', 'I-PER', 'O', 'B-LOC'];
const rows = (write, tags = TAGS) => TOKENS.map((token, place) => `${write(token, tags[place], place + 1)}\n`).join('');
const regions = SPANS.map(({ label, ...span }) => ({
  ...span,
  text: TEXT.slice(span.start, span.end),
  labels: [label],
}));

const LAYOUTS = {
  'nested columns, as GermEval has': `#\thttp://example.org\t[2011-02-03]\t\n${rows((token, tag, n) => `${n}\t${token}\t${tag}\tO`)}`,
  'Universal NER': `# newdoc id = a\n# text = ${TEXT}\n${rows((token, tag, n) => `${n}\t${token}\t${tag}\t-\tann`)}`,
  'CoNLL-U': `1-2\tMaraQuist\t_\t_\t_\t_\t_\t_\t_\t_\n${rows((token, tag, n) => `${n}\t${token}\tx\tX\t_\tCase=Nom\t0\troot\t_\t${tag === 'O' ? '_' : `SpaceAfter=No|NE=${tag}`}`)}`,
  'a second, empty column of tags': rows((token, tag) => `${token}\t${tag}\t${token}\tO`),
  'the tag first': rows((token, tag) => `${tag}\t${token}`),
  'an id and offsets before the token': rows((token, tag, n) => `doc7 ${10 * n} ${10 * n + 4} ${token} ${tag}`),
  'chunks after the tags': rows((token, tag) => `${token} ${tag} B-NP`),
  "WikiANN's prefix": rows((token, tag) => `sv:${token}\t${tag}`),
  '## comments': `## source: a b c\n## s1\t<Mara Quist:PER> saw\n${rows((token, tag) => `${token}\t${tag}`)}`,
  'bare labels': rows((token, tag) => `${token}\t${tag}`, ['PER', 'PER', 'O', 'LOC']),
  BMES: rows((token, tag) => `${token} ${tag}`, ['B-PER', 'E-PER', 'O', 'S-LOC']),
  'suffixes, with - for O': rows((token, tag, n) => `${n}\t${token}\t${tag}`, ['PER_B', 'PER_I', '-', 'LOC_B']),
  'a heading under a title': `My corpus\n\nword\ttag\n${rows((token, tag) => `${token}\t${tag}`)}`,
  CSV: `Sentence #,Word,POS,Tag\n${rows((token, tag, n) => `${n === 1 ? 'Sentence: 1' : ''},"${token}",NN,${tag}`)}`,
  'quoted TSV': rows((token, tag) => `"${token}"\t"${tag}"`),
  'WebAnno TSV':
    WEBANNO +
    tsv(
      '1-1 0-4 Mara NE *[1] PER[1] ',
      '1-2 5-10 Quist NE *[1] PER[1] ',
      '1-3 11-14 saw V _ _ ',
      '1-4 15-19 Lund NE * LOC ',
    ),
  'tags under any key': jsonl({ words: TOKENS, pos: ['N', 'N', 'V', 'N'], entities: TAGS }),
  'a JSON array': JSON.stringify([{ tokens: TOKENS, labels: TAGS }], null, 2),
  spans: jsonl({ id: 1, text: TEXT, entities: SPANS }),
  'tag --json': jsonl({
    text: TEXT,
    entities: SPANS.map((span) => ({ ...span, text: TEXT.slice(span.start, span.end), score: 1, ids: [] })),
  }),
  doccano: jsonl({ id: 1, text: TEXT, label: TRIPLES, Comments: [] }),
  'doccano, with relations': jsonl({
    text: TEXT,
    entities: SPANS.map(({ start, end, label }, id) => ({ id, label, start_offset: start, end_offset: end })),
    relations: [],
  }),
  Prodigy: jsonl({
    text: TEXT,
    _input_hash: 1,
    tokens: [{ text: 'Mara', start: 0, end: 4, id: 0 }],
    spans: SPANS,
    answer: 'accept',
  }),
  'Label Studio': JSON.stringify([
    {
      id: 1,
      data: { ner: TEXT },
      annotations: [{ result: regions.map((value) => ({ type: 'labels', value })) }],
      predictions: [],
    },
  ]),
  "Label Studio's JSON-MIN": JSON.stringify([{ text: TEXT, id: 1, label: regions, annotation_id: 2 }]),
  "spaCy's to_json": jsonl({
    text: TEXT,
    ents: SPANS,
    sents: [{ start: 0, end: 19 }],
    tokens: [{ id: 0, start: 0, end: 4 }],
  }),
  "spaCy's training pairs": JSON.stringify([[TEXT, { entities: TRIPLES }]]),
};
const EXPECTED = ['[Mara Quist](PER) saw [Lund](LOC)'];

describe.each(Object.entries(LAYOUTS))('%s', (_, content) => {
  test('is read, and described in one line', async () =>
    expect(await read(content)).toMatchObject({ sentences: EXPECTED, notes: { length: 1 }, warnings: [] }));

  test('is the same packed, and as Windows saves it', async () =>
    expect((await read(gzipSync(`\ufeff${content.replaceAll('\n', '\r\n')}`))).sentences).toEqual(EXPECTED));
});

test.each([
  ['a spoiled row number', tsv('#REF! Mara B-X', '2 ran O', '3 far O', '4 off O'), '[Mara](X) ran far off'],
  ['CSV with the tag first', 'B-X,Mara\nO,","\n', '[Mara](X) ,'],
  ['an accent after a span, and a NUL', jsonl({ text: 'Malmo\u0308\0', label: [[0, 5, 'X']] }), '[Malmo\u0308](X)'],
  ['prefixes of several languages', tsv('sv:Lund B-X', 'de:Bern O'), '[Lund](X) Bern'],
  ['* for O', tsv('1 Lund B-X', '2 won *'), '[Lund](X) won'],
  ['position digits', tsv('南0 B-LOC', '京1 I-LOC', '10 O'), '[南 京](LOC) 1'],
  ['a character a token', '가\tB-PS\n \tI-PS\n람\tI-PS\n \tO\n옴\tO\n', '[가 람](PS) 옴'],
  ['a label with a space', 'Mara -X- _ B-Given Name\nran -X- _ O\n', '[Mara](Given Name) ran'],
  ['bare labels with hyphens', tsv('Lund location-GPE', 'won O'), '[Lund](location-GPE) won'],
  ['the middle of BMES', tsv('a B-X', 'b M-X', 'c E-X'), '[a b c](X)'],
  ['B and I alone', tsv('flu B', 'virus I', 'is O'), '[flu virus](ENT) is'],
  ['tokens that look like comments', tsv('#go B-X', '# O', '## O'), '[#go](X) # ##'],
])('%s', async (_, content, expected) => expect((await read(content)).sentences).toEqual([expected]));

test('a corpus with a character a token has raw text cut so too', async () => {
  const style = styleOf(await readCorpus(fileWith('가\tB-PS\n람\tI-PS\n \tO\n옴\tO\n\n'.repeat(40))));
  expect(tokenize('가람 옴', style).map(({ text }) => text)).toEqual(['가', '람', '옴']);
});

test('numbers are tags once they have names', async () => {
  const tagNames = ['O', 'B-PER', 'I-PER', 'B-LOC'];
  const record = jsonl({ tokens: TOKENS, pos_tags: [2, 2, 1, 2], ner_tags: [1, 2, 0, 3] });
  for (const content of [record, rows((token, tag) => `${token}\t${tag}`, [1, 2, 0, 3])])
    expect((await read(content, { tagNames })).sentences).toEqual(EXPECTED);
  const bare = jsonl({ tokens: TOKENS, ner_tags: [1, 1, 0, 2] });
  expect((await read(bare, { tagNames: ['O', 'PER', 'LOC'] })).sentences).toEqual(EXPECTED);
  await expect(read(record)).rejects.toThrow(/:1: the tag 1 is a number.*\n.*--tag-names/);
  await expect(read(record, { tagNames: ['O', 'B-PER'] })).rejects.toThrow(/:1: the tag 2 has no name/);
});

test.each([
  [
    tsv('Lund B-LOC B-city', 'won O O'),
    /column 2 \(LOC\) or in column 3 \(city\)\n.*--tag-column 2 or --tag-column 3/,
    { tagColumn: 3 },
  ],
  [
    jsonl({ tokens: ['Lund', 'won'], a: ['B-LOC', 'O'], b: ['B-city', 'O'] }),
    /--tag-field a or --tag-field b/,
    { tagField: 'b' },
  ],
  [
    jsonl({ text: 'Lund won', a: [[0, 4, 'LOC']], b: [[0, 4, 'city']] }),
    /--tag-field a or --tag-field b/,
    { tagField: 'b' },
  ],
  [
    jsonl({ lemmas: ['lund', 'win'], forms: ['Lund', 'won'], x: ['B-city', 'O'] }),
    /--token-field lemmas or --token-field forms/,
    { tokenField: 'forms' },
  ],
])('two readings are refused with the flag that chooses %#', async (content, message, flags) => {
  await expect(read(content)).rejects.toThrow(message);
  expect((await read(content, flags)).sentences).toEqual(['[Lund](city) won']);
});

test('a flag must fit, and a setting is used only where it does', async () => {
  const file = fileWith(tsv('Lund B-LOC', 'won O'));
  await expect(readCorpus(file, { flags: { tagColumn: 3 } })).rejects.toThrow(/column 3 holds no tags/);
  await expect(readCorpus(file, { flags: { from: 'doccano' } })).rejects.toThrow(/this is not doccano/);
  for (const settings of [{ tagColumn: 3, tokenColumn: 2 }, { from: 'doccano' }, { tagField: 'x' }])
    expect((await readCorpus(file, { settings })).map(marked)).toEqual(['[Lund](LOC) won']);
});

test.each([
  [tsv('FC B-ORG', 'Lund I-ORG|B-LOC'), '[FC Lund](ORG)', /1 nested mentions are left out/],
  [tsv('1 FC B-ORG O', '2 Lund I-ORG B-LOC'), '[FC Lund](ORG)', /1 mentions in column 4 are left out, first at line 1/],
  [
    jsonl({
      text: 'FC Lund',
      label: [
        [3, 7, 'LOC'],
        [0, 7, 'ORG'],
      ],
    }),
    '[FC Lund](ORG)',
    /1 spans that overlap/,
  ],
  [jsonl({ text: 'Lunds dom', label: [[0, 4, 'LOC']] }), '[Lund](LOC) s dom', /1 spans begin or end inside a word/],
  [
    jsonl({ text: 'a', answer: 'ignore' }, { text: 'b', answer: 'accept' }),
    'b',
    /1 examples that were rejected or ignored/,
  ],
  [
    JSON.stringify([
      { data: { text: 'a' }, annotations: [] },
      { data: { text: 'b' }, annotations: [{ result: [] }] },
    ]),
    'b',
    /1 tasks that nobody annotated/,
  ],
  [WEBANNO + tsv('1-1 0-4 Mara NE * * '), 'Mara', /1 spans with no label/],
  [
    WEBANNO + tsv('1-1 0-5 Lunds NE _ _ ', '1-1.1 0-4 Lund _ * LOC '),
    '[Lund](LOC) s',
    /1 spans begin or end inside a word/,
  ],
])('what is changed or left out is counted %#', async (content, sentence, warning) =>
  expect(await read(content)).toMatchObject({ sentences: [sentence], warnings: [expect.stringMatching(warning)] }),
);

test.each([
  [jsonl({ text: 'Lund', label: [[0, 9, 'LOC']] }), /:1: 0 to 9 is not a stretch of the text/],
  [
    jsonl({ text: 'in Lund', entities: [{ start: 0, end: 4, text: 'Lund', label: 'LOC' }] }),
    /covers "in L", and the span says "Lund"/,
  ],
  [jsonl({ tokens: ['Lund'], entities: [{ start: 0, end: 1, type: 'LOC' }] }), /:1: "entities" is not a list of tags/],
  [jsonl({ tokens: ['a'], tags: ['O'] }, { tokens: ['b'] }), /:2: this sentence has no "tags"/],
  ['[\n{"text": "a", "label": []},\n{"text": "b"', /:3: not valid JSON \(the file is cut off\)/],
  ['doc 0 0 Lund NNP (GPE)\ndoc 0 1 won VBD *\n', /entities in brackets, as in "\(GPE\)"/],
  [jsonl({ text: 'Lund won', tokens: ['Lund', 'won'], entities: [[0, 1, 'X']] }), /:1: the spans seem to count tokens/],
  ['a O\nb B-X\nc B-X oops\n', /:3: "c B-X oops" has 3 columns/],
  [gzipSync('a O\n'.repeat(1000)).subarray(0, 30), /the file is cut off or damaged/],
  [jsonl({ text: 'a'.repeat(10 * 2 ** 20 + 1), label: [] }), /:1: the document is longer than the limit of 10 MiB/],
])('refuses %#', (content, message) => expect(read(content)).rejects.toThrow(message));

describe('offsets after an emoji', () => {
  // Both readings are whole words, so only the tool's unit can tell.
  const text = '😀😀 a b c';
  const span = { start: 5, end: 6, label: 'X' };
  test.each([
    ['doccano', { text, label: [[5, 6, 'X']] }, {}, 'a'],
    ['spans', { text, entities: [span] }, {}, 'a'],
    ['spans in code points', { text, entities: [span] }, { offsets: 'codepoints' }, 'b'],
    ['Prodigy', { text, spans: [span] }, {}, 'b'],
    ['spaCy', { text, ents: [span] }, {}, 'b'],
    ['Label Studio', { data: { text }, annotations: [{ result: [{ value: { ...span, labels: ['X'] } }] }] }, {}, 'b'],
  ])('%s', async (_, record, flags, word) =>
    expect((await read(jsonl(record), flags)).sentences[0]).toContain(`[${word}](X)`),
  );

  test('a file that a script wrote in the other unit is read in that, and says so', async () =>
    expect(await read(jsonl({ text: '😀 in Lund', label: [[5, 9, 'LOC']] }))).toMatchObject({
      sentences: ['😀 in [Lund](LOC)'],
      warnings: [expect.stringMatching(/1 documents count in code points/)],
    }));
});

test('a document has sentences, and none ends inside a span', async () => {
  const text = 'We heard Panic! At The Disco. Dr. Quist came\nlate.\n\nLund';
  const { sentences, documents } = await read(jsonl({ id: 'a', text, year: 2020, label: [[9, 28, 'GRP']] }));
  expect(sentences).toEqual(['We heard [Panic ! At The Disco](GRP) .', 'Dr . Quist came late .', 'Lund']);
  expect(documents).toMatchObject([{ id: 'a', text, metadata: { year: 2020 } }]);
});

test.each([
  ['marks before', '-DOCSTART- O\n\na O\n\nb O\n\n-DOCSTART- O\n\nc O\n'],
  ['marks after', 'a O\n\nb O\n\n-DOCSTART- O\n\nc O\n\n-DOCSTART- O\n'],
  ['newdoc', '# newdoc\na O\n\nb O\n\n# newdoc id = 2\nc O\n'],
  ['ids', jsonl(...[1, 1, 2].map((id, place) => ({ doc_id: id, tokens: ['abc'[place]], tags: ['O'] })))],
])('documents are found by %s', async (_, content) =>
  expect((await read(content)).documents.map(({ text }) => text)).toEqual(['a\n\nb', 'c']),
);

test('a folder is its files, in any formats, each a document', async () => {
  const folder = folderWith({
    'a.conll': 'a _ B-X\n\nb _ O\n',
    'more/b.jsonl.gz': gzipSync(LAYOUTS.doccano),
    'README.md': 'Our corpus, with\nnotes',
    '.DS_Store': '\0',
  });
  execFileSync('ln', ['-s', folder, join(folder, 'more/loop')]);
  expect(await readPath(folder)).toMatchObject({
    sentences: ['[a](X)', 'b', ...EXPECTED],
    documents: [{ id: 'a.conll' }, { id: 1 }],
  });
});

async function converted(file, format, unit) {
  let text = '';
  for await (const part of formatDocuments(streamDocuments(file), format, unit)) text += part;
  return text;
}

const anyDocument = fc
  .array(fc.constantFrom('Lund', 'a', ' ', ' ', '. ', '\n', '\n\n', '😀', '北京', '"', '\\', '<b>', 'é', '\u200b'), {
    maxLength: 12,
  })
  .chain((pieces) => {
    const edges = ['x', ...pieces].map((_, count) => ['x', ...pieces].slice(0, count + 1).join('').length);
    const span = fc.tuple(
      fc.constantFrom(0, ...edges),
      fc.constantFrom(...edges),
      fc.constantFrom('PER', 'First Name'),
    );
    return fc.record({
      id: fc.oneof(fc.nat(), fc.constant('a b')),
      source: fc.constant({ page: 3 }),
      text: fc.constant(`x${pieces.join('')}`),
      entities: fc.array(span, { maxLength: 3 }).map((all) =>
        all
          .filter(([start, end]) => start < end)
          .map(([start, end, label]) => ({ start, end, label }))
          .sort((a, b) => a.start - b.start || b.end - a.end),
      ),
    });
  });

// An emoji before a span that begins or ends oddly makes its unit a matter of doubt, which the tests above cover.
const isPlainlyPlaced = ({ text, entities }) =>
  !text.includes('😀') ||
  entities.every(
    ({ start, end }) =>
      !/^\s|\s$/.test(text.slice(start, end)) &&
      [start, end].every((edge) => !/^\p{L}{2}$/u.test(text.slice(edge - 1, edge + 1))),
  );

test.each(['spans', 'doccano', 'prodigy', 'label-studio'])('documents come back from %s as they were', (format) =>
  fc.assert(
    fc.asyncProperty(
      fc.array(anyDocument.filter(isPlainlyPlaced), { minLength: 1, maxLength: 3 }),
      async (documents) => {
        const there = await converted(fileWith(jsonl(...documents)), format);
        const back = await converted(fileWith(there), 'spans');
        expect(
          back
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line)),
        ).toEqual(documents);
      },
    ),
  ),
);

test.each(['conll', 'jsonl'])('the sentences and tags of spans come back from %s', (format) =>
  fc.assert(
    fc.asyncProperty(fc.array(anyDocument, { minLength: 1, maxLength: 3 }), async (documents) => {
      const file = fileWith(jsonl(...documents));
      const shape = async (path) => (await readPath(path)).documents.map(({ sentences }) => sentences.map(marked));
      expect(await shape(fileWith(await converted(file, format)))).toEqual(await shape(file));
    }),
  ),
);

test('an id of 64 bits keeps its digits', async () =>
  expect(await converted(fileWith('{"id":1234567890123456789,"text":"a","label":[]}'), 'spans')).toBe(
    '{"id":1234567890123456789,"text":"a","entities":[]}\n',
  ));

test('a damaged file is refused, or read with every span inside its text', () => {
  const junk = fc.constantFrom(
    '',
    ...'\t\n "#,:[]{}|_-\\019O😀',
    'B-',
    '\n\n',
    'null',
    '-1',
    '1e9',
    '[]',
    '{}',
    '-DOCSTART-',
  );
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(6), junk), { minLength: 1, maxLength: 4 });
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.values(LAYOUTS)), damage, async (clean, edits) => {
      const content = edits.reduce((text, [at, length, added]) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + added + text.slice(start + length);
      }, clean);
      const { documents = [] } = await read(content).catch((error) =>
        error instanceof InputError ? {} : Promise.reject(error),
      );
      for (const { text, spans = [], sentences } of documents) {
        expect(spans.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length))).toEqual([]);
        for (const { tokens, tags = tokens } of sentences) {
          expect(tags.length).toBe(tokens.length);
          expect(tokens.filter((token) => !/^[^\t\n]+$/.test(token))).toEqual([]);
        }
      }
    }),
    { numRuns: Number(process.env.WIKIGAIN_FUZZ_RUNS ?? 2000) },
  );
});

// Counted here by the rows alone, with none of the readers' code.
testOnRealData.each([
  ['universal-ner/en_ewt-ud-dev.iob2.gz', 2, /^# newdoc/gm],
  ['wikigold/wikigold.conll.txt', 1, /^-DOCSTART-/gm],
  ['crossner/music-train.txt', 1, undefined],
])('real data: %s has the sentences and mentions that its rows have', async (name, column, mark) => {
  const file = realData(`corpora/${name}`);
  const text = (name.endsWith('.gz') ? gunzipSync : Buffer.from)(readFileSync(file)).toString();
  const sentences = text
    .split(/\n\s*\n/)
    .map((block) => block.split('\n').filter((row) => row && !/^(?:# \S+( id)? =|-DOCSTART-)/.test(row)))
    .filter(({ length }) => length > 0)
    .map((lines) => lines.map((row) => row.split(/[\t ]/)[column]));
  const opens = (tag, place, tags) => tag[0] === 'B' || (tag[0] === 'I' && tags[place - 1]?.slice(2) !== tag.slice(2));
  expect(corpusStats(await readCorpus(file))).toMatchObject({
    documents: mark ? text.match(mark).length : sentences.length,
    sentences: sentences.length,
    mentions: sentences.flatMap((tags) => tags.filter(opens)).length,
  });
});
