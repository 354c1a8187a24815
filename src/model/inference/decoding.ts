import type { TaggedSentence } from '../../corpus/sentence.js';
import { spansOf, tagsOf } from '../../corpus/tags.js';
import { score } from '../../evaluate/score.js';
import { getOrCreate, memoized, range, sum } from '../../platform/collections.js';
import type { Head } from '../settings.js';

/** Tags are numbered as `bioTagSet` orders them: O is 0, each B- is odd, and its I- comes next. */
export const isInside = (tag: number): boolean => tag > 0 && tag % 2 === 0;

/** From 1, with 0 for O. */
export const labelOf = (tag: number): number => (tag + 1) >> 1;

export function mayFollow(before: number, tag: number): boolean {
  return !isInside(tag) || before === tag || before === tag - 1;
}

/** The tags' numbers. They are read by spans, so that any scheme becomes BIO, and a window that opens inside a mention opens with B-. */
export function pathOf(written: readonly string[], tags: readonly string[]): number[] {
  return tagsOf(spansOf(written), written.length).map((tag) => tags.indexOf(tag));
}

export function macroF1(gold: readonly TaggedSentence[], paths: readonly number[][], tags: readonly string[]): number {
  const predicted = paths.map((path) => path.map((tag) => tags[tag]!));
  return score(gold, predicted).macro.f1;
}

/** A score for each word and each output of a head. */
export type Logits = readonly ArrayLike<number>[];

/** A CRF's scores. `transitions` is [before][after]. */
export interface CrfScores {
  start: number[];
  end: number[];
  transitions: number[][];
}

/** A model's logits for each sentence, with its CRF's scores if it has one. */
export interface MemberOutput {
  logits: Float32Array[][];
  crf?: CrfScores | undefined;
}

const zeroCrf = memoized((tags: number): CrfScores => {
  const zeros = range(tags).map(() => 0);
  return { start: zeros, end: zeros, transitions: zeros.map(() => zeros) };
});

/** A CRF's transition scores as [before × tags + after], with -Infinity for those that BIO forbids. */
const transitionsByCrf = new WeakMap<CrfScores, Float64Array>();

function validTransitions(crf: CrfScores): Float64Array {
  return getOrCreate(transitionsByCrf, crf, () => {
    const valid = crf.transitions.flatMap((row, before) =>
      row.map((transition, tag) => (mayFollow(before, tag) ? transition : -Infinity)),
    );
    return Float64Array.from(valid);
  });
}

function max(scores: Float64Array): number {
  let top = -Infinity;
  for (let index = 0; index < scores.length; index++) if (scores[index]! > top) top = scores[index]!;
  return top;
}

function logSumExp(scores: Float64Array): number {
  const top = max(scores);
  let total = 0;
  // What lies 30 below the top is lost in rounding.
  for (let index = 0; index < scores.length; index++)
    if (scores[index]! > top - 30) total += Math.exp(scores[index]! - top);
  return top + Math.log(total);
}

/** The best valid BIO path through a sentence's [word][tag] scores, and the probability of any span. */
export class Decoding {
  readonly path: number[] = [];
  private readonly tags: number;
  private readonly transitions: Float64Array;
  private readonly scratch: Float64Array;
  private sums?: { forward: Float64Array[]; backward: Float64Array[]; total: number };

  /** `closings` is [word][label]: what a path gains if a mention with that label ends at that word. */
  constructor(
    private readonly emissions: Logits,
    private readonly crf: CrfScores = zeroCrf(emissions[0]!.length),
    private readonly closings?: Logits,
  ) {
    this.tags = crf.start.length;
    this.transitions = validTransitions(crf);
    this.scratch = new Float64Array(this.tags);
    const best = this.sweepForward(max);
    for (let word = emissions.length - 1; word >= 0; word--) {
      const scores = best[word]!.map((score, tag) => score + this.transition(word, tag, this.path[word + 1]));
      this.path[word] = scores.indexOf(max(scores));
    }
  }

