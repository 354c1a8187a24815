import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, openDatabase, readAbout, type Sqlite } from '../platform/sqlite.js';
import type { Item } from './item.js';

const FORMAT = 1;
const SCHEMA = `CREATE TABLE IF NOT EXISTS items (
  id INTEGER PRIMARY KEY,
  names TEXT NOT NULL,
  instance_of TEXT NOT NULL,
  subclass_of TEXT NOT NULL,
  traits TEXT NOT NULL,
  sitelinks INTEGER NOT NULL
)`;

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

export function itemWriter(index: Sqlite): (item: Item) => void {
  const insert = index.prepare('REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)');
  return ({ id, names, instanceOf, subclassOf, traits, sitelinks }) =>
    void insert.run(id, ...[names, instanceOf, subclassOf, traits].map((value) => JSON.stringify(value)), sitelinks);
}

/** In order of id. */
export function* allItems(index: Sqlite): Generator<Item> {
  const rows = index
    .prepare<[], [number, string, string, string, string, number]>('SELECT * FROM items ORDER BY id')
    .raw();
  for (const [id, names, instanceOf, subclassOf, traits, sitelinks] of rows.iterate()) {
    yield {
      id,
      names: JSON.parse(names) as Item['names'],
      instanceOf: JSON.parse(instanceOf) as number[],
      subclassOf: JSON.parse(subclassOf) as number[],
      traits: JSON.parse(traits) as Item['traits'],
      sitelinks,
    };
  }
}
