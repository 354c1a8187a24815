import { join } from 'node:path';
import { type Artifact, artifactPath, findArtifact, requireIntact } from '../../platform/artifacts.js';
import { getOrCreate, sortedRecord, sum, tally } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { readCurrent } from '../../platform/current.js';
import { openDatabase, readAbout, type Sqlite, type Statement } from '../../platform/sqlite.js';
import { memoizedByWord } from '../../text/keyed-tokens.js';
import { type NormalForm, storedNormalForm } from '../../text/normal-form.js';
import { hasSameEnds } from '../../text/sentences.js';
import { blocks, type Change, changesOf, type Edits, patchTrie, readAppliedEdits } from '../edits/edits.js';
import {
  type GazetteerMetadata,
  ENTRIES_FILE,
  type Entry,
  FORMAT,
  PACKED_FILE,
  parseItems,
  parseSense,
  unpackConditions,
} from './entries.js';
import type { ExtraMatcher, Match, Matcher, MatcherSource } from '../match/matcher.js';
import { openSoundMatcher } from '../match/sound/matcher.js';
import type { Meaning } from '../classes/meanings.js';
import type { RuleEffect } from '../selection/rule-effects.js';
import { Search } from '../match/search.js';
import { Trie } from './trie.js';
import { type ItemStore, openItems } from '../items/store.js';
import type { Type } from '../classes/types.js';

export interface GazetteerSummary {
  lang: string;
  /** Distinct pairs of a name and a label. */
  entries: number;
  labels: Record<string, number>;
  /** What each de-noising rule did, in a gazetteer that was built. */
  rules?: Record<string, RuleEffect>;
  /** What each label came to mean, in one that was built. */
  meanings?: Record<string, Meaning>;
  /** Those that the user defined, or gave to a class. */
  userLabels?: string[];
  warnings?: string[];
  /** The lines that were left out, by cause, in one that was imported. */
  dropped?: Record<string, number>;
  /** The English names that can be matched by sound. */
  bySound?: number;
  /** For a version that is another with the user's edits: that one's id, and how many edits. */
  edited?: { base: string; added: number; blocked: number };
  /** For a track: the version of each language's gazetteer that it unites. */
  members?: Record<string, string>;
}

export const languagesOf = ({ lang, members }: GazetteerSummary): string[] => (members ? Object.keys(members) : [lang]);

export function currentGazetteer(home: string, lang: string): Artifact<GazetteerSummary> | undefined {
  const version = readCurrent(home, lang).gazetteer;
  return version === undefined ? undefined : findArtifact(home, 'gazetteer', version);
}

export function requireGazetteer(home: string, lang: string): Artifact<GazetteerSummary> {
  const gazetteer = currentGazetteer(home, lang);
  if (gazetteer) return gazetteer;
  const version = readCurrent(home, lang).gazetteer;
  if (version) requireIntact(artifactPath(home, 'gazetteer', version));
  const fix = `make one with "wikigain build --lang ${lang} --until gazetteer" or "wikigain gazetteer import", or give --home`;
  throw new InputError({ file: home, cause: `this home folder has no gazetteer for ${lang}`, fix });
}

type Row = Record<'key' | 'label' | 'name' | 'items', string> &
  Record<'typical' | 'borrowed' | 'singleUse', number> & { sense: string | null; conditions?: number };

function entryOf({ key, label, name, items, typical, borrowed, singleUse, sense, conditions = 0 }: Row): Entry {
  return {
    key,
    label,
    name,
    items: parseItems(items),
    typical: typical === 1,
    how: borrowed ? 'borrowed' : 'name',
    singleUse: singleUse === 1,
    ...(conditions > 0 && { conditions: unpackConditions(conditions) }),
    sense: sense === null ? undefined : parseSense(sense),
  };
}

export interface GazetteerOptions {
  /** In place of the edits that the folder has. */
  edits?: Edits;
  /** In order of precedence. Each gives nothing for a folder that lacks its file. The default matches by sound. */
  extraMatchers?: ((source: MatcherSource) => ExtraMatcher | undefined)[];
}

/** Entries are read from disk as they are needed. The packed file is loaded for the first match. */
export class Gazetteer {
  /** The number of entries under each label. */
  readonly counts: Record<string, number>;
  /** A name's key here. A gazetteer keeps the normal form that it was built in. */
  readonly keyOf: NormalForm;
  /** An imported gazetteer has none, and nor has one of the first release. */
  readonly items: ItemStore | undefined;
  private readonly database: Sqlite;
  private readonly metadata: GazetteerMetadata;
  private readonly selectByKey: Statement<[string], Row>;
  private readonly selectAncestors: Statement<[Type], string>;
  private readonly changes: Map<string, Change>;
  /** By label, the entries of the keys that were edited. They replace those on disk. */
  private readonly edited = new Map<string, Entry[]>();
  private search?: Search;

  constructor(
    private readonly folder: string,
    private readonly options: GazetteerOptions = {},
  ) {
    requireIntact(folder);
    const file = join(folder, ENTRIES_FILE);
    this.database = openDatabase(file, 'the gazetteer', FORMAT, 1);
    this.metadata = readAbout<GazetteerMetadata>(this.database)!;
    this.keyOf = storedNormalForm(file, this.metadata.normalForm);
    this.items = openItems(folder);
    this.selectByKey = this.database.prepare('SELECT * FROM entries WHERE key = ? ORDER BY label');
    this.selectAncestors = this.database.prepare<[Type], string>('SELECT levels FROM ancestors WHERE type = ?').pluck();
    this.changes = changesOf(options.edits ?? readAppliedEdits(folder), this.keyOf, (key) =>
      this.selectByKey.all(key).map(entryOf),
    );

    const counts = new Map(this.metadata.labels.map(({ label, entries }) => [label, entries]));
    for (const { before, after } of this.changes.values()) {
      for (const { label } of before) tally(counts, label, -1);
      for (const entry of after) {
        tally(counts, entry.label);
        getOrCreate(this.edited, entry.label, () => []).push(entry);
      }
    }
    this.counts = sortedRecord([...counts].filter(([, entries]) => entries > 0));
  }

