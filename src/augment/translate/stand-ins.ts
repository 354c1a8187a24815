import type { Pattern } from '../template.js';

/** Words that take the slots' places, since translators mangle braces and translate labels. */
export interface StandInKind {
  word(index: number): string;
  /** Finds every word of the kind, also where a language has attached an ending to it. */
  finder: RegExp;
}

const NAMES = ['Zorbu', 'Kelvo', 'Mirko', 'Denko', 'Tarvi'];

/** In the order that they are tried. Codes are not transliterated; names read more like a sentence. */
export const STAND_IN_KINDS: readonly StandInKind[] = [
  { word: (index) => `X${index + 1}`, finder: /(?<![a-z])x\d+/giu },
  {
    word: (index) => `${NAMES[index % NAMES.length]}${Math.floor(index / NAMES.length) || ''}`,
    finder: new RegExp(`(?:${NAMES.join('|')})\\d*`, 'giu'),
  },
];

export interface Disguise {
  text: string;
  /** The answer as a template, or why its slots cannot be put back. */
  restore(answer: string): Pattern | string;
}

export function disguise({ pieces, slots }: Pattern, { word, finder }: StandInKind): Disguise {
  // The template's own words, as in "{CORP} x1 carbon", are not stand-ins.
  const own = new Set(pieces.join(' ').toLowerCase().match(finder));
  const words: string[] = [];
  for (let index = 0; words.length < slots.length; index++) {
    if (!own.has(word(index).toLowerCase())) words.push(word(index));
  }
  const slotOf = new Map(words.map((standIn, place) => [standIn.toLowerCase(), slots[place]!]));

  function restore(answer: string): Pattern | string {
    const found = [...answer.matchAll(finder)].filter(([match]) => !own.has(match.toLowerCase()));
    const keys = found.map(([match]) => match.toLowerCase());
    if (keys.some((key) => !slotOf.has(key))) return 'a slot was invented';
    if (new Set(keys).size < keys.length) return 'a slot was repeated';
    if (keys.length < slots.length) return 'a slot was lost';
    const starts = [0, ...found.map((match) => match.index + match[0].length)];
    const restored = {
      pieces: starts.map((start, place) => answer.slice(start, found[place]?.index)),
      slots: keys.map((key) => slotOf.get(key)!),
    };
    return /[{}]/.test(restored.pieces.join('')) ? 'braces were added' : restored;
  }

  return { text: pieces.map((piece, place) => piece + (words[place] ?? '')).join(''), restore };
}
