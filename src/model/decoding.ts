import { range } from '../platform/collections.js';

/** Tags are numbered as `bioTagSet` orders them: O is 0, each B- is odd, and its I- comes next. */
export const isInside = (tag: number): boolean => tag > 0 && tag % 2 === 0;

export function mayFollow(before: number, tag: number): boolean {
  return !isInside(tag) || before === tag || before === tag - 1;
}

/** A CRF's scores. `transitions` is [before][after]. */
export interface Chain {
  start: number[];
  end: number[];
  transitions: number[][];
}

type Combine = (scores: number[]) => number;

const highest: Combine = (scores) => Math.max(...scores);

const logSumExp: Combine = (scores) => {
  const top = highest(scores);
  return top === -Infinity ? top : top + Math.log(scores.reduce((total, score) => total + Math.exp(score - top), 0));
};

/** The best valid BIO path through a sentence's [word][tag] scores, and the probability of any span on it. */
export class Decoding {
  readonly path: number[] = [];
  private readonly moves: number[][];
  private readonly forward: number[][];
  private readonly backward: number[][];

  constructor(
    private readonly emissions: readonly number[][],
    private readonly chain: Chain,
  ) {
    this.moves = chain.transitions.map((row, before) =>
      row.map((score, tag) => (mayFollow(before, tag) ? score : -Infinity)),
    );
    const best = this.sweepForward(highest);
    for (let word = emissions.length - 1; word >= 0; word--) {
      const next = this.path[word + 1];
      const scores = best[word]!.map(
        (score, tag) => score + (next === undefined ? chain.end[tag]! : this.moves[tag]![next]!),
      );
      this.path[word] = scores.indexOf(highest(scores));
    }
    this.forward = this.sweepForward(logSumExp);
    this.backward = [];
    for (let word = emissions.length - 1; word >= 0; word--) {
      this.backward[word] = range(chain.end.length).map((tag) => this.onward(word, tag));
    }
  }

  /** The probability that exactly these words are one entity with the label that the path gives them. */
  probability(start: number, end: number): number {
    let score = this.forward[start]![this.path[start]!]!;
    for (let word = start + 1; word < end; word++) {
      score += this.moves[this.path[word - 1]!]![this.path[word]!]! + this.emissions[word]![this.path[word]!]!;
    }
    score += this.onward(end - 1, this.path[end - 1]!, this.path[start]! + 1);
    return Math.min(1, Math.exp(score - logSumExp(this.forward[0]!.map((own, tag) => own + this.backward[0]![tag]!))));
  }

  private sweepForward(combine: Combine): number[][] {
    const rows: number[][] = [];
    for (const scores of this.emissions) {
      const before = rows.at(-1);
      const arrive = (tag: number): number => {
        if (before) return combine(before.map((score, from) => score + this.moves[from]![tag]!));
        return isInside(tag) ? -Infinity : this.chain.start[tag]!;
      };
      rows.push(scores.map((score, tag) => score + arrive(tag)));
    }
    return rows;
  }

  /** The log of the summed scores of all ways on from `tag` at `word`, but for those that go to `barred` next. */
  private onward(word: number, tag: number, barred?: number): number {
    const next = this.emissions[word + 1];
    if (!next) return this.chain.end[tag]!;
    return logSumExp(
      next.map((score, to) =>
        to === barred ? -Infinity : this.moves[tag]![to]! + score + this.backward[word + 1]![to]!,
      ),
    );
  }
}
