import { join } from 'node:path';
import { type Artifact, findArtifact } from '../platform/artifacts.js';
import { sum } from '../platform/collections.js';
import { checkFormat, InputError } from '../platform/errors.js';
import { readCurrent } from '../platform/home.js';
import type { Random } from '../platform/random.js';
import {
  createDatabase,
  openDatabase,
  readAbout,
  type Sqlite,
  type Statement,
  writeAbout,
} from '../platform/sqlite.js';
import { NORMAL_FORM_VERSION } from '../text/normal-form.js';
import { qid } from '../wikidata/item.js';
import { findPhrases, type Matcher } from './matcher.js';

const FILE = 'gazetteer.sqlite';
const FORMAT = 1;
const SCHEMA = `CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  label TEXT NOT NULL,
  name TEXT NOT NULL,
  items TEXT NOT NULL,
  typical INTEGER NOT NULL
)`;

/** One name of one item under one label. */
export interface Listing {
  key: string;
  label: string;
  name: string;
  item?: number;
  /** Whether it is sure enough, and plain enough, to be written into new sentences. */
  typical: boolean;
}

export interface GazetteerSummary {
  lang: string;
  /** Distinct pairs of a name and a label. */
  entries: number;
  labels: Record<string, number>;
  /** The names that each de-noising rule dropped. */
  dropped: Record<string, number>;
}

interface About {
  normalForm: number;
  /** Entries are numbered label by label, the typical ones first. */
  labels: { label: string; first: number; entries: number; typical: number }[];
}

/** Merges listings on disk, so that they need not fit in memory. */
export class GazetteerWriter {
  private readonly database: Sqlite;
  private readonly insert: Statement<unknown[], unknown>;

  constructor(folder: string) {
    this.database = createDatabase(join(folder, FILE), FORMAT, SCHEMA);
    this.database.exec('BEGIN; CREATE TEMP TABLE listings (key, label, name, item INTEGER, typical INTEGER)');
    this.insert = this.database.prepare('INSERT INTO listings VALUES (?, ?, ?, ?, ?)');
  }

  add({ key, label, name, item, typical }: Listing): void {
    this.insert.run(key, label, name, item ?? null, Number(typical));
  }

  finish(): Pick<GazetteerSummary, 'entries' | 'labels'> {
    // With one max() in a query, SQLite takes the bare column `name` from the row that has the maximum.
    this.database.exec(`
      INSERT INTO entries (key, label, name, items, typical)
      SELECT key, label, name, json_group_array(item) FILTER (WHERE item NOTNULL), max(typical) AS best
      FROM listings GROUP BY label, key ORDER BY label, best DESC, key;
      CREATE UNIQUE INDEX entries_by_key ON entries (key, label)`);
    const labels = this.database
      .prepare<[], About['labels'][number]>(
        'SELECT label, min(id) AS first, count(*) AS entries, sum(typical) AS typical FROM entries GROUP BY label',
      )
      .all();
    writeAbout(this.database, { normalForm: NORMAL_FORM_VERSION, labels } satisfies About);
    this.database.exec('COMMIT');
    return {
      entries: sum(labels.map(({ entries }) => entries)),
      labels: Object.fromEntries(labels.map(({ label, entries }) => [label, entries])),
    };
  }

  close(): void {
    this.database.close();
  }
}

export function currentGazetteer(home: string, lang: string): Artifact<GazetteerSummary> | undefined {
  const version = readCurrent(home, lang).gazetteer;
  return version === undefined ? undefined : findArtifact(home, 'gazetteer', version);
}

export function requireGazetteer(home: string, lang: string): Artifact<GazetteerSummary> {
  const gazetteer = currentGazetteer(home, lang);
  if (gazetteer) return gazetteer;
  const fix = `make one with "wikigain build --lang ${lang} --until gazetteer" or "wikigain gazetteer import", or give --home`;
  throw new InputError({ file: home, cause: `this home folder has no gazetteer for ${lang}`, fix });
}

const idsOf = (items: string): string[] => (JSON.parse(items) as number[]).sort((a, b) => a - b).map(qid);

/** Reads from disk as it goes, so it opens at once at any size. */
export class Gazetteer {
  private readonly database: Sqlite;
  private readonly about: About;
  private readonly selectKeyFrom: Statement<[string], string>;
  private readonly selectByKey: Statement<[string], { label: string; items: string }>;
  private readonly selectById: Statement<[number], { name: string; key: string }>;

  constructor(folder: string) {
    const file = join(folder, FILE);
    this.database = openDatabase(file, 'the gazetteer', FORMAT);
    this.about = readAbout<About>(this.database)!;
    checkFormat(file, "the names' normal form", this.about.normalForm, NORMAL_FORM_VERSION);
    this.selectKeyFrom = this.database
      .prepare<[string], string>('SELECT key FROM entries WHERE key >= ? ORDER BY key LIMIT 1')
      .pluck();
    this.selectByKey = this.database.prepare('SELECT label, items FROM entries WHERE key = ? ORDER BY label');
    this.selectById = this.database.prepare('SELECT name, key FROM entries WHERE id = ?');
  }

  get labels(): string[] {
    return this.about.labels.map(({ label }) => label);
  }

  get entries(): number {
    return sum(this.about.labels.map(({ entries }) => entries));
  }

  readonly match: Matcher = (tokens) =>
    findPhrases(tokens, (prefix) => this.selectKeyFrom.get(prefix)).flatMap(({ start, end, key }) =>
      this.selectByKey.all(key).map(({ label, items }) => ({ start, end, label, ids: idsOf(items) })),
    );

  has(key: string, label: string): boolean {
    return this.selectByKey.all(key).some((entry) => entry.label === label);
  }

  canDraw(label: string): boolean {
    return this.about.labels.some((own) => own.label === label && own.typical > 0);
  }

  /** A typical name of the label, each as likely as any other. */
  draw(label: string, random: Random): { name: string; key: string } {
    const { first, typical } = this.about.labels.find((own) => own.label === label)!;
    return this.selectById.get(first + Math.floor(random() * typical))!;
  }

  close(): void {
    this.database.close();
  }
}

export async function withGazetteer<T>(folder: string, use: (gazetteer: Gazetteer) => T | Promise<T>): Promise<T> {
  const gazetteer = new Gazetteer(folder);
  try {
    return await use(gazetteer);
  } finally {
    gazetteer.close();
  }
}
