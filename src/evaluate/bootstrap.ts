// The paired bootstrap: both systems are scored on the same random samples of the documents.
import { mean, range, sum } from '../platform/collections.js';
import { seededRandom } from '../platform/random.js';
import { counted } from './score.js';

const SAMPLES = 2000;
/** On each side of a 95% interval. */
const TAIL = 0.025;

/** What a span counts as. */
export const GOLD = 0;
export const PREDICTED = 1;
export const CORRECT = 2;

/** A system's counts in one document: for each, 3 times the label's index, plus what it counts as. */
export type Counts = readonly number[];

export interface Difference {
  a: number;
  b: number;
  /** B's F1 minus A's. */
  difference: number;
  interval: [low: number, high: number];
}

function f1Of(totals: Int32Array): Record<'macro' | 'micro', number> {
  const labels = range(totals.length / 3)
    .map((label) => counted(totals[3 * label + GOLD]!, totals[3 * label + PREDICTED]!, totals[3 * label + CORRECT]!))
    .filter(({ gold, predicted }) => gold + predicted > 0);
  const total = (field: 'gold' | 'predicted' | 'correct'): number => sum(labels.map((label) => label[field]));
  return {
    macro: mean(labels.map(({ f1 }) => f1)),
    micro: counted(total('gold'), total('predicted'), total('correct')).f1,
  };
}

/** `documents` has both systems' counts in each. */
export function bootstrap(
  documents: readonly (readonly [a: Counts, b: Counts])[],
  labels: number,
  seed: number,
): Record<'macro' | 'micro', Difference> {
  const scoreOn = (pick: (index: number) => number): ReturnType<typeof f1Of>[] => {
    const a = new Int32Array(3 * labels);
    const b = new Int32Array(3 * labels);
    for (let index = 0; index < documents.length; index++) {
      const document = documents[pick(index)]!;
      for (const place of document[0]) a[place]!++;
      for (const place of document[1]) b[place]!++;
    }
    return [f1Of(a), f1Of(b)];
  };
  const random = seededRandom(seed, 'bootstrap');
  const [a, b] = scoreOn((index) => index);
  const samples = range(SAMPLES).map(() => scoreOn(() => Math.floor(random() * documents.length)));
  const differenceIn = (average: 'macro' | 'micro'): Difference => {
    const sorted = samples.map(([first, second]) => second![average] - first![average]).sort((x, y) => x - y);
    const interval: Difference['interval'] = [sorted[TAIL * SAMPLES]!, sorted.at(-1 - TAIL * SAMPLES)!];
    return { a: a![average], b: b![average], difference: b![average] - a![average], interval };
  };
  return { macro: differenceIn('macro'), micro: differenceIn('micro') };
}
