// A document's spans, gathered by name, with the words around them.
import { initialsOf } from '../gazetteer/items/name-forms.js';
import { getOrCreate, memoized } from '../platform/collections.js';
import type { NormalForm } from '../text/normal-form.js';
import { keysIn, stemsIn, wordsIn } from '../text/stems.js';
import type { Extent } from '../text/tokens.js';

export interface Mention extends Extent {
  label?: string | undefined;
}

/** The mentions that have one name and one label. They get one item. */
export interface NameGroup {
  /** As its first mention writes it. */
  name: string;
  key: string;
  /** The keys of its words. */
  words: string[];
  label: string | undefined;
  /** Indexes into the document's mentions. */
  members: number[];
}

/** How a name is a short form of a longer one in the same document. */
export type Relation = 'lastWords' | 'firstWords' | 'innerWords' | 'initials';

export interface Context {
  /** The keys of the words on one side of a mention, the nearest first. */
  sides: { words: string[]; isBefore: boolean }[];
  /** The stems of the capitalised words that follow a mention after a comma. */
  regions: string[];
  /** The stems of the text around the name's first mention. */
  passage: ReadonlySet<string>;
}

/** In characters. */
const SIDE_LENGTH = 120;
const PASSAGE_LENGTH = 3000;
const REGION = /^ ?, \p{Lu}\p{L}{3,}/u;
const MAX_CONTEXTS = 3;
const MAX_LONGER_NAMES = 20;

/** The longest names come first, so that each is linked before its short forms. */
export function groupMentions(text: string, mentions: readonly Mention[], keyOf: NormalForm): NameGroup[] {
  const groups = new Map<string, NameGroup>();
  mentions.forEach(({ start, end, label }, index) => {
    const name = text.slice(start, end);
    const key = keyOf(name);
    const create = (): NameGroup => ({ name, key, words: keysIn(name.replace(/['’]s$/i, '')), label, members: [] });
    if (key) getOrCreate(groups, `${key} ${label ?? ''}`, create).members.push(index);
  });
  return [...groups.values()].sort((a, b) => b.words.length - a.words.length || b.members.length - a.members.length);
}

export function contextFinder(text: string, mentions: readonly Mention[]): (group: NameGroup) => Context {
  // Passages overlap by half, so that a mention is never near the end of its own.
  const step = PASSAGE_LENGTH / 2;
  const passageAt = memoized(
    (index: number) => new Set(stemsIn(text.slice(index * step, index * step + PASSAGE_LENGTH))),
    1000,
  );
  return ({ members }) => ({
    sides: members.slice(0, MAX_CONTEXTS).flatMap((index) => {
      const { start, end } = mentions[index]!;
      return [
        { words: keysIn(text.slice(Math.max(0, start - SIDE_LENGTH), start)).reverse(), isBefore: true },
        { words: keysIn(text.slice(end, end + SIDE_LENGTH)), isBefore: false },
      ];
    }),
    regions: members.slice(0, MAX_CONTEXTS).flatMap((index) => {
      const { end } = mentions[index]!;
      return stemsIn(REGION.exec(text.slice(end, end + SIDE_LENGTH))?.[0] ?? '');
    }),
    passage: passageAt(Math.max(0, Math.round(mentions[members[0]!]!.start / step) - 1)),
  });
}

function relationOf(short: readonly string[], long: readonly string[]): Relation | undefined {
  if (short.length >= long.length || !short.every((word) => long.includes(word))) return undefined;
  if (short.at(-1) === long.at(-1)) return 'lastWords';
  return short[0] === long[0] ? 'firstWords' : 'innerWords';
}

/** Finds the names of a document that a shorter one may stand for. */
export class LongerNames<Named extends NameGroup> {
  private readonly byWord = new Map<string, Named[]>();
  private readonly byInitials = new Map<string, Named[]>();

  add(named: Named): void {
    if (named.words.length < 2) return;
    for (const word of new Set(named.words)) getOrCreate(this.byWord, word, () => []).push(named);
    const initials = [initialsOf(wordsIn(named.name)).toLowerCase(), named.words.map(([first]) => first).join('')];
    for (const key of new Set(initials)) if (key.length > 1) getOrCreate(this.byInitials, key, () => []).push(named);
  }

  of({ key, words }: NameGroup): { longer: Named; relation: Relation }[] {
    const sharing = (this.byWord.get(words[0] ?? '') ?? []).slice(0, MAX_LONGER_NAMES).flatMap((longer) => {
      const relation = relationOf(words, longer.words);
      return relation ? { longer, relation } : [];
    });
    const abbreviated = (this.byInitials.get(key) ?? []).slice(0, MAX_LONGER_NAMES);
    return [...sharing, ...abbreviated.map((longer) => ({ longer, relation: 'initials' as const }))];
  }
}
