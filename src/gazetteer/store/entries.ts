/* The layout of a gazetteer's folder, which its writer and its reader share. */
import type { FragmentSigns } from '../match/fragments.js';
import type { Type } from '../classes/types.js';

export const ENTRIES_FILE = 'gazetteer.sqlite';
export const PACKED_FILE = 'gazetteer.trie';
/** Format 1 has no `conditions`. */
export const FORMAT = 2;
export const SCHEMA = `CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  label TEXT NOT NULL,
  name TEXT NOT NULL,
  items TEXT NOT NULL,
  typical INTEGER NOT NULL,
  borrowed INTEGER NOT NULL,
  singleUse INTEGER NOT NULL,
  sense TEXT,
  conditions INTEGER NOT NULL
);
CREATE TABLE ancestors (type TEXT PRIMARY KEY, levels TEXT NOT NULL) WITHOUT ROWID`;

export interface MatchOptions {
  /** Whether inflected forms of the names match. */
  inflection: boolean;
  /** When a match is taken for a part of a longer name, and left out. */
  fragmentSigns?: FragmentSigns | undefined;
}

export interface GazetteerMetadata extends MatchOptions {
  lang: string;
  normalForm: number;
  /** The training corpus's abbreviations, which do not end a sentence. */
  abbreviations?: string[];
  /** Entries are numbered label by label, the typical ones first. */
  labels: { label: string; first: number; entries: number; typical: number }[];
}

/** The item that a name most likely stands for under a label. */
export interface Sense {
  item: number;
  /** What kind of thing it is: its classes, and a person's occupations. */
  types: Type[];
}

export const formatSense = ({ item, types }: Sense): string => [item, ...types].join(' ');

export function parseSense(stored: string): Sense {
  const [item, ...types] = stored.split(' ');
  return { item: Number(item), types };
}

/**
 * Conditions on the text for a name that is also an ordinary word or phrase: US needs a capital, and Togo must not
 * match "to go". A name from an uncased corpus may lack its capital in uncased text.
 */
export const CONDITIONS = ['capital', 'capital in cased text', 'one word'] as const;
export type Condition = (typeof CONDITIONS)[number];

/** A bit for each. */
export const packConditions = (conditions: readonly Condition[] = []): number =>
  conditions.reduce((bits, condition) => bits | (1 << CONDITIONS.indexOf(condition)), 0);

export const unpackConditions = (bits: number): Condition[] => CONDITIONS.filter((_, index) => bits & (1 << index));

/** A name under a label. */
export interface Entry {
  key: string;
  label: string;
  name: string;
  /** The numbers of its Wikidata items, the likeliest first. */
  items: number[];
  /** Whether it is sure enough, and plain enough, to be written into new sentences. */
  typical: boolean;
  /** A borrowed name is another language's. An added one is the user's. */
  how: 'name' | 'borrowed' | 'added';
  /** Whether it rests on one training mention alone. */
  singleUse: boolean;
  /** Absent if there are none. */
  conditions?: Condition[] | undefined;
  /** Absent from names that came from the user or the corpus. */
  sense?: Sense | undefined;
}

/** The `items` column has numbers parted by commas, with repeats. */
export function parseItems(items: string): number[] {
  if (!items.includes(',')) return items ? [Number(items)] : [];
  return [...new Set(items.split(',').map(Number))];
}
