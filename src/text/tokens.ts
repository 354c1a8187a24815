import { UNSPACED } from './scripts.js';

/** How a corpus writes its tokens, so that raw text and new names can be written the same way. */
export interface TextStyle {
  lowerCase: boolean;
  /** Whether punctuation at a word's edge is a token of its own. */
  splitsPunctuation: boolean;
  /** How Chinese, Japanese, Thai and the like are cut. */
  unspaced: 'characters' | 'words';
  /** Endings that are tokens of their own, such as 's. Lower case. */
  clitics: string[];
  /** Words that keep their full stop, such as inc. Lower case. */
  abbreviations: string[];
}

export const PLAIN_STYLE: TextStyle = {
  lowerCase: false,
  splitsPunctuation: true,
  unspaced: 'characters',
  clitics: ["'s"],
  abbreviations: [],
};

/** `text` is the source's own, from `start` up to `end` in JavaScript string indexes. */
export interface Token {
  text: string;
  start: number;
  end: number;
}

const UNSPACED_RUNS = new RegExp(`((?:${UNSPACED.source}[\\p{M}ーﾞﾟ]*)+|[，。、；：？！（）《》「」『』【】])`, 'u');
/** Punctuation, but for a # or @ that opens a hashtag or handle, and the # of C#. */
const OPENING = /^(?:(?![#@][\p{L}\p{N}_])[\p{P}\p{Sc}<>])+/u;
const CLOSING = /(?!#)[\p{P}<>]/u;
const INITIALS = /^(?:\p{L}\p{M}*\.){1,6}$/u;
const wordSegmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** Each mark is a token, but a run of one mark, such as an ellipsis, stays together. */
function marksOf(punctuation: string): string[] {
  return punctuation.match(/(.)\1*/gsu) ?? [];
}

function splitClitic(word: string, style: TextStyle): string[] {
  const ending = (clitic: string): string => word.slice(-clitic.length).toLowerCase().replace('’', "'");
  const clitic = style.clitics.find((candidate) => word.length > candidate.length && ending(candidate) === candidate);
  return clitic ? [word.slice(0, -clitic.length), word.slice(-clitic.length)] : [word];
}

function splitWord(word: string, style: TextStyle): string[] {
  if (!style.splitsPunctuation) return splitClitic(word, style);
  if (style.clitics.includes(word)) return [word];
  const start = OPENING.exec(word)?.[0].length ?? 0;
  let end = word.length;
  while (end > start && CLOSING.test(word.charAt(end - 1))) end--;
  const dotted = word.slice(start, end + 1);
  if (INITIALS.test(dotted) || style.abbreviations.includes(dotted.normalize().toLowerCase()))
    end = start + dotted.length;
  return [...marksOf(word.slice(0, start)), ...splitClitic(word.slice(start, end), style), ...marksOf(word.slice(end))];
}

function splitUnspaced(run: string, style: TextStyle): string[] {
  if (style.unspaced === 'characters') return run.match(/.[\p{M}ﾞﾟ]*/gsu) ?? [];
  return Array.from(wordSegmenter.segment(run), ({ segment }) => segment);
}

export function tokenize(text: string, style: TextStyle): Token[] {
  const tokens: Token[] = [];
  for (const chunk of text.matchAll(/[^\s\u200b]+/gu)) {
    const runs = chunk[0].split(UNSPACED_RUNS);
    let start = chunk.index;
    // Splitting on a capture group leaves the captured runs at the odd places.
    for (const piece of runs.flatMap((run, place) => (place % 2 ? splitUnspaced(run, style) : splitWord(run, style)))) {
      if (piece) tokens.push({ text: piece, start, end: start + piece.length });
      start += piece.length;
    }
  }
  return tokens;
}

/** A token as the style's corpus would spell it. */
export function spell(token: string, style: TextStyle): string {
  return (style.lowerCase ? token.toLowerCase() : token).normalize();
}

/** Narrows a stretch of text past the quotes and sentence marks at its edges, which some corpora leave on their tokens. */
export function trimPunctuation(text: string, { start, end }: Omit<Token, 'text'>): Omit<Token, 'text'> {
  const pieces = tokenize(text.slice(start, end), { ...PLAIN_STYLE, clitics: [] });
  const words = pieces.filter((piece) => !/^[\p{Terminal_Punctuation}\p{Quotation_Mark}]+$/u.test(piece.text));
  return words.length > 0 ? { start: start + words[0]!.start, end: start + words.at(-1)!.end } : { start, end };
}
