import { isTrack } from './languages.js';

export type Direction = 'ltr' | 'rtl';

const RIGHT_TO_LEFT_SCRIPTS = ['Arab', 'Hebr', 'Thaa', 'Syrc', 'Nkoo', 'Adlm'];
const RIGHT_TO_LEFT_LETTER = new RegExp(
  `[${RIGHT_TO_LEFT_SCRIPTS.map((script) => `\\p{sc=${script}}`).join('')}]`,
  'u',
);

/** The part of Wikidata's code that browsers know: the language, and its script if the code names one. */
export function languageTagOf(lang: string | undefined): string | undefined {
  return lang === undefined || isTrack(lang) ? undefined : /^[a-z]{2,3}(?:-[a-z]{4})?(?=-|$)/.exec(lang)?.[0];
}

/** Undefined for a track, whose texts differ. */
export function directionOfLanguage(lang: string | undefined): Direction | undefined {
  const tag = languageTagOf(lang);
  if (tag === undefined) return undefined;
  return RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(tag).maximize().script ?? '') ? 'rtl' : 'ltr';
}

/** By most of its letters. A browser goes by the first, which is often that of a foreign name. */
export function directionOfText(text: string): Direction {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT_LETTER.test(letter)).length > letters.length ? 'rtl' : 'ltr';
}
