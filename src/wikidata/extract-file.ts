import { join } from 'node:path';
import { openDatabase, type Sqlite, type Statement } from '../platform/sqlite.js';
import type { Naming } from './naming.js';

export const FORMAT = 1;
const LABEL = 1;
export const BORROWED = 2;
const QUALIFIED = 4;
const DESCRIBED_IN_ENGLISH = 8;

export const extractFile = (folder: string): string => join(folder, 'extract.sqlite');

/** An extract of the first release has no descriptions. */
export type NameRow = [
  key: string,
  item: number,
  text: string,
  flags: number,
  sitelinks: number,
  types: string,
  description?: string,
  localDescription?: string,
];

export interface ExtractSummary {
  /** Of the content, so that a new dump with the same items rebuilds nothing. */
  digest: string;
  /** The version of its keys. One that does not say has the first. */
  normalForm?: number;
  /** False if it came from an index that has none. */
  hasDescriptions?: boolean;
  items: number;
  /** Those in the language, and those borrowed from English. */
  names: number;
  borrowed: number;
  /** A sample of the language's own labels, counted by script. */
  scripts: Record<string, number>;
}

/** An item's label in a script other than Latin, and its English label. */
export type LabelPair = [label: string, english: string];

export function rowOf(naming: Naming): Required<NameRow> {
  const { key, item, text, sitelinks, types, description, localDescription } = naming;
  const flags =
    (naming.isLabel ? LABEL : 0) |
    (naming.isBorrowed ? BORROWED : 0) |
    (naming.wasQualified ? QUALIFIED : 0) |
    (naming.isDescribedInEnglish ? DESCRIBED_IN_ENGLISH : 0);
  return [key, item, text, flags, sitelinks, types, description, localDescription];
}

function namingOf([
  key,
  item,
  text,
  flags,
  sitelinks,
  types,
  description = '',
  localDescription = '',
]: NameRow): Naming {
  return {
    key,
    item,
    text,
    isLabel: (flags & LABEL) > 0,
    isBorrowed: (flags & BORROWED) > 0,
    wasQualified: (flags & QUALIFIED) > 0,
    sitelinks,
    types,
    description,
    isDescribedInEnglish: (flags & DESCRIBED_IN_ENGLISH) > 0,
    localDescription,
  };
}

export class Extract {
  private readonly database: Sqlite;
  private readonly selectKeyFrom: Statement<[string], string>;
  private readonly selectNamings: Statement<[string], NameRow>;
  private readonly selectClass: Statement<[number], { name: string | null; parents: string }>;

  constructor(folder: string) {
    this.database = openDatabase(extractFile(folder), 'the extract', FORMAT);
    this.selectKeyFrom = this.database
      .prepare<[string], string>('SELECT key FROM names WHERE key >= ? ORDER BY key LIMIT 1')
      .pluck();
    this.selectNamings = this.database
      .prepare<[string], NameRow>('SELECT * FROM names WHERE key = ? ORDER BY item')
      .raw();
    this.selectClass = this.database.prepare('SELECT name, parents FROM classes WHERE id = ?');
  }

  readonly keyFrom = (prefix: string): string | undefined => this.selectKeyFrom.get(prefix);

  namingsOf(key: string): Naming[] {
    return this.selectNamings.all(key).map(namingOf);
  }

  /** Each name's namings, in order of key. */
  *names(): Generator<Naming[]> {
    let group: Naming[] = [];
    for (const row of this.database.prepare<[], NameRow>('SELECT * FROM names ORDER BY key, item').raw().iterate()) {
      if (group.length > 0 && group[0]!.key !== row[0]) {
        yield group;
        group = [];
      }
      group.push(namingOf(row));
    }
    if (group.length > 0) yield group;
  }

  /** A label of about one item in `every`, drawn by a hash of the id. It reads the whole file, so ask once. */
  sample(every: number): Naming[] {
    const isDrawn = `item % 1000003 * 7919 % 1000003 % ? = 0`;
    return this.database
      .prepare<[number], NameRow>(`SELECT * FROM names WHERE flags & ${LABEL} AND ${isDrawn} GROUP BY item`)
      .raw()
      .all(every)
      .map(namingOf);
  }

  /** Each of these items' own labels in the language. It reads the whole file, so ask once. */
  labelsOf(items: readonly number[]): [item: number, text: string][] {
    const wanted = 'item IN (SELECT value FROM json_each(?))';
    return this.database
      .prepare<[string], [number, string]>(
        `SELECT item, text FROM names WHERE flags & ${LABEL | BORROWED} = ${LABEL} AND ${wanted} ORDER BY key, item`,
      )
      .raw()
      .all(JSON.stringify(items));
  }

  labelPairs(): LabelPair[] {
    return this.database.prepare<[], LabelPair>('SELECT own, english FROM pairs').raw().all();
  }

  readonly parentsOf = (id: number): number[] => JSON.parse(this.selectClass.get(id)?.parents ?? '[]') as number[];

  className(id: number): string | undefined {
    return this.selectClass.get(id)?.name ?? undefined;
  }

  close(): void {
    this.database.close();
  }
}
