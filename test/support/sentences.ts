import fc from 'fast-check';
import { formatConll } from '../../src/corpus/writers.js';
import { tagsOf } from '../../src/corpus/tags.js';

/** "in [new york](LOC)" as a tagged sentence. */
export function sentence(marked, attributes = {}) {
  const [tokens, spans] = [[], []];
  for (const [word, name, label] of marked.matchAll(/\[(.+?)\]\((\S+?)\)|\S+/g)) {
    const start = tokens.length;
    tokens.push(...(name ?? word).split(' '));
    if (label) spans.push({ start, end: tokens.length, label });
  }
  return { tokens, tags: tagsOf(spans, tokens.length), attributes };
}

export const conll = (...marked) => marked.map((text) => formatConll(sentence(text))).join('');

/** Spans in order that do not overlap, though they may touch, with the length of their sentence. */
export const anySpans = fc
  .array(
    fc.tuple(fc.constantFrom(undefined, 'PER', 'creative-work', 'Medication/Vaccine'), fc.integer({ min: 1, max: 3 })),
    {
      minLength: 1,
      maxLength: 6,
    },
  )
  .map((runs) => {
    let length = 0;
    const spans = runs.map(([label, size]) => ({ start: length, end: (length += size), label }));
    return { spans: spans.filter(({ label }) => label), length };
  });
