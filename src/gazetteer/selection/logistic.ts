import { range } from '../../platform/collections.js';

const ITERATIONS = 12;

export interface Example {
  features: readonly number[];
  /** From 0 to 1. */
  outcome: number;
  weight: number;
}

export const logit = (chance: number): number => Math.log((chance + 0.01) / (1.01 - chance));

export function chanceOf(weights: readonly number[], features: readonly number[]): number {
  let total = 0;
  for (let index = 0; index < features.length; index++) total += weights[index]! * features[index]!;
  return sigmoid(total);
}

/** Gauss-Jordan on rows that end in their right-hand side. A positive definite matrix needs no pivoting. */
function solve(rows: Float64Array[]): number[] {
  rows.forEach((pivot, index) => {
    for (const row of rows) {
      if (row === pivot) continue;
      const factor = row[index]! / pivot[index]!;
      for (let column = index; column < row.length; column++) row[column]! -= factor * pivot[column]!;
    }
  });
  return rows.map((row, index) => row.at(-1)! / row[index]!);
}

/** The equations of one of Newton's steps. */
export interface NewtonSystem {
  /** Adds the features' outer product times `curvature`, and the features times `slope` on the right. */
  add(features: readonly number[], curvature: number, slope: number): void;
}

/** Minimises a convex loss by Newton's method, with each weight pulled towards `start`. `addLoss` adds the data's terms. */
export function minimise(
  start: readonly number[],
  strengths: readonly number[],
  addLoss: (weights: readonly number[], system: NewtonSystem) => void,
): number[] {
  const size = start.length;
  let weights = [...start];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const rows = range(size).map((index) => {
      const row = new Float64Array(size + 1);
      row[index] = strengths[index]!;
      row[size] = strengths[index]! * (start[index]! - weights[index]!);
      return row;
    });
    addLoss(weights, {
      add(features, curvature, slope) {
        for (let index = 0; index < size; index++) {
          if (features[index] === 0) continue;
          const row = rows[index]!;
          const scaled = curvature * features[index]!;
          for (let column = 0; column < size; column++) row[column]! += scaled * features[column]!;
          row[size]! += slope * features[index]!;
        }
      },
    });
    const step = solve(rows);
    // A full step from far away can overshoot.
    const longest = Math.max(...step.map(Math.abs));
    weights = weights.map((weight, index) => weight + step[index]! / Math.max(1, longest));
    if (longest < 0.01) break;
  }
  return weights;
}

/** Logistic regression, regularised towards `start`, so that few examples barely move it. */
export function fitLogistic(
  examples: readonly Example[],
  start: readonly number[],
  regularisation: number | readonly number[],
): number[] {
  const strengths = typeof regularisation === 'number' ? start.map(() => regularisation) : regularisation;
  return minimise(start, strengths, (weights, system) => {
    for (const { features, outcome, weight } of examples) {
      const chance = chanceOf(weights, features);
      system.add(features, weight * chance * (1 - chance), weight * (outcome - chance));
    }
  });
}

export function sigmoid(x: number): number {
  return 1 / (1 + Math.exp(-x));
}
