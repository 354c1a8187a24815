import { cutStart, type Rules } from './rules.js';
import { romanized, type Spoken, spokenPieces } from './sound.js';

// A capital A inside a sentence is a letter, as in "vitamin A".
const ARTICLE = /(?:(?<=^|[\s("“])(a)n?|(?<=^\s*|[.?!:]\s+)(A)n?)(?=\s+["“'‘(]?$)/;
const POSSESSIVE = /^['’]s(?![\p{L}\p{N}])/iu;

const SILENT_H = /^(?:hour|heir|hono|honest)/;
/** Vowel letters that are said with a y or a w first: a euro, a unit, a one. */
const GLIDE = /^(?:eu|ew|once|one$|uk|uni(?![mn]|de)|u[bfglrstv][aeiou]|uran|uig|oua)/;

function startsWithVowel({ readAs, text }: Spoken): boolean {
  // Eleven and eighteen lead 11, 18,000 and the year 1812, but not 110.
  if (readAs === 'number') return /^8|^1[18](?:\d\d|(?:\d{3})*)$/.test(text);
  const word = romanized(text);
  if (readAs === 'letters') return /^[aefhilmnorsx]/.test(word) && !/^Mc$/.test(text);
  return SILENT_H.test(word) || /^(?:xbox|yv)/.test(word) || (/^[aeiou]/.test(word) && !GLIDE.test(word));
}

export const ENGLISH: Rules = {
  agree(before, name, text) {
    const [ending, after] = cutStart(text, POSSESSIVE);
    const [first] = spokenPieces(name);
    if (!first) return { before, ending, after };
    return { before: before.replace(ARTICLE, startsWithVowel(first) ? '$1$2n' : '$1$2'), ending, after };
  },
  isEnding: (token) => /^['’]s$/i.test(token),
};
