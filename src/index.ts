import { readEdits } from './gazetteer/edits-file.js';
import type { How } from './gazetteer/matcher.js';
import { Gazetteer as Store, requireGazetteer } from './gazetteer/store.js';
import { InputError } from './platform/errors.js';
import { findHome } from './platform/home.js';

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
  if (typeof folder === 'string') return new Store(folder);
  if (typeof lang !== 'string')
    throw new InputError({ cause: 'no gazetteer is named', fix: "pass { lang: 'en' } or { folder }" });
  const home = findHome(given);
  return new Store(requireGazetteer(home, lang).path, { edits: readEdits(home, lang) });
}

/** Loads a gazetteer into memory. Throws an `InputError` if there is none, or if it is damaged. */
export function openGazetteer(source: GazetteerSource): Gazetteer {
  const store = openStore(source);
  try {
    // The first match loads it.
    store.matchText('');
  } catch (error) {
    store.close();
    throw error;
  }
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
