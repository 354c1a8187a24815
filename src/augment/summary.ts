import type { TaggedSentence } from '../corpus/sentence.js';
import { getOrCreate, sortedRecord } from '../platform/collections.js';
import { seededRandom, shuffled } from '../platform/random.js';
import { count } from '../text/figures.js';

/** Of each kind. */
const SAMPLES = 8;
/** A summary passes through a workflow, which limits its size. In tokens. */
const LONGEST_SAMPLE = 80;

export interface DataStep {
  name: string;
  kept: number;
  /** By reason. */
  dropped: Record<string, number>;
}

export type Sample = Pick<TaggedSentence, 'tokens' | 'tags'>;

export interface DataSummary {
  /** The original ones included. */
  sentences: number;
  generated: number;
  /** The generated ones, by their `domain`. */
  kinds: Record<string, number>;
  samples: Record<string, Sample[]>;
  steps: DataStep[];
  warnings: string[];
}

export function stepOf(name: string, kept: number, drops: Iterable<readonly [string, number]>): DataStep {
  return { name, kept, dropped: sortedRecord([...drops].filter(([, amount]) => amount > 0)) };
}

/** For the report. */
export function fewOf(sentences: readonly Sample[], seed: number): Sample[] {
  const short = sentences.filter(({ tokens }) => tokens.length <= LONGEST_SAMPLE);
  const chosen = shuffled(short, seededRandom(seed, 'samples')).slice(0, SAMPLES);
  return chosen.map(({ tokens, tags }) => ({ tokens, tags }));
}

export function samplesOf(generated: readonly TaggedSentence[], seed: number): Pick<DataSummary, 'kinds' | 'samples'> {
  const byKind = new Map<string, TaggedSentence[]>();
  for (const sentence of generated) getOrCreate(byKind, sentence.attributes.domain!, () => []).push(sentence);
  return {
    kinds: Object.fromEntries([...byKind].map(([kind, sentences]) => [kind, sentences.length])),
    samples: Object.fromEntries([...byKind].map(([kind, sentences]) => [kind, fewOf(sentences, seed)])),
  };
}

/** For a table: the step, why some were dropped, how many those were, and how many it kept. */
export function stepRows(steps: readonly DataStep[]): string[][] {
  return steps.flatMap(({ name, kept, dropped }) => {
    const reasons = Object.entries(dropped).map(([reason, amount]) => [reason, count(amount)]);
    return (reasons.length > 0 ? reasons : [['', '']]).map((row, index) => [
      index ? '' : name,
      ...row,
      index ? '' : count(kept),
    ]);
  });
}
