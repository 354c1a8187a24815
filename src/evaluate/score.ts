import type { TaggedSentence } from '../corpus/sentence.js';
import { marksEnds, type Span, spansOf, wellFormedSpansOf } from '../corpus/tags.js';
import { getOrCreate, mean, ratio, sortedRecord, sum, tally } from '../platform/collections.js';
import { keyOfTokens } from '../text/normal-form.js';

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

export interface ScoreOptions {
  /** Ignore ill-formed spans, where conlleval would repair them. */
  strict?: boolean | undefined;
  /** The normal forms of the training set's mentions. */
  seen?: ReadonlySet<string> | undefined;
}

/** One extent in a sentence, with the label that each side gave it. */
interface Pairing {
  gold?: string;
  predicted?: string;
  key: string;
  domain: string | undefined;
}

function counted(gold: number, predicted: number, correct: number): CountedScore {
  const f1 = ratio(2 * correct, gold + predicted);
  return { precision: ratio(correct, predicted), recall: ratio(correct, gold), f1, gold, predicted, correct };
}

function breakDown(pairings: readonly Pairing[]): Breakdown {
  const [gold, predicted, correct] = [new Map<string, number>(), new Map<string, number>(), new Map<string, number>()];
  for (const pairing of pairings) {
    if (pairing.gold) tally(gold, pairing.gold);
    if (pairing.predicted) tally(predicted, pairing.predicted);
    if (pairing.gold && pairing.gold === pairing.predicted) tally(correct, pairing.gold);
  }
  const names = [...new Set([...gold.keys(), ...predicted.keys()])];
  const labels = sortedRecord(
    names.map((name) => [name, counted(gold.get(name) ?? 0, predicted.get(name) ?? 0, correct.get(name) ?? 0)]),
  );
  const macro = (measure: keyof Score): number => mean(Object.values(labels).map((score) => score[measure]));
  const totals = [sum(gold.values()), sum(predicted.values())] as const;
  return {
    micro: counted(...totals, sum(correct.values())),
    macro: { precision: macro('precision'), recall: macro('recall'), f1: macro('f1') },
    mentionDetection: counted(...totals, pairings.filter((pairing) => pairing.gold && pairing.predicted).length),
    labels,
  };
}

function confusionOf(pairings: readonly Pairing[]): Scores['confusion'] {
  const rows = new Map<string, Map<string, number>>();
  for (const { gold = 'O', predicted = 'O' } of pairings)
    tally(
      getOrCreate(rows, gold, () => new Map<string, number>()),
      predicted,
    );
  return sortedRecord([...rows].map(([gold, row]) => [gold, sortedRecord(row)]));
}

/** `predicted` holds a tag for each token of each gold sentence. */
export function score(
  gold: readonly TaggedSentence[],
  predicted: readonly string[][],
  { strict, seen }: ScoreOptions = {},
): Scores {
  const readerOf = (side: readonly { tags: string[] }[]): ((tags: string[]) => Span[]) => {
    const endsMarked = marksEnds(side);
    return strict ? (tags) => wellFormedSpansOf(tags, endsMarked) : spansOf;
  };
  const readGold = readerOf(gold);
  const readPredicted = readerOf(predicted.map((tags) => ({ tags })));

  const pairings = gold.flatMap(({ tokens, tags, attributes: { domain } }, index) => {
    const extents = new Map<string, Pairing>();
    const at = ({ start, end }: Span): Pairing =>
      getOrCreate(extents, `${start}-${end}`, () => ({ key: keyOfTokens(tokens.slice(start, end)), domain }));
    for (const span of readGold(tags)) at(span).gold = span.label;
    for (const span of readPredicted(predicted[index]!)) at(span).predicted = span.label;
    return [...extents.values()];
  });

  const domains = new Map<string, Pairing[]>(
    gold.flatMap(({ attributes: { domain } }) => (domain ? [[domain, []]] : [])),
  );
  for (const pairing of pairings) domains.get(pairing.domain ?? '')?.push(pairing);
  return {
    ...breakDown(pairings),
    domains: sortedRecord([...domains].map(([domain, own]) => [domain, breakDown(own)])),
    confusion: confusionOf(pairings),
    ...(seen && { unseen: breakDown(pairings.filter(({ key }) => !seen.has(key))) }),
  };
}

/** The confusion matrix as a table, with its head first. */
export function confusionRows({ labels, confusion }: Scores): string[][] {
  const names = [...Object.keys(labels), 'O'];
  return [
    ['gold \\ predicted', ...names],
    ...names.map((gold) => [gold, ...names.map((predicted) => String(confusion[gold]?.[predicted] ?? 0))]),
  ];
}
