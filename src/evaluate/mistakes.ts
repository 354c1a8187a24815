// Finds what a system got wrong, and keeps the mistakes that it was surest of.
import { overlaps, sameExtent, type Span } from '../corpus/tags.js';
import type { Pair } from './score.js';

export const MISTAKE_KINDS = ['missed', 'spurious', 'wrong label', 'wrong extent'] as const;
export type MistakeKind = (typeof MISTAKE_KINDS)[number];

/** Tokens on each side of a mistake. */
const CONTEXT = 20;

export interface Mistake {
  /** The sentence, or the part of a long one that is near the mistake. */
  tokens: string[];
  /** Only the spans of this mistake. */
  gold: Span[];
  predicted: Span[];
  /** The system's own, if it gave one. */
  confidence?: number | undefined;
  /** The labels under which the gazetteer matches the gold mention, or else the predicted one. */
  listedAs?: string[] | undefined;
  /** In the gold file. */
  line?: number | undefined;
}

export interface MistakesOfKind {
  count: number;
  /** How many had a match in the gazetteer, if there was one to ask. */
  listed?: number;
  /** The most confident first, and otherwise in the file's order. */
  examples: Mistake[];
}

export type Mistakes = Record<MistakeKind, MistakesOfKind>;

type Cluster = Pick<Mistake, 'gold' | 'predicted'>;

/** Gathers the spans that overlap one another. */
function clustersOf(gold: readonly Span[], predicted: readonly Span[]): Cluster[] {
  const clusters: Cluster[] = [];
  const reach = { start: 0, end: 0 };
  for (const span of [...gold, ...predicted].sort((a, b) => a.start - b.start)) {
    if (!overlaps(span, reach)) clusters.push({ gold: [], predicted: [] });
    clusters.at(-1)![gold.includes(span) ? 'gold' : 'predicted'].push(span);
    reach.end = Math.max(reach.end, span.end);
  }
  return clusters;
}

function kindOf({ gold: [expected], predicted: [given] }: Cluster): MistakeKind | undefined {
  if (!expected || !given) return expected ? 'missed' : 'spurious';
  if (!sameExtent(expected, given)) return 'wrong extent';
  return expected.label === given.label ? undefined : 'wrong label';
}

const surestFirst = (a: Mistake, b: Mistake): number => (b.confidence ?? -1) - (a.confidence ?? -1);

export class MistakeFinder {
  private readonly found: Mistakes;

  /** It keeps `most` of each kind. `match` finds a gazetteer's names. */
  constructor(
    private readonly most: number,
    private readonly match?: (tokens: readonly string[]) => Span[],
  ) {
    const none = (): MistakesOfKind => ({ count: 0, ...(match && { listed: 0 }), examples: [] });
    this.found = Object.fromEntries(MISTAKE_KINDS.map((kind) => [kind, none()])) as Mistakes;
  }

  readonly add = ({ sentence: { tokens, line }, gold, predicted, confidences }: Pair): void => {
    let matches: Span[] | undefined;
    for (const cluster of clustersOf(gold, predicted)) {
      const kind = kindOf(cluster);
      if (!kind) continue;
      const spans = [...cluster.gold, ...cluster.predicted];
      const from = Math.max(0, Math.min(...spans.map(({ start }) => start)) - CONTEXT);
      const moved = ({ start, end, label }: Span): Span => ({ start: start - from, end: end - from, label });
      const { start, end } = cluster.predicted[0] ?? spans[0]!;
      const known = confidences?.slice(start, end).filter((confidence) => confidence !== undefined) ?? [];
      matches ??= this.match?.(tokens);
      const listed = matches?.filter((match) => sameExtent(match, spans[0]!)).map(({ label }) => label);
      const ofKind = this.found[kind];
      ofKind.count++;
      if (listed?.length) ofKind.listed!++;
      ofKind.examples.push({
        tokens: tokens.slice(from, Math.max(...spans.map((span) => span.end)) + CONTEXT),
        gold: cluster.gold.map(moved),
        predicted: cluster.predicted.map(moved),
        confidence: known.length > 0 ? Math.min(...known) : undefined,
        listedAs: listed && [...new Set(listed)],
        line,
      });
      if (ofKind.examples.length >= 2 * this.most) this.trim(ofKind);
    }
  };

  mistakes(): Mistakes {
    for (const ofKind of Object.values(this.found)) this.trim(ofKind);
    return this.found;
  }

  private trim({ examples }: MistakesOfKind): void {
    examples.sort(surestFirst).splice(this.most);
  }
}
