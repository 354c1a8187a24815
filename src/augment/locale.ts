import { originalsOf } from '../corpus/provenance.js';
import type { TaggedSentence } from '../corpus/sentence.js';
import { styleOf } from '../corpus/style.js';
import { Gazetteer, type GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import { type Artifact, artifactPath } from '../platform/artifacts.js';
import { memoized } from '../platform/collections.js';
import { PLAIN_STYLE, type TextStyle } from '../text/tokens.js';
import { type EndingStyle, endingStyleOf } from './endings.js';
import { languageGuesser } from './language.js';
import { NamePool } from './name-pool.js';

/** A language with fewer sentences than this takes its style from the whole corpus. */
const MIN_STYLE_SENTENCES = 50;

/** A language's names, and how the corpus writes that language. */
export interface Locale {
  lang: string;
  style: TextStyle;
  endings: EndingStyle;
  names: NamePool;
}

/** One for a language, and one for each member of a track. */
export interface Locales {
  all: Locale[];
  /** The labels that only the user's added names have. */
  addedLabels: string[];
  of(sentence: TaggedSentence): Locale;
  /** For any language, even one that is no member. */
  styleIn(lang: string): TextStyle;
}

export async function withLocales<T>(
  home: string,
  { path, summary }: Artifact<GazetteerSummary>,
  corpus: readonly TaggedSentence[],
  use: (locales: Locales) => T | Promise<T>,
  styleWithoutCorpus = PLAIN_STYLE,
): Promise<T> {
  const combined = new Gazetteer(path);
  const members: Gazetteer[] = [];
  try {
    for (const id of Object.values(summary.members ?? {}))
      members.push(new Gazetteer(artifactPath(home, 'gazetteer', id)));
    const gazetteers = summary.members ? members.filter(({ entries }) => entries > 0) : [combined];
    const guess = await languageGuesser(gazetteers.map(({ lang }) => lang));
    const languageOf = memoized(({ tokens, tags, attributes }: TaggedSentence) =>
      gazetteers.some(({ lang }) => lang === attributes.lang)
        ? attributes.lang!
        : guess(tokens.filter((_, index) => tags[index] === 'O')),
    );
    const originals = originalsOf(corpus);
    const common = originals.length > 0 ? styleOf(originals) : styleWithoutCorpus;

    const all = gazetteers.map((gazetteer): Locale => {
      const { lang } = gazetteer;
      const isMember = gazetteer !== combined;
      const sentences = isMember ? originals.filter((sentence) => languageOf(sentence) === lang) : originals;
      // Scripts with no capitals would pass for lower case, so case is the whole corpus's.
      const style =
        isMember && sentences.length >= MIN_STYLE_SENTENCES
          ? { ...styleOf(sentences), lowerCase: common.lowerCase }
          : common;
      const names = new NamePool(gazetteer, style, ({ key, label }) => !isMember || combined.has(key, label));
      return { lang, style, endings: endingStyleOf(lang, sentences), names };
    });
    const localeIn = (lang: string): Locale | undefined => all.find((locale) => locale.lang === lang);
    return await use({
      all,
      addedLabels: combined.addedLabels,
      of: (sentence) => (all.length === 1 ? all[0]! : localeIn(languageOf(sentence))!),
      styleIn: (lang) => localeIn(lang)?.style ?? common,
    });
  } finally {
    for (const gazetteer of [combined, ...members]) gazetteer.close();
  }
}
