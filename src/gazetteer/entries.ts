/* The layout of a gazetteer's folder, which its writer and its reader share. */
import type { Type } from './types.js';

export const ENTRIES_FILE = 'gazetteer.sqlite';
export const PACKED_FILE = 'gazetteer.trie';
export const FORMAT = 1;
export const SCHEMA = `CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  label TEXT NOT NULL,
  name TEXT NOT NULL,
  items TEXT NOT NULL,
  typical INTEGER NOT NULL,
  borrowed INTEGER NOT NULL,
  singleUse INTEGER NOT NULL,
  sense TEXT
);
CREATE TABLE ancestors (type TEXT PRIMARY KEY, levels TEXT NOT NULL) WITHOUT ROWID`;

export interface About {
  lang: string;
  normalForm: number;
  /** Whether inflected forms of the names match. */
  inflection: boolean;
  /** The training corpus's, which end no sentence. */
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

/** A name under a label. */
export interface Entry {
  key: string;
  label: string;
  name: string;
  /** The numbers of its Wikidata items. */
  items: number[];
  /** Whether it is sure enough, and plain enough, to be written into new sentences. */
  typical: boolean;
  /** A borrowed name is another language's. An added one is the user's. */
  how: 'name' | 'borrowed' | 'added';
  /** Whether it rests on one training mention alone. */
  singleUse: boolean;
  /** Absent from names that came from the user or the corpus. */
  sense?: Sense | undefined;
}

/** The `items` column has numbers parted by commas, in any order and with repeats. */
export function parseItems(items: string): number[] {
  if (!items.includes(',')) return items ? [Number(items)] : [];
  return [...new Set(items.split(',').map(Number))].sort((a, b) => a - b);
}
