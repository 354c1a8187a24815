import anyAscii from 'any-ascii';

/** A piece of a name, and whether it is read as a number, by the names of its letters, or as a word. */
export interface Spoken {
  readAs: 'number' | 'letters' | 'word';
  text: string;
}

// Capitals after small letters are a piece of their own, as in macOS. Thousands stay with their number.
const PIECES = /\p{Nd}+(?:[.,]\p{Nd}{3}(?!\p{Nd}))*|\p{L}(?:(?!(?<=\p{Ll})\p{Lu})[\p{L}\p{M}])*/gu;

// One letter alone is as often a letter (Malcolm X) as a numeral.
const ROMAN = ['II', 'III', 'IV', undefined, 'VI', 'VII', 'VIII', 'IX'];

export const isLatin = (word: string): boolean => /^[\p{Script=Latin}\p{M}]+$/u.test(word);

/** A word of any script in the letters a to z. */
export const romanized = (word: string): string =>
  anyAscii(word)
    .toLowerCase()
    .replace(/[^a-z]/g, '');

function isSpelledOut(word: string): boolean {
  // Scripts without case have no acronyms to see, and some leave their vowels unwritten.
  if (word.toLowerCase() === word.toUpperCase()) return false;
  const letters = romanized(word);
  if (letters.length === 1 || !/[aeiouy]/.test(letters)) return true;
  // Longer capitals are read as a word if they can be: NATO, but HDMI.
  const isHard = /^(?!s[cpt][hlr]|[ct]hr)[^aeiouy]{3}|^.[^aeiouy]{3}$/.test(letters);
  return word === word.toUpperCase() && ([...word].length <= 3 || isHard);
}

function spoken(piece: string): Spoken {
  if (/^\p{Nd}/u.test(piece)) return { readAs: 'number', text: anyAscii(piece).replace(/\D/g, '') };
  if (ROMAN.includes(piece)) return { readAs: 'number', text: String(ROMAN.indexOf(piece) + 2) };
  return { readAs: isSpelledOut(piece) ? 'letters' : 'word', text: piece };
}

/** The words and numbers of a name, without its punctuation. */
export function spokenPieces(name: string): Spoken[] {
  // The s of McDonald's is no letter on its own.
  const text = name.normalize().replace(/(?<=\p{L})['’](?=\p{L})/gu, '');
  return (text.match(PIECES) ?? []).map(spoken);
}
