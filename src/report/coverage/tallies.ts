import type { Sentence } from '../../corpus/sentence.js';
import { contains, overlaps, sameExtent, type Span } from '../../corpus/tags.js';
import { compareMatches, measureCoverage } from '../../gazetteer/coverage.js';
import type { How, Matcher } from '../../gazetteer/match/matcher.js';
import { getOrCreate, sortedRecord, sum, tally } from '../../platform/collections.js';
import { keyOfTokens } from '../../text/normal-form.js';

/** Words on either side of an example. */
const CONTEXT = 6;

export interface LabelFigures {
  entries: number;
  mentions: number;
  covered: number;
  /** Null for a label with no mentions, as `precision` is for one with no matches. */
  coverage: number | null;
  matches: number;
  right: number;
  precision: number | null;
}

/** The uses of one name under one label. */
export interface Phrase {
  name: string;
  key: string;
  label: string;
  count: number;
}

export interface FalseHit extends Phrase {
  ids: string[];
  how: How;
  /** How often the same match is right. */
  right: number;
  /** What the corpus has there, in its first wrong use. */
  gold: string;
  example: { before: string; after: string };
}

export interface Tallies {
  /** The same as `wikigain coverage` reports. */
  coverage: number;
  precision: number;
  labels: Record<string, LabelFigures>;
  /** The commonest first. */
  misses: Phrase[];
  falseHits: FalseHit[];
}

function goldAt(match: Span, mentions: readonly Span[]): string {
  const gold = mentions.find((mention) => overlaps(mention, match));
  if (!gold) return 'no entity';
  if (sameExtent(gold, match)) return gold.label;
  return `${contains(gold, match) ? 'part of a longer' : 'part of an overlapping'} ${gold.label}`;
}

export function tallyMatches(match: Matcher, entries: Record<string, number>, sentences: readonly Sentence[]): Tallies {
  const counts = new Map<string, Record<'mentions' | 'covered' | 'matches' | 'right', number>>();
  const misses = new Map<string, Phrase>();
  const hits = new Map<string, FalseHit>();
  const rights = new Map<string, number>();
  const countsOf = (label: string): NonNullable<ReturnType<typeof counts.get>> =>
    getOrCreate(counts, label, () => ({ mentions: 0, covered: 0, matches: 0, right: 0 }));
  for (const sentence of sentences) {
    const { mentions, matches } = compareMatches(match, sentence);
    const { tokens } = sentence;
    const phraseOf = ({ start, end, label }: Span): [id: string, Phrase] => {
      const name = tokens.slice(start, end).join(' ');
      const key = keyOfTokens(tokens.slice(start, end));
      return [`${key} ${label}`, { name, key, label, count: 0 }];
    };
    for (const mention of mentions) {
      const [id, phrase] = phraseOf(mention);
      countsOf(mention.label).mentions++;
      if (mention.match) countsOf(mention.label).covered++;
      else getOrCreate(misses, id, () => phrase).count++;
    }
    for (const match of matches) {
      const [id, phrase] = phraseOf(match);
      const { start, end, label, ids, how } = match;
      countsOf(label).matches++;
      if (match.isRight) {
        countsOf(label).right++;
        tally(rights, id);
        continue;
      }
      const before = tokens.slice(Math.max(0, start - CONTEXT), start);
      const after = tokens.slice(end, end + CONTEXT);
      const example = { before: before.join(' '), after: after.join(' ') };
      getOrCreate(hits, id, () => ({ ...phrase, ids, how, right: 0, gold: goldAt(match, mentions), example })).count++;
    }
  }
  for (const [id, hit] of hits) hit.right = rights.get(id) ?? 0;

  const labels = [...counts].map(([label, labelCounts]): [string, LabelFigures] => [
    label,
    {
      entries: Object.hasOwn(entries, label) ? entries[label]! : 0,
      ...labelCounts,
      coverage: labelCounts.mentions > 0 ? labelCounts.covered / labelCounts.mentions : null,
      precision: labelCounts.matches > 0 ? labelCounts.right / labelCounts.matches : null,
    },
  ]);
  const { coverage, precision } = measureCoverage({ match, entries: sum(Object.values(entries)) }, sentences);
  return {
    coverage,
    precision,
    labels: sortedRecord(labels),
    misses: [...misses.values()].sort((a, b) => b.count - a.count),
    falseHits: [...hits.values()].sort((a, b) => b.count - b.right - (a.count - a.right)),
  };
}
