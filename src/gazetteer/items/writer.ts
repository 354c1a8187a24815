import { join } from 'node:path';
import { memoized, tally } from '../../platform/collections.js';
import { createDatabase, type Sqlite, type Statement, writeAbout } from '../../platform/sqlite.js';
import { normalForm } from '../../text/normal-form.js';
import { spellingsOf } from '../../text/spellings.js';
import { stemsIn } from '../../text/stems.js';
import { BatchInsert } from '../../wikidata/batch-insert.js';
import type { Naming } from '../../wikidata/naming.js';
import type { ItemKind, Mapping } from '../classes/mapping.js';
import { partsOf } from '../classes/types.js';
import {
  type Form,
  ITEMS_FILE,
  ITEMS_FORMAT,
  ITEMS_SCHEMA,
  type ItemsMetadata,
  MAX_NAMESAKES,
  packForm,
  RAREST_STEM,
  type StoredKind,
} from './layout.js';
import { caseOf, shortFormsOf } from './name-forms.js';

const CLASS_LEVELS = 3;
const MAX_CLASSES = 30;
const MIN_LABEL_CHANCE = 0.01;
const SAMPLED_DESCRIPTIONS = 50_000;

// With min(), SQLite takes the other columns from the row that has it.
const SORT = `
  INSERT INTO items SELECT item, text, description, kind, sitelinks, names FROM (
    SELECT item, min(preference), text, description, kind, sitelinks, count(*) AS names FROM namings GROUP BY item);
  DROP TABLE namings;
  INSERT INTO names SELECT * FROM (
    SELECT key, row_number() OVER (PARTITION BY key ORDER BY priority DESC, item, form) AS rank, item, form FROM forms
  ) WHERE rank <= ${MAX_NAMESAKES}`;

/** Stores every item but noise, and the keys that lead to it. It sorts on disk, so they need not fit in memory. */
export class ItemWriter {
  private readonly database: Sqlite;
  private readonly namings: BatchInsert<[number, number, string, string | null, number, number]>;
  private readonly forms: BatchInsert<[key: string, priority: number, item: number, form: number]>;
  private readonly insertKind: Statement<[string], unknown>;
  private readonly kindIds = new WeakMap<ItemKind, number>();

  constructor(
    folder: string,
    private readonly lang: string,
  ) {
    this.database = createDatabase(join(folder, ITEMS_FILE), ITEMS_FORMAT, ITEMS_SCHEMA);
    this.database.exec(`
      PRAGMA temp_store = FILE;
      BEGIN;
      CREATE TEMP TABLE namings (item INTEGER, preference, text, description, kind INTEGER, sitelinks INTEGER);
      CREATE TEMP TABLE forms (key, priority, item INTEGER, form INTEGER)`);
    this.namings = new BatchInsert(this.database, 'namings', 6);
    this.forms = new BatchInsert(this.database, 'forms', 4);
    this.insertKind = this.database.prepare('INSERT INTO kinds (json) VALUES (?)');
  }

  add(namings: readonly Naming[], mapping: Mapping): void {
    for (const naming of namings) {
      const kind = mapping.kindOfItem(naming);
      if (kind.noise) continue;
      const { key, item, text, isLabel, isBorrowed, sitelinks } = naming;
      const preference = 2 * Number(!isLabel) + Number(isBorrowed);
      const description = naming.localDescription || naming.description || null;
      this.namings.add([item, preference, text, description, this.idOf(kind, mapping), sitelinks]);

      // Ties go to the lower id. A whole name counts for as much as twenty times the sitelinks.
      const addForm = (formKey: string, form: Form, weight: number): void =>
        this.forms.add([formKey, weight * (sitelinks + 5), item, packForm(form, caseOf(text))]);
      addForm(key, isLabel ? 'label' : 'alias', 20);
      for (const spelling of spellingsOf(key, this.lang)) addForm(spelling, 'spelling', 10);
      for (const [form, short] of isLabel ? shortFormsOf(naming, kind.family?.name) : []) {
        const shortKey = normalForm(short);
        if (shortKey.length > 1) addForm(shortKey, form, 1);
      }
    }
  }

  finish(): void {
    this.namings.flush();
    this.forms.flush();
    this.database.exec(SORT);
    writeAbout(this.database, { stems: this.commonStems() } satisfies ItemsMetadata);
    this.database.exec('COMMIT');
  }

  close(): void {
    this.database.close();
  }

  private readonly idOfJson = memoized((json: string) => Number(this.insertKind.run(json).lastInsertRowid));

  private idOf(kind: ItemKind, { config }: Mapping): number {
    if (this.kindIds.has(kind)) return this.kindIds.get(kind)!;
    const { types, chances, override, family, isWellKnown } = kind;
    const levels = Array.from({ length: CLASS_LEVELS }, (_, level) =>
      types.flatMap((type) => config.ancestry(type)[level] ?? []),
    );
    const labels = config.labels
      .map((label, index) => [label, override ? Number(label === override.label) : chances[index]!] as const)
      .filter(([, chance]) => chance >= MIN_LABEL_CHANCE);
    const stored: StoredKind = {
      classes: [...new Set(levels.flat().map((type) => partsOf(type)[1]))].slice(0, MAX_CLASSES),
      labels: Object.fromEntries(labels.map(([label, chance]) => [label, Number(chance.toFixed(2))])),
      family: family?.name,
      isWellKnown: isWellKnown || undefined,
    };
    const id = this.idOfJson(JSON.stringify(stored));
    this.kindIds.set(kind, id);
    return id;
  }

  /** From the items with the lowest ids. Bots wrote most of the later descriptions, from a few patterns. */
  private commonStems(): ItemsMetadata['stems'] {
    const descriptions = this.database
      .prepare<[], string>(`SELECT description FROM items WHERE description NOTNULL LIMIT ${SAMPLED_DESCRIPTIONS}`)
      .pluck()
      .all();
    const counts = new Map<string, number>();
    for (const description of descriptions) for (const stem of stemsIn(description)) tally(counts, stem);
    return [...counts].flatMap(([stem, count]): ItemsMetadata['stems'] => {
      const share = count / descriptions.length;
      return count > 1 && share > RAREST_STEM ? [[stem, Number(share.toPrecision(2))]] : [];
    });
  }
}
