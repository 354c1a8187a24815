/* The layout of a gazetteer's folder, which its writer and its reader share. */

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
  singleUse INTEGER NOT NULL
)`;

export interface About {
  lang: string;
  normalForm: number;
  /** Whether inflected forms of the names match. */
  inflection: boolean;
  /** Entries are numbered label by label, the typical ones first. */
  labels: { label: string; first: number; entries: number; typical: number }[];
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
}

/** The `items` column has numbers parted by commas, in any order and with repeats. */
export function parseItems(items: string): number[] {
  if (!items.includes(',')) return items ? [Number(items)] : [];
  return [...new Set(items.split(',').map(Number))].sort((a, b) => a - b);
}
