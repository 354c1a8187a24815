import { hash } from 'node:crypto';
import type { Artifact } from '../platform/artifacts.js';
import { Failure } from '../platform/errors.js';
import { copy, hashValue } from '../platform/files.js';
import type { OnProgress } from '../platform/progress.js';
import { createDatabase, readAbout, type Sqlite, writeAbout } from '../platform/sqlite.js';
import { NORMAL_FORM_VERSION, normalForm } from '../text/normal-form.js';
import { BatchInsert } from './batch-insert.js';
import { BORROWED, extractFile, type ExtractSummary, FORMAT, type NameRow, rowOf } from './extract-file.js';
import { englishLabelOf, type Item } from './item.js';
import { LabelSample, SAMPLE_SCHEMA, SAMPLE_SIZES, type SampleState } from './label-sample.js';
import { namerFor } from './naming.js';

/** The version in the recipe of an extract that `patchExtract` can start from. */
export const EXTRACT_VERSION = 4;

const SCHEMA = `
  CREATE TABLE names (
    key TEXT, item INTEGER, text TEXT, flags INTEGER, sitelinks INTEGER, types TEXT, description TEXT,
    localDescription TEXT,
    PRIMARY KEY (key, item)
  ) WITHOUT ROWID;
  CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT, parents TEXT NOT NULL);
  ${SAMPLE_SCHEMA}`;
const PROGRESS_INTERVAL = 10_000;
/** A lone surrogate comes back from SQLite as replacement characters, and a row must hash the same both ways. */
const ILL_FORMED = /[\ud800-\udfff\ufffd]/gu;

type ClassRow = [id: number, name: string | null, parents: string];

/** What a patch goes on from. It is stored in the extract. */
interface ExtractState {
  lang: string;
  normalForm: number;
  /** The XOR of 64 bits of each row's hash, in two halves. */
  checksum: [high: number, low: number];
  counts: Pick<ExtractSummary, 'items' | 'names' | 'borrowed'>;
  sample: SampleState;
}

export interface ChangedItems {
  /** Of every item that is new, changed or gone, in any order. They are read to their end before `items` is begun. */
  ids: Iterable<number>;
  /** Those of them that exist now, in order of id. */
  items: Iterable<Item>;
}

/** Puts a row into the checksum, or takes it out again. */
function toggleRow({ checksum }: ExtractState, row: NameRow | ClassRow): void {
  const hex = hash('sha256', row.join('\0').replace(ILL_FORMED, ''));
  checksum[0] ^= parseInt(hex.slice(0, 8), 16);
  checksum[1] ^= parseInt(hex.slice(8, 16), 16);
}

function countName(state: ExtractState, row: NameRow, change: 1 | -1): void {
  toggleRow(state, row);
  state.counts.names += change;
  if (row[3] & BORROWED) state.counts.borrowed += change;
}

/** Adds the items, and commits. Names are sorted on disk, so that later steps meet all of a name's items together. */
function addItems(
  extract: Sqlite,
  state: ExtractState,
  items: Iterable<Item>,
  total: number,
  onProgress: OnProgress,
): ExtractSummary {
  const { lang, counts } = state;
  extract.exec('CREATE TEMP TABLE unsorted AS SELECT * FROM names LIMIT 0');
  const unsorted = new BatchInsert<Required<NameRow>>(extract, 'unsorted', 8);
  const addClass = extract.prepare('INSERT INTO classes VALUES (?, ?, ?)');
  const namingsOf = namerFor(lang);
  const sample = new LabelSample(extract, lang, state.sample);
  let done = 0;

  for (const item of items) {
    if (done++ % PROGRESS_INTERVAL === 0) onProgress({ task: `collecting the names in ${lang}`, done, total });
    if (item.subclassOf.length > 0) {
      const row: ClassRow = [item.id, englishLabelOf(item), JSON.stringify(item.subclassOf)];
      addClass.run(...row);
      toggleRow(state, row);
    }
    const rows = namingsOf(item).map(rowOf);
    if (rows.length === 0) continue;
    for (const row of rows) {
      unsorted.add(row);
      countName(state, row, 1);
    }
    counts.items++;
    sample.add(item);
  }
  unsorted.flush();
  onProgress({ task: `sorting the names in ${lang}` });
  extract.exec('INSERT INTO names SELECT * FROM unsorted ORDER BY key, item');
  const { scripts, pairs } = sample.finish();
  writeAbout(extract, state);
  extract.exec('COMMIT');
  return { digest: hashValue([state.checksum, scripts, pairs]), normalForm: NORMAL_FORM_VERSION, ...counts, scripts };
}

