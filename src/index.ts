import { readEdits } from './gazetteer/edits-file.js';
import type { How } from './gazetteer/matcher.js';
import { type Gazetteer as Store, loadGazetteer, requireGazetteer } from './gazetteer/store.js';
import { currentModel, openModel } from './model/open.js';
import { SENTENCES_AT_ONCE } from './model/scoring.js';
import { InputError } from './platform/errors.js';
import { findHome } from './platform/home.js';
import { chunks } from './platform/collections.js';
import { ignoreProgress } from './platform/progress.js';

export { type How, InputError };

/** A name in a text, which is `text.slice(start, end)`. */
export interface Match {
  start: number;
  end: number;
  label: string;
  /** Its Wikidata items, such as Q42. A name of your own may have none. */
  ids: string[];
  how: How;
}

export interface Gazetteer {
  readonly lang: string;
  readonly labels: readonly string[];
  /** The number of distinct pairs of a name and a label. */
  readonly entries: number;
  /** Every match, overlapping ones too, by start and then by end. */
  match(text: string): Match[];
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
  return {
    lang: store.lang,
    labels: store.labels,
    entries: store.entries,
    match(text) {
      if (typeof text !== 'string') throw new TypeError(`match takes a string, and was given ${typeof text}`);
      return store.matchText(text);
    },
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
  /** The Wikidata items that the gazetteer lists under its name and label. */
  ids: string[];
}

export interface Tagger {
  readonly lang: string;
  readonly labels: readonly string[];
  /** A sentence's entities. Many sentences at once are faster than one at a time. */
  tag(text: string): Promise<Entity[]>;
  tag(texts: readonly string[]): Promise<Entity[][]>;
  close(): void;
}

/**
 * A model or ensemble by its folder, or that of a language's latest build, which reads the language's latest refresh.
 * `gazetteer` is a version, a gazetteer's folder, 'current' or 'none', in place of the one that it was trained with.
 */
export type TaggerSource = ({ model: string } | { lang: string }) & { home?: string; gazetteer?: string };

/** Loads a model, and TensorFlow with it. Rejects with an `InputError` if the model or its gazetteer is missing. */
export async function openTagger(source: TaggerSource): Promise<Tagger> {
  const { model, lang, gazetteer, ...given }: Partial<Record<'model' | 'lang' | 'home' | 'gazetteer', string>> =
    source ?? {};
  const home = findHome(given.home);
  const named = model ? { folder: model } : lang && currentModel(home, lang);
  if (!named) throw new InputError({ cause: 'no model is named', fix: "pass { model } or { lang: 'en' }" });
  const { tagger, close } = await openModel(
    { home, onProgress: ignoreProgress },
    named.folder,
    gazetteer ?? named.gazetteer,
  );
  let [running, isClosed] = [0, false];

  async function tag(input: string | readonly string[]): Promise<Entity[] | Entity[][]> {
    const texts: readonly unknown[] = Array.isArray(input) ? input : [input];
    if (!texts.every((text) => typeof text === 'string'))
      throw new TypeError('tag takes a string, or a list of strings');
    if (isClosed) throw new Error('the tagger is closed');
    const entities: Entity[][] = [];
    running++;
    try {
      for (const part of chunks(texts, SENTENCES_AT_ONCE)) entities.push(...(await tagger.tagTexts(part)));
    } finally {
      if (--running === 0 && isClosed) close();
    }
    return typeof input === 'string' ? entities[0]! : entities;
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
