import { tally } from '../platform/collections.js';
import type { Sentence } from './sentence.js';

/** The attribute by which a generated sentence names its original: the original's position in the same file, from 1. */
export const SOURCE_SENTENCE = 'source_sentence';
/** The one by which a query names its template, as source:line. */
export const SOURCE_TEMPLATE = 'source_template';
/** The one that marks a sentence of the user's unlabelled text, which wikigain labelled. */
export const SOURCE_TEXT = 'source_text';
/** The Wikidata item of each mention in order, parted by commas, with - for one that is unknown. */
export const ITEMS = 'items';

export const PACKS = 'wikigain-templates';
const TEXT = 'the unlabelled text';
const NON_COMMERCIAL = 'for non-commercial research only';
/** By the start of a template's source. */
const KNOWN_SOURCES: Record<string, Omit<DataSource, 'sentences'>> = {
  [PACKS]: { name: "wikigain's model-written templates" },
  'ms-marco': { name: 'MS MARCO', terms: NON_COMMERCIAL },
  orcas: { name: 'ORCAS', terms: NON_COMMERCIAL },
  miracl: { name: 'MIRACL', terms: 'Apache-2.0' },
};

export interface DataSource {
  name: string;
  /** How many of the training sentences rest on it. */
  sentences: number;
  /** Where wikigain knows them. */
  terms?: string;
}

export function isGenerated({ attributes }: Sentence): boolean {
  return SOURCE_SENTENCE in attributes || SOURCE_TEMPLATE in attributes || SOURCE_TEXT in attributes;
}

export const isQuery = ({ attributes }: Sentence): boolean => SOURCE_TEMPLATE in attributes;

/** `corpus`, or how the sentence was generated. */
export const kindOf = (sentence: Sentence): string =>
  isGenerated(sentence) ? (sentence.attributes.domain ?? 'generated') : 'corpus';

/** The sentences that were not generated. For a file of generated queries alone, all its sentences. */
export function originalsOf<S extends Sentence>(sentences: readonly S[]): S[] {
  const originals = sentences.filter((sentence) => !isGenerated(sentence));
  return originals.length > 0 ? originals : [...sentences];
}

/**
 * Read from the sentences themselves, so that it holds for a file that a user put together from several.
 * `earlier` are those of a model that is trained further. Only its unlabelled text is not among the sentences again.
 */
export function sourcesOf(sentences: readonly Sentence[], earlier: readonly DataSource[] = []): DataSource[] {
  const counts = new Map<string, number>();
  for (const { attributes } of sentences) {
    const origin = SOURCE_TEXT in attributes ? TEXT : 'the training corpus';
    tally(counts, attributes[SOURCE_TEMPLATE]?.replace(/\/.*|:\d+$/, '') ?? origin);
  }
  for (const { name, sentences: count } of earlier) if (name === TEXT) tally(counts, name, count);
  const sources = [...counts].map(([name, count]): DataSource => ({ name, ...KNOWN_SOURCES[name], sentences: count }));
  const named = sentences.filter(({ attributes }) => attributes[ITEMS]?.includes('Q')).length;
  return named > 0 ? [...sources, { name: 'Wikidata', sentences: named, terms: 'CC0' }] : sources;
}
