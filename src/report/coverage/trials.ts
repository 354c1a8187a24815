// What edits of a gazetteer would do to its matches in a corpus.
import type { Sentence } from '../../corpus/sentence.js';
import { sameSpan } from '../../corpus/tags.js';
import { compareMatches } from '../../gazetteer/coverage.js';
import { type Edit, readAppliedEdits } from '../../gazetteer/edits/edits.js';
import { withoutReplaced } from '../../gazetteer/edits/edits-file.js';
import type { Matcher } from '../../gazetteer/match/matcher.js';
import { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import { itemNumber, qid } from '../../wikidata/item.js';

/** Far above any item's number. */
const FIRST_MARKER = 1e14;

export interface TriedEdit extends Edit {
  action: 'add' | 'block';
  label: string;
}

export interface Effect {
  /** Mentions that get their match. */
  gained: number;
  /** Mentions that lose it, or that a longer match then hides. */
  lost: number;
  /** The change in the number of wrong matches. */
  falseHits: number;
}

interface Outcome {
  /** For each mention: 0 if it has no match, 1 if a longer one hides it, and else 2. */
  mentions: number[];
  falseHits: number;
}

function outcomeOf(match: Matcher, sentence: Sentence): Outcome {
  const { mentions, matches } = compareMatches(match, sentence);
  return {
    mentions: mentions.map((mention) =>
      mention.match ? 1 + Number(matches.some((each) => sameSpan(each, mention))) : 0,
    ),
    falseHits: matches.filter(({ isRight }) => !isRight).length,
  };
}

function effectOf(before: readonly Outcome[], after: readonly Outcome[]): Effect {
  const effect = { gained: 0, lost: 0, falseHits: 0 };
  after.forEach(({ mentions, falseHits }, sentence) => {
    const old = before[sentence]!;
    effect.gained += mentions.filter((state, mention) => state > old.mentions[mention]!).length;
    effect.lost += mentions.filter((state, mention) => state < old.mentions[mention]!).length;
    effect.falseHits += falseHits - old.falseHits;
  });
  return effect;
}

/** Lends the matcher that the edit commands would leave. */
function withEdits<T>(folder: string, tried: readonly TriedEdit[], use: (match: Matcher) => T): T {
  const { add, block } = readAppliedEdits(folder);
  const edited = (action: TriedEdit['action'], earlier: Edit[]): Edit[] => [
    ...withoutReplaced(earlier, tried),
    ...tried.filter((edit) => edit.action === action),
  ];
  const gazetteer = new Gazetteer(folder, { edits: { add: edited('add', add), block: edited('block', block) } });
  try {
    return use(gazetteer.match);
  } finally {
    gazetteer.close();
  }
}

const outcomesOf = (folder: string, edits: readonly TriedEdit[], sentences: readonly Sentence[]): Outcome[] =>
  withEdits(folder, edits, (match) => sentences.map((sentence) => outcomeOf(match, sentence)));

/** The sentences that have each edit's name, in any form. The names are added with marker ids, which their matches carry. */
function sentencesOf(folder: string, edits: readonly TriedEdit[], sentences: readonly Sentence[]): Set<Sentence>[] {
  const found = edits.map(() => new Set<Sentence>());
  const markers = edits.map((edit, index): TriedEdit => ({ ...edit, action: 'add', id: qid(FIRST_MARKER + index) }));
  withEdits(folder, markers, (match) => {
    for (const sentence of sentences)
      for (const id of match(sentence.tokens).flatMap(({ ids }) => ids))
        found[itemNumber(id) - FIRST_MARKER]?.add(sentence);
  });
  return found;
}

/** Each edit's effect on its own. Opening a gazetteer is slow, so edits that share no sentence are tried together. */
export function tryEdits(folder: string, edits: readonly TriedEdit[], sentences: readonly Sentence[]): Effect[] {
  const affected = sentencesOf(folder, edits, sentences).map((found) => [...found]);
  const rounds: { indexes: number[]; taken: Set<Sentence> }[] = [];
  affected.forEach((found, index) => {
    let round = rounds.find(({ taken }) => !found.some((sentence) => taken.has(sentence)));
    if (!round) rounds.push((round = { indexes: [], taken: new Set() }));
    round.indexes.push(index);
    for (const sentence of found) round.taken.add(sentence);
  });
  const outcomesFor = (match: Matcher, index: number): Outcome[] =>
    affected[index]!.map((sentence) => outcomeOf(match, sentence));
  const before = withEdits(folder, [], (match) => edits.map((_, index) => outcomesFor(match, index)));
  const effects = new Array<Effect>(edits.length);
  for (const { indexes } of rounds) {
    const tried = indexes.map((index) => edits[index]!);
    withEdits(folder, tried, (match) => {
      for (const index of indexes) effects[index] = effectOf(before[index]!, outcomesFor(match, index));
    });
  }
  return effects;
}

/** Gives the effect of any edits together, on all the sentences. */
export function tryTogether(folder: string, sentences: readonly Sentence[]): (edits: readonly TriedEdit[]) => Effect {
  const before = outcomesOf(folder, [], sentences);
  return (edits) => effectOf(before, outcomesOf(folder, edits, sentences));
}
