// Two systems' predictions for one gold file, side by side.
import type { ReadOptions } from '../corpus/files.js';
import { sameSpan } from '../corpus/tags.js';
import { getOrCreate, sortedRecord } from '../platform/collections.js';
import { bootstrap, CORRECT, type Counts, type Difference, GOLD, PREDICTED } from './bootstrap.js';
import { scoreFiles } from './predictions.js';
import { lettersOf } from './retokenize.js';
import type { Pair, Scores } from './score.js';

/** Fewer documents give too coarse an interval, so their sentences are sampled. */
const MIN_DOCUMENTS = 20;

export interface RightAlone {
  text: string;
  label: string;
  count: number;
}

/** The fields at the top are of macro-F1. */
export interface Comparison extends Difference {
  micro: Difference;
  /** Each label's F1. */
  labels: Record<string, { a: number; b: number }>;
  /** What the bootstrap drew, and how many there are. */
  sampled: { unit: 'documents' | 'sentences'; count: number };
  /** The gold mentions that only that system got right, the commonest first. */
  onlyA: RightAlone[];
  onlyB: RightAlone[];
}

interface Stretch {
  /** How many letters come before it. The systems may cut the text differently, but they have the same letters. */
  offset: number;
  startsDocument: boolean;
  counts: number[];
}

interface Reading {
  scores: Scores;
  stretches: Stretch[];
  /** The gold mentions that it got wrong, by their places among all gold mentions. */
  wrong: Map<number, Omit<RightAlone, 'count'>>;
}

async function read(
  gold: string,
  predicted: string,
  labels: Map<string, number>,
  options: ReadOptions,
): Promise<Reading> {
  const stretches: Stretch[] = [];
  const wrong: Reading['wrong'] = new Map();
  const placeOf = (label: string): number => 3 * getOrCreate(labels, label, () => labels.size);
  let offset = 0;
  let mentions = 0;
  function onPair({ sentence: { tokens, startsDocument = false }, ...spans }: Pair): void {
    const counts = spans.predicted.map(({ label }) => placeOf(label) + PREDICTED);
    for (const span of spans.gold) {
      const { start, end, label } = span;
      counts.push(placeOf(label) + GOLD);
      if (spans.predicted.some((given) => sameSpan(given, span))) counts.push(placeOf(label) + CORRECT);
      else wrong.set(mentions, { text: tokens.slice(start, end).join(' '), label });
      mentions++;
    }
    stretches.push({ offset, startsDocument, counts });
    offset += lettersOf(tokens).length;
  }
  return { scores: await scoreFiles(gold, predicted, { ...options, onPair }), stretches, wrong };
}

/** Joins stretches up to each offset at which both systems have one that `isStart` picks. */
function joinStretches(a: Reading, b: Reading, isStart: (stretch: Stretch) => boolean): [Counts, Counts][] {
  const startsOfB = new Set(b.stretches.filter(isStart).map(({ offset }) => offset));
  const shared = a.stretches.filter((stretch) => isStart(stretch) && startsOfB.has(stretch.offset));
  const starts = new Set([0, ...shared.map(({ offset }) => offset)]);
  const joined = new Map([...starts].map((offset): [number, [number[], number[]]] => [offset, [[], []]]));
  [a, b].forEach(({ stretches }, side) => {
    let open = joined.get(0)!;
    for (const { offset, counts } of stretches) {
      open = joined.get(offset) ?? open;
      for (const place of counts) open[side]!.push(place);
    }
  });
  return [...joined.values()];
}

function rightAlone(right: Reading, other: Reading): RightAlone[] {
  const mentions = new Map<string, RightAlone>();
  for (const [place, mention] of other.wrong)
    if (!right.wrong.has(place))
      getOrCreate(mentions, `${mention.label}\n${mention.text}`, () => ({ ...mention, count: 0 })).count++;
  return [...mentions.values()].sort((x, y) => y.count - x.count);
}

export async function compareFiles(
  gold: string,
  files: [a: string, b: string],
  { seed, ...options }: ReadOptions & { seed: number },
): Promise<Comparison> {
  const labels = new Map<string, number>();
  const a = await read(gold, files[0], labels, options);
  const b = await read(gold, files[1], labels, options);
  const documents = joinStretches(a, b, ({ startsDocument }) => startsDocument);
  const hasDocuments = documents.length >= MIN_DOCUMENTS;
  const units = hasDocuments ? documents : joinStretches(a, b, () => true);
  const { macro, micro } = bootstrap(units, labels.size, seed);
  const f1Of = ({ scores }: Reading, label: string): number => scores.labels[label]?.f1 ?? 0;
  return {
    ...macro,
    micro,
    labels: sortedRecord([...labels.keys()].map((label) => [label, { a: f1Of(a, label), b: f1Of(b, label) }])),
    sampled: { unit: hasDocuments ? 'documents' : 'sentences', count: units.length },
    onlyA: rightAlone(a, b),
    onlyB: rightAlone(b, a),
  };
}
