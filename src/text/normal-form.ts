import { simplified } from './chinese.js';

/** Gazetteers and models record this; raise it with any change to `normalForm`. */
export const NORMAL_FORM_VERSION = 1;

const NOT_ASCII = /[\u0080-\uffff]/;
const IGNORED_ASCII = /[^a-z0-9$+<=>^`|~]+/g;
const IGNORED = /[\p{P}\p{Z}\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}]+/gu;

/** Marks that writers put in or leave out as they please. */
const OPTIONAL_MARKS = new RegExp(
  [
    '(?<=[iı])\\u0307+', // Lower-casing İ leaves its dot.
    '(?<=\\p{sc=Cyrillic})[\\u0300\\u0301]+', // Stress.
    '[\\u064b-\\u065f\\u0670]|\\u0640', // Arabic vowel marks, and the tatweel that stretches a word.
    '\\u093c', // The Devanagari nukta.
  ].join('|'),
  'gu',
);
/** Hindi writes a nasal before a stop either as a half letter or as a dot: हिन्दी, हिंदी. */
const HALF_NASAL = /[ङञणन]्(?=[क-घच-झट-ढत-ध])|म्(?=[प-भ])/gu;

/** Each spelling, with the characters that stand for it. */
const VARIANTS: Record<string, string> = {
  ...{ i: 'ı', ss: 'ß', σ: 'ς' },
  ...{ е: 'ёѐ', и: 'ѝ' },
  ...{ ا: 'آأإٱ', ی: 'يىئ', ک: 'ك', ه: 'ةۀ', و: 'ؤ' },
  ...{ न: '\u0929', र: '\u0931', ळ: '\u0934', आ: 'ऑ', '\u093e': '\u0949', '\u0902': '\u0901' },
  // Bangla says long and short i and u alike, and spelling reform has left both in use.
  ...{ ত্: 'ৎ', ই: 'ঈ', উ: 'ঊ', '\u09bf': '\u09c0', '\u09c1': '\u09c2' },
};
/** Of the Arabic, Persian, Devanagari and Bangla digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6];

const FOLDED = new Map([
  ...Object.entries(VARIANTS).flatMap(([usual, others]) => [...others].map((other) => [other, usual] as const)),
  ...ZEROS.flatMap((zero) => [...'0123456789'].map((digit) => [String.fromCharCode(zero + +digit), digit] as const)),
]);
const FOLDABLE = new RegExp(`[${[...FOLDED.keys()].join('')}\\p{sc=Han}]`, 'gu');

/**
 * The key under which a name is stored and matched: no case, spaces, punctuation, invisible characters or variant
 * letters. It works on one letter with its marks at a time, so a text has the same key however it is cut into tokens.
 */
export function normalForm(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase().replace(IGNORED_ASCII, '');
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(OPTIONAL_MARKS, '')
    .replace(FOLDABLE, (character) => FOLDED.get(character) ?? simplified(character))
    .replace(HALF_NASAL, '\u0902')
    .replace(IGNORED, '');
}

export function keyOfTokens(tokens: readonly string[]): string {
  return tokens.map(normalForm).join('');
}
