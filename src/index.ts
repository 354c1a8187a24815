import { type RawDocument, readRawDocuments } from './corpus/raw-documents.js';
import { spansIn } from './corpus/span-documents.js';
import { readEdits } from './gazetteer/edits/edits-file.js';
import { type How, withTexts } from './gazetteer/match/matcher.js';
import { type Gazetteer as Store, loadGazetteer, requireGazetteer } from './gazetteer/store/gazetteer.js';
import { linkSpans } from './linking/entities.js';
import type { LinkedItem } from './linking/linker.js';
import { currentModel } from './model/inference/gazetteer-choice.js';
import { linkingTagger } from './model/inference/linking-tagger.js';
import { openModel } from './model/inference/open.js';
import { InputError } from './platform/errors.js';
import { findHome } from './platform/home.js';
import { OFFSET_UNITS, type OffsetUnit, toUnit } from './text/offsets.js';

export { type How, InputError, type LinkedItem, type OffsetUnit };

/** A text with any other fields, such as an id. They come back with what is found in it. */
export interface Document {
  text: string;
}

export interface OffsetOptions {
  /** What `start` and `end` count. The default is 'utf16', which gives string indexes. */
  offsets?: OffsetUnit;
}

function unitOf(options: OffsetOptions | undefined): OffsetUnit | undefined {
  const unit = options?.offsets;
  if (unit === undefined || OFFSET_UNITS.includes(unit)) return unit;
  throw new TypeError(`offsets is ${OFFSET_UNITS.join(' or ')}, and was given as ${String(unit)}`);
}

function textOf(input: unknown, method: string): string {
  const text = typeof input === 'object' ? (input as Partial<Document> | null)?.text : input;
  if (typeof text === 'string') return text;
  throw new TypeError(`${method} takes a string, or a document with a text, and was given ${typeof input}`);
}

/** Streams files and folders as `--documents` does: each file is a document, and JSON has one a record. */
export async function* readDocuments(...paths: string[]): AsyncGenerator<RawDocument> {
  for await (const documents of readRawDocuments(paths)) yield* documents;
}

/** A name in a text, which is `text.slice(start, end)`. */
export interface Match {
  start: number;
  end: number;
  label: string;
  /** Its Wikidata items, such as Q42. A name of your own may have none. */
  ids: string[];
  how: How;
}

/** A span that any tagger found. */
export interface Span {
  start: number;
  end: number;
  label?: string;
}

export type LinkedDocument<D extends { entities: readonly Span[] }> = Omit<D, 'entities'> & {
  entities: (D['entities'][number] & { item: LinkedItem | null })[];
};

export interface Gazetteer {
  readonly lang: string;
  readonly labels: readonly string[];
  /** The number of distinct pairs of a name and a label. */
  readonly entries: number;
  /** Every match, overlapping ones too, by start and then by end. */
  match(text: string, options?: OffsetOptions): Match[];
  match<D extends Document>(document: D, options?: OffsetOptions): D & { matches: (Match & { text: string })[] };
  /** Gives each of the document's entities its item. Rejects with an `InputError` if one is not within the text. */
  link<D extends Document & { entities: readonly Span[] }>(
    document: D,
    options?: OffsetOptions,
  ): Promise<LinkedDocument<D>>;
  close(): void;
}

/**
 * A language's current gazetteer, with the names that were added and blocked; or one version, by its folder.
 * `home` defaults to WIKIGAIN_HOME, and then to ./.wikigain.
 */
export type GazetteerSource = { lang: string; home?: string } | { folder: string };

function openStore(source: GazetteerSource): Store {
  const { folder, lang, home: given }: Partial<Record<'folder' | 'lang' | 'home', string>> = source ?? {};
  if (typeof folder === 'string') return loadGazetteer(folder);
  if (typeof lang !== 'string')
    throw new InputError({ cause: 'no gazetteer is named', fix: "pass { lang: 'en' } or { folder }" });
  const home = findHome(given);
  return loadGazetteer(requireGazetteer(home, lang).path, { edits: readEdits(home, lang) });
}