  get lang(): string {
    return this.metadata.lang;
  }

  get labels(): string[] {
    return Object.keys(this.counts);
  }

  /** The labels that only the user's added names have. */
  get addedLabels(): string[] {
    return this.labels.filter((label) => this.stored(label).entries === 0);
  }

  get entries(): number {
    return sum(Object.values(this.counts));
  }

  /** Every match, by start, end and label. */
  readonly match: Matcher = (tokens) => this.load().inTokens(tokens, true);

  /** For training: leaves out entries that rest on one training mention, so that matches are as on new text. */
  readonly matchAsIfUnseen: Matcher = (tokens) => this.load().inTokens(tokens, false);

  /** What `match` finds in the sentences of raw text, with string indexes for offsets. */
  readonly matchText = (text: string): Match[] => this.load().inText(text, this.isOneName);

  /** The same, with a `pause` between slices of the work. */
  matchTextSliced(text: string, pause: () => Promise<void>): Promise<Match[]> {
    return this.load().inTextSliced(text, this.isOneName, pause);
  }

  /** The matches that cover the whole of a name, in any of the ways that a text's can. */
  matchName(name: string): Match[] {
    const key = this.keyOf(name);
    return this.matchText(name).filter(({ start, end }) => this.keyOf(name.slice(start, end)) === key);
  }

  private readonly isOneName = memoizedByWord((phrase): boolean => {
    const names = (): string[] => {
      const key = this.keyOf(phrase);
      return [...this.entriesOf(key), ...(this.editsOf(key)?.before ?? [])].map(({ name }) => name);
    };
    return hasSameEnds(phrase, names, this.metadata.abbreviations);
  });

  entriesOf(key: string): Entry[] {
    return this.changes.get(key)?.after ?? this.selectByKey.all(key).map(entryOf);
  }

  *entriesUnder(label: string): Generator<Entry> {
    const { first, entries } = this.stored(label);
    const select = this.database.prepare<number[], Row>('SELECT * FROM entries WHERE id >= ? AND id < ? ORDER BY id');
    for (const row of select.iterate(first, first + entries)) if (!this.changes.has(row.key)) yield entryOf(row);
    yield* this.edited.get(label) ?? [];
  }

  /** The user's edits of a key, if any, and its entries before and after them. */
  editsOf(key: string): Change | undefined {
    return this.changes.get(key);
  }

  has(key: string, label: string): boolean {
    return this.entriesOf(key).some((entry) => entry.label === label);
  }

  /** The label's names that are fit for new sentences. Of more than `most`, an even sample. */
  typicalEntries(label: string, most: number): Entry[] {
    const { first, typical } = this.stored(label);
    const stored = this.database
      .prepare<number[], Row>('SELECT * FROM entries WHERE id >= ? AND id < ? AND id % ? = 0 ORDER BY id')
      .all(first, first + typical, Math.ceil(typical / most) || 1)
      .filter(({ key }) => !this.changes.has(key));
    return [...stored.map(entryOf), ...(this.edited.get(label) ?? []).filter((entry) => entry.typical)];
  }

  /** A sense's type, then its parents, then theirs, for a few levels. */
  ancestry(type: Type): Type[][] {
    return [[type], ...(JSON.parse(this.selectAncestors.get(type) ?? '[]') as Type[][])];
  }

  close(): void {
    this.search?.close();
    this.search = undefined;
    this.items?.close();
    this.database.close();
  }

  private stored(label: string): Omit<GazetteerMetadata['labels'][number], 'label'> {
    return this.metadata.labels.find((range) => range.label === label) ?? { first: 0, entries: 0, typical: 0 };
  }

  private load(): Search {
    if (this.search) return this.search;
    if (!this.database.open) throw new Error('the gazetteer is closed');
    const { folder, lang, metadata, changes, keyOf } = this;
    const labels = [...new Set([...metadata.labels.map(({ label }) => label), ...this.edited.keys()])];
    const trie = new Trie(join(folder, PACKED_FILE));
    patchTrie(trie, changes, labels, lang);
    const isBlocked = (key: string, label: string): boolean => changes.has(key) && blocks(changes.get(key)!, label);
    const { extraMatchers = [openSoundMatcher] } = this.options;
    const extra = extraMatchers.flatMap((open) => open({ folder, keyOf, isBlocked }) ?? []);
    return (this.search = new Search(trie, labels, metadata, keyOf, extra));
  }
}

/** Opens one and reads its packed file at once, so that damage shows here and not at the first match. */
export function loadGazetteer(folder: string, options?: GazetteerOptions): Gazetteer {
  const gazetteer = new Gazetteer(folder, options);
  try {
    gazetteer.matchText('');
  } catch (error) {
    gazetteer.close();
    throw error;
  }
  return gazetteer;
}

export async function withGazetteer<T>(
  folder: string,
  use: (gazetteer: Gazetteer) => T | Promise<T>,
  options?: GazetteerOptions,
): Promise<T> {
  const gazetteer = new Gazetteer(folder, options);
  try {
    return await use(gazetteer);
  } finally {
    gazetteer.close();
  }
}
