import { isGenerated, isQuery, kindOf } from '../../corpus/provenance.js';
import type { Sentence } from '../../corpus/sentence.js';
import { chunks, mean, memoized, sortedRecord, sum, tally } from '../../platform/collections.js';
import { type Random, seededRandom, shuffled } from '../../platform/random.js';
import { costsOf } from '../cost.js';
import type { SubWordWindow } from '../input/batch.js';
import { type Dataset, MAX_EVALUATED } from '../input/dataset.js';
import type { TrainingSentence } from '../input/partial-labels.js';
import { type ByGroup, byGroup, divideSteps, type Group, orderSteps, stepsForOnePass, totalOf } from './step-shares.js';

/** Windows are sorted by length within pools of this many batches: little padding, and still a random order. */
const POOL = 50;
/** Training is evaluated after each epoch, but at least this many times. */
const MIN_EVALUATIONS = 6;
/** With a limit on its minutes, it is evaluated less often if that would take more than this share of them. */
const EVALUATION_SHARE = 0.04;

/** One epoch's batches. */
export function batchesOf<T extends { length: number }>(items: readonly T[], size: number, random: Random): T[][] {
  const pools = chunks(shuffled(items, random), POOL * size).map((pool) => pool.sort((a, b) => a.length - b.length));
  return shuffled(
    pools.flatMap((pool) => chunks(pool, size)),
    random,
  );
}

/** Gives the batch that follows `done` others. Each epoch is shuffled anew. */
export function batchSequence<T extends { length: number }>(
  items: readonly T[],
  size: number,
  randomFor: (epoch: number) => Random,
): (done: number) => T[] {
  const perEpoch = Math.ceil(items.length / size);
  const batchesIn = memoized((epoch: number) => batchesOf(items, size, randomFor(epoch)), 1);
  return (done) => batchesIn(Math.floor(done / perEpoch))[done % perEpoch]!;
}

/** What a learning rate is multiplied by after `done` steps. It rises over the share `warmUp`, and then falls to zero. */
export function rateFactorAt(done: number, total: number, warmUp: number): number {
  const rising = Math.ceil(warmUp * total);
  return done < rising ? (done + 1) / rising : (total - done) / (total - rising);
}

export type Stage = 'adaptation' | 'integration';

export interface Step {
  stage: Stage;
  /** From 1, within the stage. */
  number: number;
  windows: SubWordWindow[];
  /** What the learning rates are multiplied by. */
  rateFactor: number;
}

/** What each step of GAIN's two stages does. */
export interface Schedule {
  steps: Record<Stage, number>;
  /** The integration steps from one evaluation to the next. */
  evaluationInterval: number;
  /** The estimate for two cores. */
  minutes: number;
  /** The step that follows `done` others, if there is one. */
  after(done: number): Step | undefined;
}

function groupOf(sentence: TrainingSentence, corpusFirst: boolean): Group {
  if (sentence.tagWeights) return 'text';
  if (!corpusFirst || !isGenerated(sentence)) return 'corpus';
  return isQuery(sentence) ? 'queries' : 'replaced';
}

