// The file of a gazetteer's items, which linking reads. It has the names that de-noising dropped too.

export const ITEMS_FILE = 'items.sqlite';
export const ITEMS_FORMAT = 1;
export const ITEMS_SCHEMA = `
  CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, description TEXT, kind INTEGER, sitelinks INTEGER, names INTEGER);
  CREATE TABLE kinds (id INTEGER PRIMARY KEY, json TEXT);
  CREATE TABLE names (key TEXT, rank INTEGER, item INTEGER, form INTEGER, PRIMARY KEY (key, rank)) WITHOUT ROWID`;

/** A key keeps only its likeliest items, which bounds the work of linking a mention. */
export const MAX_NAMESAKES = 30;

/** How a key comes from an item's names, the best way first. Stored as indexes into this list. */
export const FORMS = [
  'label',
  'alias',
  'spelling',
  'shortened',
  'surname',
  'lastWord',
  'firstWord',
  'initials',
] as const;
export type Form = (typeof FORMS)[number];

/** The case in which Wikidata writes a name. */
export const CASES = ['other', 'lower', 'upper'] as const;
export type Case = (typeof CASES)[number];

/** The column `form`. */
export const packForm = (form: Form, nameCase: Case): number =>
  CASES.length * FORMS.indexOf(form) + CASES.indexOf(nameCase);

export const unpackForm = (packed: number): { form: Form; nameCase: Case } => ({
  form: FORMS[Math.floor(packed / CASES.length)]!,
  nameCase: CASES[packed % CASES.length]!,
});

/** What items with the same statements share. */
export interface StoredKind {
  /** Its classes, occupations and genres, and their nearest ancestors. */
  classes: number[];
  /** The chance of each label that it may have. */
  labels: Record<string, number>;
  /** Its block of the priors, such as PER. */
  family?: string | undefined;
  isWellKnown?: boolean | undefined;
}

/** A rarer stem is not stored, and counts as this rare. */
export const RAREST_STEM = 2e-4;

export interface ItemsMetadata {
  /** The share of descriptions that have each of their commonest stems. */
  stems: [stem: string, share: number][];
}
