import { memoizedByWord } from './keyed-tokens.js';
import { wordKey } from './normal-form.js';
import { UNSPACED } from './scripts.js';

const WORD = new RegExp(`${UNSPACED.source}|[[\\p{L}\\p{M}\\p{N}]--${UNSPACED.source}]+`, 'gv');
/** Cutting a word short joins its forms in most languages: Germany and German, novel and novelist. */
const STEM_LENGTH = 5;

const keyOfWord = memoizedByWord(wordKey);

/** A text's runs of letters and digits. In a script without spaces, each character is one. */
export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

export const keysIn = (text: string): string[] => wordsIn(text).map(keyOfWord);

export const stemOf = (key: string): string => key.slice(0, STEM_LENGTH);

export const stemsIn = (text: string): string[] => [...new Set(keysIn(text).map(stemOf))];
