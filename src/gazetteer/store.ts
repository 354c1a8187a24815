import { join } from 'node:path';
import { type Artifact, findArtifact } from '../platform/artifacts.js';
import { sum } from '../platform/collections.js';
import { checkFormat, InputError } from '../platform/errors.js';
import { readCurrent } from '../platform/home.js';
import type { Random } from '../platform/random.js';
import { openDatabase, readAbout, type Sqlite, type Statement } from '../platform/sqlite.js';
import { inflectionOf } from '../text/inflection.js';
import { NORMAL_FORM_VERSION } from '../text/normal-form.js';
import { type About, ENTRIES_FILE, type Entry, FORMAT, PACKED_FILE, parseItems } from './entries.js';
import { FURTHER_MATCHERS, type FurtherMatcher } from './further-matchers.js';
import type { Match, Matcher } from './matcher.js';
import { Search } from './search.js';
import { Trie } from './trie.js';

export { GazetteerWriter, type Listing } from './writer.js';

export interface GazetteerSummary {
  lang: string;
  /** Distinct pairs of a name and a label. */
  entries: number;
  labels: Record<string, number>;
  /** The names that each de-noising rule dropped. */
  dropped: Record<string, number>;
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

type Row = Record<'key' | 'label' | 'name' | 'items', string> & Record<'typical' | 'borrowed' | 'singleUse', number>;

function entryOf({ key, label, name, items, typical, borrowed, singleUse }: Row): Entry {
  const how = borrowed ? 'borrowed' : 'name';
  return { key, label, name, items: parseItems(items), typical: typical === 1, how, singleUse: singleUse === 1 };
}

/** Entries are read from disk as they are needed. The packed file is loaded for the first match. */
export class Gazetteer {
  private readonly database: Sqlite;
  private readonly about: About;
  private readonly selectByKey: Statement<[string], Row>;
  private readonly selectById: Statement<[number], { name: string; key: string }>;
  private loaded?: { search: Search; further: FurtherMatcher[]; seen: Matcher[]; unseen: Matcher[] };

  constructor(
    private readonly folder: string,
    private readonly furtherMatchers = FURTHER_MATCHERS,
  ) {
    const file = join(folder, ENTRIES_FILE);
    this.database = openDatabase(file, 'the gazetteer', FORMAT);
    this.about = readAbout<About>(this.database)!;
    checkFormat(file, "the names' normal form", this.about.normalForm, NORMAL_FORM_VERSION);
    this.selectByKey = this.database.prepare('SELECT * FROM entries WHERE key = ? ORDER BY label');
    this.selectById = this.database.prepare('SELECT name, key FROM entries WHERE id = ?');
  }

  get lang(): string {
    return this.about.lang;
  }

  get labels(): string[] {
    return this.about.labels.map(({ label }) => label);
  }

  get entries(): number {
    return sum(this.about.labels.map(({ entries }) => entries));
  }

  /** Every match, by start, end and label. */
  readonly match: Matcher = (tokens) => {
    const { search, seen } = this.load();
    return search.inTokens(tokens, seen, true);
  };

  /** For training: a mention finds no entry that is there only because of that mention. */
  readonly matchAsIfUnseen: Matcher = (tokens) => {
    const { search, unseen } = this.load();
    return search.inTokens(tokens, unseen, false);
  };

  /** What `match` finds in the text's plain tokens, with string indexes for offsets. */
  matchText(text: string): Match[] {
    const { search, seen } = this.load();
    return search.inText(text, seen);
  }

  entriesOf(key: string): Entry[] {
    return this.selectByKey.all(key).map(entryOf);
  }

  has(key: string, label: string): boolean {
    return this.entriesOf(key).some((entry) => entry.label === label);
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
    for (const matcher of this.loaded?.further ?? []) matcher.close?.();
    this.loaded = undefined;
    this.database.close();
  }

  private load(): NonNullable<Gazetteer['loaded']> {
    if (this.loaded) return this.loaded;
    if (!this.database.open) throw new Error('the gazetteer is closed');
    const { folder, lang, labels } = this;
    const search = new Search(
      new Trie(join(folder, PACKED_FILE)),
      labels,
      this.about.inflection ? inflectionOf(lang) : undefined,
    );
    const further = this.furtherMatchers.flatMap((open) => open({ folder, lang }) ?? []);
    const seen = further.map((own): Matcher => own.match.bind(own));
    const unseen = further.map((own): Matcher => (own.matchAsIfUnseen ?? own.match).bind(own));
    return (this.loaded = { search, further, seen, unseen });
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