/** The largest whole number from 1 to `most` that fits, or 1. */
function largest(most: number, fits: (count: number) => boolean): number {
  let low = 1;
  for (let high = most; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

export interface ScheduleOptions {
  /** Training takes only this share of its minutes, unless one pass over the corpus needs more. */
  minutesShare?: number | undefined;
  /** Whether it goes on from a trained model. */
  isContinued?: boolean;
}

export function scheduleOf(
  { train, heldOut, config, settings, seed }: Dataset,
  { minutesShare = 1, isContinued }: ScheduleOptions = {},
): Schedule {
  const { strategy, batchSize, adaptationEpochs, maxAdaptationSteps, epochs, maxSteps, minutes, warmUp } = settings;
  const groups = byGroup((group) =>
    train.windows.filter(({ sentence }) => groupOf(train.sentences[sentence]!, settings.corpusFirst) === group),
  );
  const batches = byGroup((group) => Math.ceil(groups[group].length / batchSize));
  // Adaptation reads the gold tags, which unlabelled text lacks.
  const labelled = train.windows.filter(({ sentence }) => !train.sentences[sentence]!.tagWeights);
  const adaptationSteps = strategy === 'gain' ? adaptationEpochs * Math.ceil(labelled.length / batchSize) : 0;
  const adaptation = Math.min(adaptationSteps, maxAdaptationSteps ?? Infinity);

  const costs = costsOf(config, settings);
  const batchLength = (windows: readonly SubWordWindow[]): number =>
    batchSize * mean(windows.map(({ length }) => length));
  const stepSeconds = byGroup((group) => costs.step(batchLength(groups[group])));
  const adaptationSeconds = adaptation * costs.reading(batchLength(labelled));
  const evaluated = heldOut.windows.filter(({ sentence }) => sentence < MAX_EVALUATED);
  const evaluationSeconds = costs.reading(sum(evaluated.map(({ length }) => length)));
  function planFor(steps: number): { shares: ByGroup; evaluationInterval: number; minutes: number } {
    const shares = divideSteps(steps, batches, epochs, isContinued);
    const seconds = totalOf(byGroup((group) => shares[group] * stepSeconds[group]));
    const affordable = minutes ? Math.max(1, Math.floor((EVALUATION_SHARE * seconds) / evaluationSeconds)) : Infinity;
    const usualInterval = Math.min(totalOf(batches), Math.ceil(steps / MIN_EVALUATIONS));
    const evaluationInterval = Math.max(usualInterval, Math.ceil(steps / affordable));
    const allSeconds = adaptationSeconds + seconds + Math.ceil(steps / evaluationInterval) * evaluationSeconds;
    return { shares, evaluationInterval, minutes: allSeconds / 60 };
  }
  const most = Math.min(epochs * totalOf(batches), maxSteps ?? Infinity);
  const stepsIn = (share: number): number => largest(most, (steps) => planFor(steps).minutes <= share * minutes!);
  const integration = minutes ? Math.max(stepsIn(minutesShare), Math.min(stepsIn(1), stepsForOnePass(batches))) : most;
  const { shares, ...plan } = planFor(integration);

  const steps = { adaptation, integration };
  const order = orderSteps(shares);
  const sequenceOf = (windows: readonly SubWordWindow[], name: string): ((done: number) => SubWordWindow[]) =>
    batchSequence(windows, batchSize, (epoch) => seededRandom(seed, 'batches', `${name} ${epoch}`));
  const adaptationBatch = sequenceOf(labelled, 'adaptation');
  const sequences = byGroup((group) => sequenceOf(groups[group], group === 'corpus' ? 'integration' : group));
  function after(done: number): Step | undefined {
    const stage = done < adaptation ? 'adaptation' : 'integration';
    const index = stage === 'adaptation' ? done : done - adaptation;
    if (index >= steps[stage]) return undefined;
    const windows =
      stage === 'adaptation' ? adaptationBatch(index) : sequences[order[index]!.group](order[index]!.done);
    return { stage, number: index + 1, windows, rateFactor: rateFactorAt(index, steps[stage], warmUp) };
  }
  return { steps, ...plan, after };
}

/** Each kind of data's share of the integration steps. A step is divided equally among its windows. */
export function dataSharesOf({ steps, after }: Schedule, sentences: readonly Sentence[]): Record<string, number> {
  const shares = new Map<string, number>();
  for (let done = 0; done < steps.integration; done++) {
    const { windows } = after(steps.adaptation + done)!;
    for (const { sentence } of windows) tally(shares, kindOf(sentences[sentence]!), 1 / windows.length);
  }
  return sortedRecord([...shares].map(([kind, own]) => [kind, Number((own / steps.integration).toFixed(4))] as const));
}
