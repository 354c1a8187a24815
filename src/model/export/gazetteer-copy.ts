import { existsSync } from 'node:fs';
import { chmod, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { type Edits, readAppliedEdits, writeAppliedEdits } from '../../gazetteer/edits/edits.js';
import { ITEMS_FILE } from '../../gazetteer/items/layout.js';
import { SOUND_FILE } from '../../gazetteer/match/sound/candidates.js';
import { ENTRIES_FILE, packConditions, PACKED_FILE } from '../../gazetteer/store/entries.js';
import { type Gazetteer, loadGazetteer } from '../../gazetteer/store/gazetteer.js';
import { copy } from '../../platform/files.js';
import type { GazetteerChoice } from '../inference/gazetteer-choice.js';
import { type GazetteerOrigin, readOrigin, writeOrigin } from './gazetteer-origin.js';

/** Matching and linking need no others, and the mapping and the fitted parameters list the training corpus's words. */
const BUNDLED_FILES = [ENTRIES_FILE, PACKED_FILE, SOUND_FILE, ITEMS_FILE];

export interface BundledGazetteer extends GazetteerOrigin {
  lang: string;
  labels: string[];
  entries: number;
  added: number;
  blocked: number;
}

/** The view `names` has the entries with the edits applied, for programs that read the database themselves. */
function addNamesView(file: string, gazetteer: Gazetteer, { add, block }: Edits): void {
  const database = new Database(file);
  try {
    const conditions = database.pragma('user_version', { simple: true }) === 1 ? '0' : 'conditions';
    // A bundle's gazetteer has these already.
    database.exec(`
      BEGIN;
      DROP VIEW IF EXISTS names;
      DROP TABLE IF EXISTS edited_keys;
      DROP TABLE IF EXISTS edited_entries;
      CREATE TABLE edited_keys (key TEXT PRIMARY KEY) WITHOUT ROWID;
      CREATE TABLE edited_entries (
        key TEXT, label TEXT, name TEXT, items TEXT, conditions INTEGER, PRIMARY KEY (key, label)
      ) WITHOUT ROWID;
      CREATE VIEW names AS
        SELECT key, label, name, items, ${conditions} AS conditions FROM entries WHERE key NOT IN edited_keys
        UNION ALL SELECT * FROM edited_entries`);
    const insertKey = database.prepare('INSERT INTO edited_keys VALUES (?)');
    const insertEntry = database.prepare('INSERT INTO edited_entries VALUES (?, ?, ?, ?, ?)');
    for (const key of new Set([...add, ...block].map(({ name }) => gazetteer.keyOf(name)))) {
      insertKey.run(key);
      for (const { label, name, items, conditions } of gazetteer.entriesOf(key))
        insertEntry.run(key, label, name, items.join(), packConditions(conditions));
    }
    database.exec('COMMIT');
  } finally {
    database.close();
  }
}

/** Copies what matching and linking need into `folder`, with the choice's edits. A damaged gazetteer is refused. */
export async function copyGazetteer({ path, ...choice }: GazetteerChoice, folder: string): Promise<BundledGazetteer> {
  const edits = choice.edits ?? readAppliedEdits(path);
  const gazetteer = loadGazetteer(path, { edits });
  try {
    await mkdir(folder);
    for (const name of BUNDLED_FILES.filter((name) => existsSync(join(path, name))))
      await copy(join(path, name), join(folder, name));
    // A copy of a read-only file is read-only.
    await chmod(join(folder, ENTRIES_FILE), 0o644);
    addNamesView(join(folder, ENTRIES_FILE), gazetteer, edits);
    await writeAppliedEdits(folder, edits);
    const origin = readOrigin(path);
    await writeOrigin(folder, origin);
    const { lang, labels, entries } = gazetteer;
    return { ...origin, lang, labels, entries, added: edits.add.length, blocked: edits.block.length };
  } finally {
    gazetteer.close();
  }
}
