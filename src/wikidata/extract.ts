import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import type { OnProgress } from '../platform/progress.js';
import { createDatabase, openDatabase, readAbout, type Sqlite, type Statement } from '../platform/sqlite.js';
import { nameCodes } from '../text/languages.js';
import { plainName } from '../text/names.js';
import { NORMAL_FORM_VERSION, normalForm } from '../text/normal-form.js';
import { allItems, describeIndex, type IndexAbout, indexFile, openIndex } from './entity-index.js';
import type { Item } from './item.js';

const FILE = 'extract.sqlite';
const FORMAT = 1;
const SCHEMA = `
  CREATE TABLE items (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE names (key TEXT NOT NULL, item INTEGER NOT NULL);
  CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT, parents TEXT NOT NULL)`;

export interface ExtractSummary {
  /** Of the content, so that a new dump with the same items rebuilds nothing. */
  digest: string;
  items: number;
  names: number;
}

export interface Name {
  text: string;
  key: string;
  /** As against an alias. */
  isLabel: boolean;
}

/** An item with its names in one language. */
export interface NamedItem extends Omit<Item, 'names'> {
  names: Name[];
}

function namesIn({ names }: Item, codes: readonly string[]): Name[] {
  const all = codes.flatMap((code) =>
    (names[code] ?? []).flatMap((written, place) => {
      const text = plainName(written ?? '');
      return { text, key: normalForm(text), isLabel: place === 0 };
    }),
  );
  const byKey = new Map<string, Name>();
  for (const name of all.sort((a, b) => Number(b.isLabel) - Number(a.isLabel))) {
    if (name.key && !byKey.has(name.key)) byKey.set(name.key, name);
  }
  return [...byKey.values()];
}

function writeExtract(index: Sqlite, file: string, lang: string, onProgress: OnProgress): ExtractSummary {
  const extract = createDatabase(file, FORMAT, SCHEMA);
  const addItem = extract.prepare('INSERT INTO items VALUES (?, ?)');
  const addName = extract.prepare('INSERT INTO names VALUES (?, ?)');
  const addClass = extract.prepare('INSERT INTO classes VALUES (?, ?, ?)');
  const [codes, total, digest] = [nameCodes(lang), readAbout<IndexAbout>(index)!.kept, createHash('sha256')];
  let [done, items, names] = [0, 0, 0];

  extract.exec('BEGIN');
  for (const item of allItems(index)) {
    if (done++ % 10_000 === 0) onProgress({ task: `collecting the names in ${lang}`, done, total });
    if (item.subclassOf.length > 0) {
      const row = [item.id, item.names.en?.[0] ?? item.names.mul?.[0] ?? null, JSON.stringify(item.subclassOf)];
      addClass.run(...row);
      digest.update(JSON.stringify(row));
    }
    const named: NamedItem = { ...item, names: namesIn(item, codes) };
    if (named.names.length === 0) continue;
    const json = JSON.stringify(named);
    addItem.run(item.id, json);
    digest.update(json);
    for (const { key } of named.names) addName.run(key, item.id);
    items++;
    names += named.names.length;
  }
  extract.exec('CREATE INDEX names_by_key ON names (key, item); COMMIT');
  extract.close();
  return { digest: digest.digest('hex').slice(0, 16), items, names };
}

/** Refuses an index that is missing, or was filled without this language. */
export function requireIndexed(home: string, lang: string): void {
  const about = describeIndex(home);
  if (about?.languages.includes(lang)) return;
  const cause = about
    ? `the entity index has no names in ${lang}, only in ${about.languages.join(', ')}`
    : 'there is no entity index yet';
  const fix = `give build a Wikidata JSON dump with --dump, or run: wikigain wikidata import DUMP --langs ${[...(about?.languages ?? []), lang].join(',')}`;
  throw new InputError({ file: indexFile(home), cause, fix });
}

/** Publishes one language's names and the class graph, which is all that later steps read of an index. */
export function extractFrom(context: StepContext, index: Sqlite, lang: string): Promise<Artifact<ExtractSummary>> {
  const inputs = { source: readAbout<IndexAbout>(index)!.source, lang, normalForm: NORMAL_FORM_VERSION };
  return produce(context, { kind: 'extract', version: 1, inputs }, (folder) =>
    writeExtract(index, join(folder, FILE), lang, context.onProgress),
  );
}

export async function extractLanguage(context: StepContext, lang: string): Promise<Artifact<ExtractSummary>> {
  requireIndexed(context.home, lang);
  const index = openIndex(context.home);
  try {
    return await extractFrom(context, index, lang);
  } finally {
    index.close();
  }
}

export class Extract {
  private readonly database: Sqlite;
  private readonly selectKeyFrom: Statement<[string], string>;
  private readonly selectItems: Statement<[string], string>;
  private readonly selectClass: Statement<[number], { name: string | null; parents: string }>;

  constructor(folder: string) {
    this.database = openDatabase(join(folder, FILE), 'the extract', FORMAT);
    this.selectKeyFrom = this.database
      .prepare<[string], string>('SELECT key FROM names WHERE key >= ? ORDER BY key LIMIT 1')
      .pluck();
    this.selectItems = this.database
      .prepare<[string], string>('SELECT json FROM names JOIN items ON id = item WHERE key = ? ORDER BY item')
      .pluck();
    this.selectClass = this.database.prepare('SELECT name, parents FROM classes WHERE id = ?');
  }

  readonly keyFrom = (prefix: string): string | undefined => this.selectKeyFrom.get(prefix);

  itemsNamed(key: string): NamedItem[] {
    return this.selectItems.all(key).map((json) => JSON.parse(json) as NamedItem);
  }

  *items(): Generator<NamedItem> {
    for (const json of this.database.prepare<[], string>('SELECT json FROM items ORDER BY id').pluck().iterate()) {
      yield JSON.parse(json) as NamedItem;
    }
  }

  readonly parentsOf = (id: number): number[] => JSON.parse(this.selectClass.get(id)?.parents ?? '[]') as number[];

  className(id: number): string | undefined {
    return this.selectClass.get(id)?.name ?? undefined;
  }

  close(): void {
    this.database.close();
  }
}