  /** The probability that exactly these words are one mention, which opens with the tag `opening`. */
  probability(start: number, end: number, opening: number): number {
    const { forward, backward, total } = (this.sums ??= this.sumPaths());
    let score = forward[start]![opening]!;
    let tag = opening;
    for (let word = start + 1; word < end; word++) {
      score += this.transition(word - 1, tag, opening + 1) + this.emissions[word]![opening + 1]!;
      tag = opening + 1;
    }
    return Math.min(1, Math.exp(score + this.onward(backward, end - 1, tag, opening + 1) - total));
  }

  /** [word][tag]: the probability that the word has the tag. */
  marginals(): Float64Array[] {
    const { forward, backward, total } = (this.sums ??= this.sumPaths());
    return forward.map((scores, word) => scores.map((score, tag) => Math.exp(score + backward[word]![tag]! - total)));
  }

  /** The probability of a whole path. */
  probabilityOfPath(path: readonly number[]): number {
    const steps = path.map((tag, word) => this.emissions[word]![tag]! + this.transition(word, tag, path[word + 1]));
    return Math.min(1, Math.exp(this.crf.start[path[0]!]! + sum(steps) - (this.sums ??= this.sumPaths()).total));
  }

  /** The score of leaving `tag` at `word` for the tag `next`, or for the sentence's end. */
  private transition(word: number, tag: number, next?: number): number {
    const step = next === undefined ? this.crf.end[tag]! : this.transitions[tag * this.tags + next]!;
    return this.closings && !isInside(next ?? 0) ? step + this.closings[word]![labelOf(tag)]! : step;
  }

  private sweepForward(combine: (scores: Float64Array) => number): Float64Array[] {
    const rows: Float64Array[] = [];
    const { scratch } = this;
    this.emissions.forEach((scores, word) => {
      const row = (rows[word] = new Float64Array(scores));
      for (let tag = 0; tag < this.tags; tag++) {
        if (word === 0) {
          row[tag]! += isInside(tag) ? -Infinity : this.crf.start[tag]!;
          continue;
        }
        for (let from = 0; from < this.tags; from++)
          scratch[from] = rows[word - 1]![from]! + this.transition(word - 1, from, tag);
        row[tag]! += combine(scratch);
      }
    });
    return rows;
  }

  private sumPaths(): NonNullable<Decoding['sums']> {
    const forward = this.sweepForward(logSumExp);
    const backward: Float64Array[] = [];
    for (let word = this.emissions.length - 1; word >= 0; word--)
      backward[word] = new Float64Array(this.tags).map((_, tag) => this.onward(backward, word, tag));
    return { forward, backward, total: logSumExp(forward[0]!.map((score, tag) => score + backward[0]![tag]!)) };
  }

  /** The log of the summed scores of all paths onward from `tag` at `word`, except those that go to `barred` next. */
  private onward(backward: readonly Float64Array[], word: number, tag: number, barred?: number): number {
    const next = this.emissions[word + 1];
    if (!next) return this.transition(word, tag);
    const { scratch } = this;
    const rest = backward[word + 1]!;
    for (let to = 0; to < this.tags; to++)
      scratch[to] = to === barred ? -Infinity : this.transition(word, tag, to) + next[to]! + rest[to]!;
    return logSumExp(scratch);
  }
}

/** Every head gives the likeliest of the taggings that are valid. Only a CRF has `crf`. */
export function decode(head: Head, logits: Logits, crf?: CrfScores): Decoding {
  if (head !== 'span') return new Decoding(logits, crf);
  // A row holds the starts' scores and then the ends', each with the score of no label first.
  const labels = logits[0]!.length / 2;
  return new Decoding(
    logits.map((row) => range(2 * labels - 1).map((tag) => (tag % 2 === 1 ? row[labelOf(tag)]! - row[0]! : 0))),
    undefined,
    logits.map((row) => range(labels).map((label) => row[labels + label]! - row[labels]!)),
  );
}
