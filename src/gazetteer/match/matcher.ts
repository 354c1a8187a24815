import { sameExtent, type Span } from '../../corpus/tags.js';
import { type NormalForm, wordKey } from '../../text/normal-form.js';

/** The ways in which a match is found. */
export const HOWS = ['name', 'added', 'borrowed', 'spelling', 'inflection', 'sound'] as const;
export type How = (typeof HOWS)[number];

export interface Match extends Span {
  /** The Wikidata items of this name and label, the likeliest first. Empty for a name from a user's list. */
  ids: string[];
  how: How;
}

export type Matcher = (tokens: readonly string[]) => Match[];

/**
 * Another way of finding names, from its own file in the gazetteer's folder. Its matches count only at extents that
 * have no other match, and that are not an ordinary or blocked phrase.
 */
export interface ExtraMatcher {
  match: Matcher;
  /** In tokens. A matcher that gives it looks at nothing outside a match, so a long text can be shown to it in slices. */
  longestMatch?: number;
  close?(): void;
}

const TOKENS_PER_SLICE = 256;

/** What the matcher finds in all the tokens at once. */
export async function matchInSlices(
  { match, longestMatch }: ExtraMatcher,
  tokens: readonly string[],
  pause: () => Promise<void>,
): Promise<Match[]> {
  if (longestMatch === undefined) return match(tokens);
  const matches: Match[] = [];
  for (let first = 0; first < tokens.length; first += TOKENS_PER_SLICE) {
    for (const found of match(tokens.slice(first, first + TOKENS_PER_SLICE + longestMatch)))
      if (found.start < TOKENS_PER_SLICE)
        matches.push({ ...found, start: first + found.start, end: first + found.end });
    await pause();
  }
  return matches;
}

export interface MatcherSource {
  folder: string;
  keyOf: NormalForm;
  /** Whether the user blocked a name. A matcher that has its own names must leave those out. */
  isBlocked(key: string, label: string): boolean;
}

/** The first stored key that does not sort before `prefix`. A sorted index that answers this serves as a trie. */
export type KeyFrom = (prefix: string) => string | undefined;

export interface Phrase {
  start: number;
  end: number;
  key: string;
}

/** Punctuation has no key, so it may occur inside a name. This many such tokens in a row end a name. */
export const LONGEST_GAP = 3;

/** Every run of whole tokens that is a stored key, by start and then by length. */
export function findPhrases(tokens: readonly string[], keyFrom: KeyFrom): Phrase[] {
  const keys = tokens.map(wordKey);
  const phrases: Phrase[] = [];
  const follow = (start: number, opening: string): void => {
    let key = opening;
    let gap = 0;
    for (let end = start + 1; end <= keys.length && gap < LONGEST_GAP; end++) {
      gap = keys[end - 1] ? 0 : gap + 1;
      if (gap > 0) continue;
      key += keys[end - 1]!;
      const found = keyFrom(key);
      if (!found?.startsWith(key)) break;
      if (found === key) phrases.push({ start, end, key });
    }
  };
  keys.forEach((first, start) => {
    if (first) follow(start, '');
    // So that the corpus shows whether a name such as .NET or .it is one.
    if (tokens[start]!.startsWith('.') && keyFrom('.')?.startsWith('.')) follow(start, '.');
  });
  return phrases;
}

/** Each token's tags under all the matches, overlapping ones too: the GAIN paper's Table 2. */
export function featuresOf(matches: readonly Span[], length: number): string[][] {
  const tags = Array.from({ length }, () => new Set<string>());
  for (const { start, end, label } of matches) {
    for (let index = start; index < end; index++) tags[index]!.add(`${index === start ? 'B' : 'I'}-${label}`);
  }
  const order = (tag: string): string => `${tag.slice(2)} ${tag[0]}`;
  return tags.map((tag) => (tag.size > 0 ? [...tag].sort((a, b) => (order(a) < order(b) ? -1 : 1)) : ['O']));
}

/** Matches in raw text, as they are shown to users. */
export function withTexts(text: string, matches: readonly Match[]): (Match & { text: string })[] {
  return matches.map(({ start, end, label, ids, how }) => ({
    start,
    end,
    text: text.slice(start, end),
    label,
    ids,
    how,
  }));
}

/** The leftmost-longest extents, each with all its labels. */
export function leftmostLongest<M extends Span>(matches: readonly M[]): M[] {
  const chosen: M[] = [];
  for (const match of [...matches].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = chosen.at(-1);
    if (!last || match.start >= last.end || sameExtent(match, last)) chosen.push(match);
  }
  return chosen;
}

/** Leftmost-longest, and of a name's labels the one with the most items. */
export function likeliestMatches(matches: readonly Match[]): Match[] {
  const longest = leftmostLongest(matches.toSorted((a, b) => b.ids.length - a.ids.length));
  return longest.filter((found, index) => index === 0 || !sameExtent(found, longest[index - 1]!));
}
