import type { TaggedSentence } from '../corpus/sentence.js';
import { marksEnds, type Span, spansOf, wellFormedSpansOf } from '../corpus/tags.js';
import { getOrCreate, mean, ratio, sortedRecord, sum, tally } from '../platform/collections.js';
import { keyOfTokens } from '../text/normal-form.js';

const MAX_IN_MATRIX = 50;

export interface Score {
  precision: number;
  recall: number;
  f1: number;
}

export interface CountedScore extends Score {
  gold: number;
  predicted: number;
  correct: number;
}

export interface Breakdown {
  micro: CountedScore;
  /** The mean over the labels that occur in gold or in the predictions. */
  macro: Score;
  /** Spans with the right extent, whatever their label. */
  mentionDetection: CountedScore;
  labels: Record<string, CountedScore>;
}

export interface Scores extends Breakdown {
  domains: Record<string, Breakdown>;
  /** Counts by gold label, then predicted label, of spans with one extent. `O` stands for no such span. */
  confusion: Record<string, Record<string, number>>;
  /** The gold and predicted mentions whose text is no mention in the training set. */
  unseen?: Breakdown;
}

/** A gold sentence with the spans of both sides. */
export interface Pair {
  sentence: TaggedSentence;
  gold: Span[];
  predicted: Span[];
  /** For each token, the system's confidence in its tag, where it gave one. */
  confidences?: readonly (number | undefined)[] | undefined;
}

export interface ScoreOptions {
  onPair?: ((pair: Pair) => void) | undefined;
  /** Ignore ill-formed spans, where conlleval would repair them. */
  strict?: boolean | undefined;
  /** The normal forms of the training set's mentions. */
  seen?: ReadonlySet<string> | undefined;
}

/** One extent in a sentence, with the label that each side gave it. */
interface Pairing {
  gold?: string;
  predicted?: string;
  start: number;
  end: number;
}

export function counted(gold: number, predicted: number, correct: number): CountedScore {
  const f1 = ratio(2 * correct, gold + predicted);
  return { precision: ratio(correct, predicted), recall: ratio(correct, gold), f1, gold, predicted, correct };
}

/** Counts by gold label and then predicted label, with O for no span. Every score follows from these. */
class Confusion {
  private readonly rows = new Map<string, Map<string, number>>();

  add({ gold = 'O', predicted = 'O' }: Pairing): void {
    const row = getOrCreate(this.rows, gold, () => new Map<string, number>());
    tally(row, predicted);
  }

  toRecord(): Scores['confusion'] {
    return sortedRecord([...this.rows].map(([gold, row]) => [gold, sortedRecord(row)]));
  }

  breakDown(): Breakdown {
    const gold = new Map<string, number>();
    const predicted = new Map<string, number>();
    let detected = 0;
    for (const [expected, row] of this.rows) {
      for (const [given, count] of row) {
        if (expected !== 'O') tally(gold, expected, count);
        if (given !== 'O') tally(predicted, given, count);
        if (expected !== 'O' && given !== 'O') detected += count;
      }
    }
    const scoreOf = (name: string): CountedScore =>
      counted(gold.get(name) ?? 0, predicted.get(name) ?? 0, this.rows.get(name)?.get(name) ?? 0);
    const labels = sortedRecord(
      [...new Set([...gold.keys(), ...predicted.keys()])].map((name) => [name, scoreOf(name)]),
    );
    const macro = (measure: keyof Score): number => mean(Object.values(labels).map((score) => score[measure]));
    const totals = [sum(gold.values()), sum(predicted.values())] as const;
    return {
      micro: counted(...totals, sum(Object.values(labels).map(({ correct }) => correct))),
      macro: { precision: macro('precision'), recall: macro('recall'), f1: macro('f1') },
      mentionDetection: counted(...totals, detected),
      labels,
    };
  }
}

