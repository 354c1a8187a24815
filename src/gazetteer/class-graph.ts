import { memoized } from '../platform/collections.js';

/** Further up than this, Wikidata's hierarchy says next to nothing true of a class. */
const DEEPEST = 7;

/** A class, then its parents, then theirs. Each class appears once, at its least distance, so loops do no harm. */
export type Ancestry = (id: number) => number[][];

export function ancestryFrom(parentsOf: (id: number) => number[]): Ancestry {
  const parents = memoized(parentsOf);
  return memoized((id: number) => {
    const [levels, seen] = [[[id]], new Set([id])];
    while (levels.length <= DEEPEST) {
      const next = levels
        .at(-1)!
        .flatMap(parents)
        .filter((parent) => !seen.has(parent) && seen.add(parent));
      if (next.length === 0) break;
      levels.push(next);
    }
    return levels;
  }, 50_000);
}