/** Loads a gazetteer into memory. Throws an `InputError` if there is none, or if it is damaged. */
export function openGazetteer(source: GazetteerSource): Gazetteer {
  const store = openStore(source);
  function match(input: string | Document, options?: OffsetOptions): unknown {
    const text = textOf(input, 'match');
    const matches = store.matchText(text);
    if (typeof input === 'string') return toUnit(text, matches, unitOf(options));
    return { ...input, matches: toUnit(text, withTexts(text, matches), unitOf(options)) };
  }
  async function link(document: Document, options?: OffsetOptions): Promise<unknown> {
    const text = textOf(document, 'link');
    return { ...document, entities: await linkSpans(store, text, spansIn({ ...document, text }, unitOf(options))) };
  }
  return {
    lang: store.lang,
    labels: store.labels,
    entries: store.entries,
    match: match as Gazetteer['match'],
    link: link as Gazetteer['link'],
    close: () => store.close(),
  };
}

/** An entity in a text, which is `text.slice(start, end)`. */
export interface Entity {
  start: number;
  end: number;
  text: string;
  label: string;
  /** The chance, from 0 to 1, that its extent and label are right. */
  score: number;
  /** The Wikidata items that the gazetteer lists under its name and label, the likeliest first. */
  ids: string[];
  /** The one item that it stands for, or null if none is likelier than not. */
  item: LinkedItem | null;
}

export interface Tagger {
  readonly lang: string;
  readonly labels: readonly string[];
  /** The entities of a text of any length. Many texts at once are faster than one at a time. */
  tag(text: string, options?: OffsetOptions): Promise<Entity[]>;
  tag(texts: readonly string[], options?: OffsetOptions): Promise<Entity[][]>;
  tag<D extends Document>(document: D, options?: OffsetOptions): Promise<D & { entities: Entity[] }>;
  tag<D extends Document>(documents: readonly D[], options?: OffsetOptions): Promise<(D & { entities: Entity[] })[]>;
  close(): void;
}

/**
 * A model or ensemble by its folder, or a language's current one, which reads the latest gazetteer that a refresh tried it on.
 * `gazetteer` is a version, a gazetteer's folder, 'current' or 'none', in place of the one that it was trained with.
 */
export type TaggerSource = ({ model: string } | { lang: string }) & { home?: string; gazetteer?: string };

/** Loads a model. Rejects with an `InputError` if the model or its gazetteer is missing. */
export async function openTagger(source: TaggerSource): Promise<Tagger> {
  const { model, lang, gazetteer, ...given }: Partial<Record<'model' | 'lang' | 'home' | 'gazetteer', string>> =
    source ?? {};
  const home = findHome(given.home);
  const named = model ? { folder: model } : lang && currentModel(home, lang);
  if (!named) throw new InputError({ cause: 'no model is named', fix: "pass { model } or { lang: 'en' }" });
  const { tagger, gazetteer: store, close } = await openModel({ home }, named.folder, gazetteer ?? named.gazetteer);
  const { tagTexts } = linkingTagger(tagger, store);
  let running = 0;
  let isClosed = false;

  async function tag(input: unknown, options?: OffsetOptions): Promise<unknown> {
    const inputs = (Array.isArray(input) ? input : [input]) as (string | Document)[];
    const texts = inputs.map((input) => textOf(input, 'tag'));
    const unit = unitOf(options);
    if (isClosed) throw new Error('the tagger is closed');
    running++;
    const found = await tagTexts(texts).finally(() => --running === 0 && isClosed && close());
    const results = inputs.map((input, index) => {
      const entities = toUnit(texts[index]!, found[index]!, unit);
      return typeof input === 'string' ? entities : { ...input, entities };
    });
    return Array.isArray(input) ? results : results[0];
  }
  return {
    lang: tagger.card.lang,
    labels: tagger.card.labels,
    tag: tag as Tagger['tag'],
    close() {
      // Calls under way finish first.
      if (!isClosed && running === 0) close();
      isClosed = true;
    },
  };
}
