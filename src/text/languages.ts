import { wikimediaLanguageCodes } from 'wikibase-sdk';
import { InputError, quote } from '../platform/errors.js';

const KNOWN: ReadonlySet<string> = new Set(wikimediaLanguageCodes);
/** Wikidata's code for a name that is the same in all languages. Per-language copies of it get deleted. */
const EVERY_LANGUAGE = 'mul';

/** MultiCoNER's two tracks over several languages: names foreign to their sentences, and whole sentences of each. */
export const [MIX, MULTI] = ['mix', 'multi'];

export const isTrack = (code: string): boolean => code === MIX || code === MULTI;

/** zh of zh-hant. */
export const baseLanguage = (code: string): string => code.split('-')[0]!;

export function isLanguage(code: string): boolean {
  return KNOWN.has(code) && code !== EVERY_LANGUAGE && !isTrack(code);
}

export function checkLanguage(code: string): string {
  if (isLanguage(code)) return code;
  throw new InputError({
    cause: `${quote(code)} is not a language that Wikidata has`,
    fix: 'use its lower-case code, such as en, bn or zh',
  });
}

export const checkLanguageOrTrack = (code: string): string => (isTrack(code) ? code : checkLanguage(code));

/** The codes under which Wikidata keeps a language's names: its own, its variants' (zh-hant), and `mul`. */
export function nameCodes(lang: string): string[] {
  return [lang, ...[...KNOWN].filter((code) => code.startsWith(`${lang}-`)).sort(), EVERY_LANGUAGE];
}
