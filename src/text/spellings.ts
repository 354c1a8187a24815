import anyAscii from 'any-ascii';
import { baseLanguage } from './languages.js';

/** Shorter words differ from others by their accents alone too often: Bär and bar. */
const SHORTEST = 5;
const ACCENTED = /(?![a-z])\p{sc=Latin}\p{M}*|[a-z]\p{M}+/gu;

const GERMAN = { ä: 'ae', ö: 'oe', ü: 'ue' };
const NORDIC = { å: 'aa', ø: 'oe' };
/** The letters that a language writes out as two when the keyboard lacks them. */
const DIGRAPHS: Record<string, Record<string, string>> = { de: GERMAN, da: NORDIC, nb: NORDIC, nn: NORDIC };

const KATAKANA_V: Record<string, string> = { ヴァ: 'バ', ヴィ: 'ビ', ヴェ: 'ベ', ヴォ: 'ボ', ヴ: 'ブ' };

/**
 * The other keys that a name has when it is typed without accents: münchen is munchen, and in German muenchen.
 * Japanese may write a v as a b, and leave a last long vowel short.
 */
export function spellingsOf(key: string, lang: string): string[] {
  if (key.length < SHORTEST) return [];
  if (/ヴ|ー$/.test(key)) return [key.replace(/ヴ[ァィェォ]?/g, (v) => KATAKANA_V[v]!).replace(/ー$/, '')];
  const typed = (digraphs: Record<string, string> = {}): string =>
    key.replace(
      ACCENTED,
      (letter) => digraphs[letter] ?? (anyAscii(letter).toLowerCase().replace(/\W/g, '') || letter),
    );
  const bare = typed();
  return bare === key ? [] : [...new Set([bare, typed(DIGRAPHS[baseLanguage(lang)])])];
}
