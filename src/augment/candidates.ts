// Which names can stand where a mention does.
import type { Mention } from '../corpus/sentence.js';
import type { Entry } from '../gazetteer/store/entries.js';
import { getOrCreate, memoized } from '../platform/collections.js';
import { agree } from '../text/agreement/index.js';
import { hasCapital } from '../text/case.js';
import { baseLanguage } from '../text/languages.js';
import { keyOfTokens, wordKey } from '../text/normal-form.js';
import type { Locale } from './locale.js';

const ARTICLES: Record<string, string[]> = {
  de: 'der die das des dem den ein eine eines einem einen einer im am zum zur vom beim ins'.split(' '),
  en: ['the', 'a', 'an'],
  es: 'el la los las un una del al'.split(' '),
  fr: "le la les l' un une du au aux".split(' '),
  it: "il lo la l' i gli le un uno una del della al alla nel nella".split(' '),
  nl: ['de', 'het', 'een'],
  pt: 'o os as um uma do da dos das no na ao'.split(' '),
};
const LONGEST_ABBREVIATION = 8;

/** Whether it is one short word whose letters come in the name in that order, from its first. */
function abbreviates(short: readonly string[], long: readonly string[]): boolean {
  const letters = [...keyOfTokens(short)];
  if (short.length > 1 || long.length < 2 || letters.length < 2 || letters.length > LONGEST_ABBREVIATION) return false;
  const name = keyOfTokens(long);
  let next = 0;
  return name.startsWith(letters[0]!) && letters.every((letter) => (next = name.indexOf(letter, next) + 1) > 0);
}

/** Whether the mention is one half of "national hockey league ( nhl )", in either order. */
function hasAbbreviation(tokens: readonly string[], mention: Mention, mentions: readonly Mention[]): boolean {
  return mentions.some(({ start, end }) => {
    const close = tokens[end] === '(' ? tokens.indexOf(')', end) : -1;
    if (close < 0 || mention.start < start || mention.end > close) return false;
    const outside = tokens.slice(start, end);
    const inside = tokens.slice(end + 1, close);
    return abbreviates(inside, outside) || abbreviates(outside, inside);
  });
}

/** A common noun has no capital in Wikidata. It shares its article with any other, and a name with those that share a word. */
function groupsOf(words: readonly string[], isCommonNoun: boolean): string[] {
  return isCommonNoun ? ['common noun'] : [`last ${wordKey(words.at(-1)!)}`, `first ${wordKey(words[0]!)}`];
}

/**
 * Gives the names that can replace each of a sentence's mentions: none, if it must stay. Wikidata does not say which
 * names take an article, so after one a name must have the mention's last or first word, as two leagues have.
 */
export function candidateFinder({
  lang,
  names,
}: Locale): (tokens: readonly string[], mentions: readonly Mention[]) => (readonly Entry[])[] {
  const articles = ARTICLES[baseLanguage(lang)] ?? [];
  const byGroup = memoized((entries: readonly Entry[]) => {
    const groups = new Map<string, Entry[]>();
    for (const entry of entries) {
      const words = entry.name.split(' ');
      if (articles.includes(words[0]!.toLowerCase())) continue;
      for (const group of groupsOf(words, !hasCapital(entry.name))) getOrCreate(groups, group, () => []).push(entry);
    }
    return groups;
  });
  const agreeing = memoized((entries: readonly Entry[]) =>
    memoized((before: string) => entries.filter(({ name }) => agree(lang, before, name, '').before === before)),
  );

  return (tokens, mentions) =>
    mentions.map((mention) => {
      const { start, end, key } = mention;
      if (mentions.some((other) => other.key === key && hasAbbreviation(tokens, other, mentions))) return [];
      const article = tokens[start - 1]?.toLowerCase() ?? '';
      if (!articles.includes(article)) return names.near(mention);
      const entry = names.entryFor(mention);
      const groups = groupsOf(tokens.slice(start, end), entry !== undefined && !hasCapital(entry.name));
      const fitting = groups.flatMap((group) => {
        const entries = byGroup(names.near(mention)).get(group);
        return entries ? [agreeing(entries)(`${article} `)] : [];
      });
      return fitting.find((entries) => entries.some((other) => other.key !== key)) ?? [];
    });
}