/** Removes all that these items gave, and returns how many ids there were. */
function removeItems(extract: Sqlite, state: ExtractState, ids: Iterable<number>, onProgress: OnProgress): number {
  const task = `removing the changed names in ${state.lang}`;
  extract.exec('CREATE TEMP TABLE changed (id INTEGER PRIMARY KEY)');
  const addId = extract.prepare('INSERT OR IGNORE INTO changed VALUES (?)');
  let total = 0;
  for (const id of ids) {
    if (total++ % PROGRESS_INTERVAL === 0) onProgress({ task });
    addId.run(id);
  }

  // One pass inside SQLite costs about as much as the copy. An index by item would slow every extract that is written.
  extract.exec('CREATE TEMP TABLE removed AS SELECT * FROM names WHERE item IN changed');
  let done = 0;
  for (const row of extract.prepare<[], NameRow>('SELECT * FROM removed').raw().iterate()) {
    if (done++ % PROGRESS_INTERVAL === 0) onProgress({ task });
    countName(state, row, -1);
  }
  state.counts.items -= extract.prepare<[], number>('SELECT count(DISTINCT item) FROM removed').pluck().get()!;
  for (const row of extract.prepare<[], ClassRow>('SELECT * FROM classes WHERE id IN changed').raw().iterate())
    toggleRow(state, row);
  extract.exec(`
    DELETE FROM names WHERE (key, item) IN (SELECT key, item FROM removed);
    DELETE FROM classes WHERE id IN changed;
    DELETE FROM labels WHERE item IN changed`);
  return total;
}

/** `items` come in order of id. */
export function writeExtract(
  folder: string,
  lang: string,
  items: Iterable<Item>,
  total: number,
  onProgress: OnProgress,
  sizes = SAMPLE_SIZES,
): ExtractSummary {
  const extract = createDatabase(extractFile(folder), FORMAT, SCHEMA);
  try {
    extract.exec('PRAGMA cache_size = -200000; BEGIN');
    const state: ExtractState = {
      lang,
      normalForm: NORMAL_FORM_VERSION,
      checksum: [0, 0],
      counts: { items: 0, names: 0, borrowed: 0 },
      sample: { sizes, end: null },
    };
    return addItems(extract, state, items, total, onProgress);
  } finally {
    extract.close();
  }
}

async function openCopy(from: string, folder: string): Promise<Sqlite> {
  await copy(extractFile(from), extractFile(folder));
  return createDatabase(extractFile(folder), FORMAT, '');
}

/**
 * Copies an extract, with some items replaced. The result equals an extract that is written from the same items,
 * unless patches have used up the sample's reserve. Then its scripts and pairs, and so its digest, come from fewer labels.
 */
export async function patchExtract(
  from: Artifact<ExtractSummary>,
  folder: string,
  lang: string,
  changed: ChangedItems,
  onProgress: OnProgress,
): Promise<ExtractSummary> {
  onProgress({ task: `copying the names in ${lang}` });
  const extract = await openCopy(from.path, folder);
  try {
    const state = readAbout<ExtractState>(extract);
    if (state?.lang !== lang || state.normalForm !== NORMAL_FORM_VERSION) {
      const cause = `this is not an extract in ${lang} that this release can patch`;
      throw new Failure({ file: from.path, cause, fix: 'delete it, and run the same command again' });
    }
    // A copy that fails is thrown away, so a journal would only write each changed page twice.
    extract.unsafeMode().exec('PRAGMA journal_mode = OFF; BEGIN');
    const total = removeItems(extract, state, changed.ids, onProgress);
    return { ...from.summary, ...addItems(extract, state, changed.items, total, onProgress) };
  } finally {
    extract.close();
  }
}

/** Copies an extract, with its keys in today's normal form. */
export async function rekeyExtract(from: string, folder: string): Promise<void> {
  const extract = await openCopy(from, folder);
  try {
    extract.function('normalForm', (text: string) => normalForm(text));
    extract.exec(`UPDATE OR REPLACE names SET key = normalForm(text) WHERE key != normalForm(text);
      DELETE FROM names WHERE key = ''`);
  } finally {
    extract.close();
  }
}
