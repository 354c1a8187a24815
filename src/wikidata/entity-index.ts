import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, openDatabase, readAbout, type Sqlite } from '../platform/sqlite.js';
import type { Item, Names } from './item.js';

const FORMAT = 2;
const SCHEMA = 'CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY, fields TEXT NOT NULL)';
const ROWS_PER_READ = 500;

/** Many items are called the same in several languages. A repeat is stored as the code that has those names. */
type StoredNames = Record<string, Names | string>;
/** The column `fields` holds all but the id, as JSON without the brackets, and without the last two when empty. */
type Row = [
  id: number,
  names: StoredNames,
  instanceOf: number[],
  sitelinks: number,
  subclassOf?: number[],
  traits?: Item['traits'],
];

export interface IndexAbout {
  /** Names what the index was filled from. */
  source: string;
  languages: string[];
  read: number;
  kept: number;
}

export function indexFile(home: string): string {
  return join(home, 'index', 'entities.sqlite');
}

export function createIndex(file: string): Sqlite {
  return createDatabase(file, FORMAT, SCHEMA);
}

export function openIndex(home: string): Sqlite {
  return openDatabase(indexFile(home), 'the entity index', FORMAT);
}

export function describeIndex(home: string): IndexAbout | undefined {
  if (!existsSync(indexFile(home))) return undefined;
  const index = openIndex(home);
  try {
    return readAbout(index);
  } finally {
    index.close();
  }
}

function withoutRepeats(names: Item['names']): StoredNames {
  const stored: StoredNames = {};
  const codes = Object.keys(names);
  for (const code of codes) {
    const own = names[code]!;
    const first = codes.find(
      (other) => names[other]!.length === own.length && names[other]!.every((name, place) => name === own[place]),
    )!;
    stored[code] = first === code ? own : first;
  }
  return stored;
}

function withRepeats(stored: StoredNames): Item['names'] {
  for (const code in stored) {
    const own = stored[code];
    if (typeof own === 'string') stored[code] = [...(stored[own] as Names)];
  }
  return stored as Item['names'];
}

export function itemWriter(index: Sqlite): (item: Item) => void {
  const insert = index.prepare('REPLACE INTO items VALUES (?, ?)');
  return ({ id, names, instanceOf, subclassOf, traits, sitelinks }) => {
    const fields: unknown[] = [withoutRepeats(names), instanceOf, sitelinks];
    if (Object.keys(traits).length > 0) fields.push(subclassOf, traits);
    else if (subclassOf.length > 0) fields.push(subclassOf);
    insert.run(id, JSON.stringify(fields).slice(1, -1));
  };
}

/** In order of id. */
export function* allItems(index: Sqlite): Generator<Item> {
  // Fetching and parsing rows by the hundred is much faster than one by one.
  const select = index
    .prepare<[number], string>(
      `SELECT '[' || id || ',' || fields || ']' FROM items WHERE id > ? ORDER BY id LIMIT ${ROWS_PER_READ}`,
    )
    .pluck();
  for (let last = -1, rows = select.all(last); rows.length > 0; rows = select.all(last)) {
    for (const row of JSON.parse(`[${rows.join()}]`) as Row[]) {
      const [id, names, instanceOf, sitelinks, subclassOf = [], traits = {}] = row;
      yield { id, names: withRepeats(names), instanceOf, subclassOf, traits, sitelinks };
      last = id;
    }
  }
}