/** The counts so far, if the two sides' schemes mark the ends of spans as `endsMarked` says. */
interface Counts {
  endsMarked: boolean[];
  all: Confusion;
  unseen: Confusion;
  domains: Map<string, Confusion>;
}

/** Scores sentences as they stream by, in memory that grows with the labels alone. */
export class Scorer {
  /** A side's scheme may show only in its last sentence, so strict scores are kept for each possible scheme. */
  private counts: Counts[];

  constructor(private readonly options: ScoreOptions = {}) {
    const schemes = options.strict ? [false, true] : [true];
    this.counts = schemes.flatMap((gold) =>
      schemes.map((predicted) => ({
        endsMarked: [gold, predicted],
        all: new Confusion(),
        unseen: new Confusion(),
        domains: new Map(),
      })),
    );
  }

  add(sentence: TaggedSentence, predicted: string[], confidences?: Pair['confidences']): void {
    const { tokens, tags } = sentence;
    const { domain } = sentence.attributes;
    const { strict, seen, onPair } = this.options;
    const sides = [tags, predicted];
    const marked = sides.map((side) => this.counts.length > 1 && marksEnds(side));
    this.counts = this.counts.filter(({ endsMarked }) => marked.every((isSo, side) => !isSo || endsMarked[side]));
    for (const { endsMarked, all, unseen, domains } of this.counts) {
      const [gold, given] = sides.map((sideTags, side) =>
        strict ? wellFormedSpansOf(sideTags, endsMarked[side]!) : spansOf(sideTags),
      );
      if (all === this.counts[0]!.all) onPair?.({ sentence, gold: gold!, predicted: given!, confidences });
      const extents = new Map<number, Pairing>();
      const at = ({ start, end }: Span): Pairing =>
        getOrCreate(extents, start * tokens.length + end, () => ({ start, end }));
      for (const span of gold!) at(span).gold = span.label;
      for (const span of given!) at(span).predicted = span.label;
      const inDomain = domain ? getOrCreate(domains, domain, () => new Confusion()) : undefined;
      for (const pairing of extents.values()) {
        all.add(pairing);
        inDomain?.add(pairing);
        if (seen && !seen.has(keyOfTokens(tokens.slice(pairing.start, pairing.end)))) unseen.add(pairing);
      }
    }
  }

  scores(): Scores {
    const { all, unseen, domains } = this.counts[0]!;
    return {
      ...all.breakDown(),
      domains: sortedRecord([...domains].map(([domain, confusion]) => [domain, confusion.breakDown()])),
      confusion: all.toRecord(),
      ...(this.options.seen && { unseen: unseen.breakDown() }),
    };
  }
}

/** `predicted` holds a tag for each token of each gold sentence. */
export function score(gold: readonly TaggedSentence[], predicted: readonly string[][], options?: ScoreOptions): Scores {
  const scorer = new Scorer(options);
  gold.forEach((sentence, index) => scorer.add(sentence, predicted[index]!));
  return scorer.scores();
}

/** The confusion matrix as a table, with its head first. Of more labels than fit, the commonest mistakes. */
export function confusionRows({ labels, confusion }: Scores): string[][] {
  const names = [...Object.keys(labels), 'O'];
  if (names.length > MAX_IN_MATRIX) {
    const mistakes = Object.entries(confusion)
      .flatMap(([gold, row]) => Object.entries(row).map(([predicted, count]) => ({ gold, predicted, count })))
      .filter(({ gold, predicted }) => gold !== predicted)
      .sort((a, b) => b.count - a.count);
    const rows = mistakes.slice(0, MAX_IN_MATRIX).map(({ gold, predicted, count }) => [gold, predicted, String(count)]);
    return [['gold', 'predicted', 'commonest mistakes'], ...rows];
  }
  return [
    ['gold \\ predicted', ...names],
    ...names.map((gold) => [gold, ...names.map((predicted) => String(confusion[gold]?.[predicted] ?? 0))]),
  ];
}
