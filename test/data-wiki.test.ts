import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withDataWiki } from '../src/augment/data-wiki.js';
import { writeDataWiki } from '../src/augment/training-set.js';
import { readCorpus } from '../src/corpus/files.js';
import { mentionsOf } from '../src/corpus/sentence.js';
import { SCHEMES, tagsOf } from '../src/corpus/tags.js';
import { importLists } from '../src/gazetteer/lists.js';
import { Gazetteer } from '../src/gazetteer/store.js';
import { range } from '../src/platform/collections.js';
import { fileWith, folderWith, newContext } from './support/files.js';
import { anySpans, sentence } from './support/sentences.js';

const fromLists = async (lists) => new Gazetteer((await importLists(newContext(), 'en', folderWith(lists))).path);
const gazetteer = await fromLists({
  'PER.txt': 'Ada Lovelace\nPlato\nMartin Luther King, Jr',
  'creative-work.txt': 'Dune\nWar and Peace',
});

test('a new sentence keeps the context and labels of its source, and takes its names from the gazetteer', () =>
  fc.assert(
    fc.property(fc.array(anySpans), fc.constantFrom(...SCHEMES), fc.nat(), (shapes, scheme, seed) => {
      const originals = [{ spans: [{ start: 0, end: 1, label: 'PER' }], length: 1 }, ...shapes].map(
        ({ spans, length }) => ({
          tokens: range(length).map((place) => `w${place}`),
          tags: tagsOf(spans, length, scheme),
          attributes: {},
        }),
      );
      const all = withDataWiki(originals, gazetteer, seed);
      expect(all).toHaveLength(2 * originals.length);
      expect(all.slice(0, originals.length)).toEqual(originals);
      expect(withDataWiki(originals, gazetteer, seed)).toEqual(all);

      const context = ({ tokens, tags }) => tokens.filter((_, place) => tags[place] === 'O');
      const expected = ({ key, label }) => (gazetteer.canDraw(label) ? [label, true] : [label, key]);
      const found = ({ key, label }) => [label, gazetteer.has(key, label) || key];
      for (const own of all.slice(originals.length)) {
        const source = originals[own.attributes.source_sentence - 1];
        expect(context(own)).toEqual(context(source));
        expect(mentionsOf(own).map(found)).toEqual(mentionsOf(source).map(expected));
        expect(own.tags).toEqual(tagsOf(mentionsOf(own), own.tokens.length, scheme));
      }
    }),
  ));

test.each([
  ['Washington, D.C.', 'from [rome](LOC) .', 'from [washington , d.c.](LOC) .'],
  ['New York', 'From [Rome](LOC) to [Rome](LOC)', 'From [New York](LOC) to [New York](LOC)'],
  ['北京', '在 [上 海](LOC) 。', '在 [北 京](LOC) 。'],
])('%s is written as the corpus would', async (name, source, written) => {
  const { tokens, tags } = sentence(written);
  expect(withDataWiki([sentence(source)], await fromLists({ 'LOC.txt': name }), 1)[1]).toMatchObject({ tokens, tags });
});

test("the file keeps the corpus's columns, and a label with no names is reported", async () => {
  const [train, out] = [fileWith('bo NNP B-PER\nin IN O\nrome NNP B-LOC\n'), fileWith('')];
  expect(await writeDataWiki(train, out, await fromLists({ 'PER.txt': 'Plato' }), 1)).toMatchObject({
    sentences: 2,
    warnings: [expect.stringMatching(/no sure names for LOC/)],
  });
  expect((await readCorpus(out))[1]).toMatchObject({
    tokens: ['plato', 'in', 'rome'],
    columns: [['_'], ['IN'], ['NNP']],
  });
});
