import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { memoized } from '../../platform/collections.js';
import { openDatabase, readAbout, type Sqlite } from '../../platform/sqlite.js';
import {
  type Case,
  type Form,
  ITEMS_FILE,
  ITEMS_FORMAT,
  type ItemsMetadata,
  packForm,
  RAREST_STEM,
  type StoredKind,
  unpackForm,
} from './layout.js';

const CACHE_SIZE = 20_000;
const NOUN_FORMS = [packForm('label', 'lower'), packForm('alias', 'lower')];

type ItemRow = [name: string, description: string | null, kind: number, sitelinks: number, names: number];

export interface StoredItem {
  id: number;
  name: string;
  /** In the gazetteer's language, or else in English. */
  description: string | null;
  kind: StoredKind;
  sitelinks: number;
  /** How many labels and aliases it has. */
  names: number;
}

/** An item that a key leads to. */
export interface Namesake {
  id: number;
  form: Form;
  nameCase: Case;
}

/** Reads items from disk as they are needed. */
export class ItemStore {
  /** The likeliest first. */
  readonly namesakesOf: (key: string) => Namesake[];
  /** The items that have this name in lower case, as classes do. */
  readonly commonNounsOf: (key: string) => number[];
  readonly get: (id: number) => StoredItem | undefined;
  private stems?: Map<string, number>;

  constructor(private readonly database: Sqlite) {
    const selectNames = database
      .prepare<[string], [number, number]>('SELECT item, form FROM names WHERE key = ?')
      .raw();
    const selectItem = database
      .prepare<[number], ItemRow>('SELECT name, description, kind, sitelinks, names FROM items WHERE id = ?')
      .raw();
    const selectKind = database.prepare<[number], string>('SELECT json FROM kinds WHERE id = ?').pluck();
    const kindOf = memoized((id: number) => JSON.parse(selectKind.get(id)!) as StoredKind, CACHE_SIZE);
    this.namesakesOf = memoized(
      (key: string) => selectNames.all(key).map(([id, form]) => ({ id, ...unpackForm(form) })),
      CACHE_SIZE,
    );
    const selectNouns = database
      .prepare<[string], number>(`SELECT item FROM names WHERE key = ? AND form IN (${NOUN_FORMS.join()})`)
      .pluck();
    this.commonNounsOf = memoized((key: string) => selectNouns.all(key), CACHE_SIZE);
    this.get = memoized((id: number) => {
      const row = selectItem.get(id);
      return row && { id, name: row[0], description: row[1], kind: kindOf(row[2]), sitelinks: row[3], names: row[4] };
    }, CACHE_SIZE);
  }

  /** From 0 for a stem that every description has to 1 for a rare one. */
  rarityOf(stem: string): number {
    this.stems ??= new Map(readAbout<ItemsMetadata>(this.database)!.stems);
    return Math.log(this.stems.get(stem) ?? RAREST_STEM) / Math.log(RAREST_STEM);
  }

  close(): void {
    this.database.close();
  }
}

export function openItems(folder: string): ItemStore | undefined {
  const file = join(folder, ITEMS_FILE);
  return existsSync(file) ? new ItemStore(openDatabase(file, "the gazetteer's items", ITEMS_FORMAT)) : undefined;
}
