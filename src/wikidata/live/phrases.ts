import { tally } from '../../platform/collections.js';
import { normalForm } from '../../text/normal-form.js';

const LONGEST_PHRASE = 3;
const PHRASES_OF_EACH_LENGTH = 10_000;
/** Wikidata's limit on a label. */
const LONGEST_NAME = 250;

/** A training sentence. */
export interface Text {
  tokens: readonly string[];
  mentions: readonly { start: number; end: number }[];
}

/** Tokens with a space between them. */
export interface Phrase {
  text: string;
  isMention: boolean;
}

/** A long phrase is counted only if both its shorter parts were frequent, which bounds the memory. */
function frequentUnlabelled(texts: readonly Text[]): string[] {
  const kept = new Set<string>();
  for (let length = 1; length <= LONGEST_PHRASE; length++) {
    const counts = new Map<string, number>();
    for (const { tokens, mentions } of texts) {
      for (let start = 0, end = length; end <= tokens.length; start++, end++) {
        if (mentions.some((mention) => mention.start < end && start < mention.end)) continue;
        const words = tokens.slice(start, end);
        if (length === 1 || [words.slice(1), words.slice(0, -1)].every((part) => kept.has(part.join(' '))))
          tally(counts, words.join(' '));
      }
    }
    for (const [text] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, PHRASES_OF_EACH_LENGTH)) kept.add(text);
  }
  return [...kept].filter((text) => [text.split(' ')[0]!, text.split(' ').at(-1)!].every((word) => normalForm(word)));
}

/** What to look up: every mention, and the frequent other phrases, which show the classes that hit ordinary words. */
export function phrasesOf(texts: readonly Text[]): Phrase[] {
  const names = new Set(
    texts.flatMap(({ tokens, mentions }) => mentions.map(({ start, end }) => tokens.slice(start, end).join(' '))),
  );
  return [...new Set([...names, ...frequentUnlabelled(texts)])]
    .filter((text) => text.length <= LONGEST_NAME && normalForm(text))
    .map((text) => ({ text, isMention: names.has(text) }));
}

/** Undoes what tokenising did to the spaces. */
export function asWritten(text: string): string {
  return text
    .replace(/ ?([-/]) ?/g, '$1')
    .replace(/ (?=[.,:;!?)'’])|(?<=\() /g, '')
    .replace(
      /(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}·]) | (?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}·])/gu,
      '',
    );
}

/** The ways in which Wikidata may write a phrase. Its index is of exact strings, and corpora are often lower-cased. */
export function spellingsOf(text: string, lang: string): string[] {
  // Turkish capitalises i as İ, but not in the foreign names that it borrows.
  const locales = /^(tr|az)\b/.test(lang) ? ['tr', 'en'] : ['en'];
  const spellings = [text, asWritten(text)].flatMap((form) =>
    locales.flatMap((locale) => {
      const lower = form.toLocaleLowerCase(locale).replaceAll('i\u0307', 'i');
      const raise = (letters: RegExp): string => lower.replace(letters, (letter) => letter.toLocaleUpperCase(locale));
      return [
        form,
        lower,
        raise(/^\p{L}/u),
        raise(/(?<=^|[ \-/.(])\p{L}/gu),
        // Titles and surnames leave their short inner words small: "Bank of America", "Ludwig van Beethoven".
        raise(/^\p{L}|(?<=[ -])\p{L}(?=\S{2}|\S*$)/gu),
        raise(/^\p{L}|(?<=[ -])\p{L}(?=\S{3}|\S*$)/gu),
        // "BBC News", "Arsenal FC".
        raise(/^\p{L}{1,3}(?= )|(?<=^| )\p{L}/gu),
        raise(/(?<= )\p{L}{1,3}$|(?<=^| )\p{L}/gu),
        raise(/.+/g),
      ];
    }),
  );
  return [...new Set(spellings.map((spelling) => spelling.normalize()))];
}
