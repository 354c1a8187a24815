import { createHash, hash } from 'node:crypto';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Returns a number from 0 up to, but not including, 1. */
export type Random = () => number;

/** Each purpose gets a stream of its own, so that drawing more for one leaves the others as they were. */
export function seededRandom(seed: number, ...purpose: (string | number)[]): Random {
  const digest = createHash('sha256')
    .update(JSON.stringify([seed, ...purpose]))
    .digest();
  const generator = xoroshiro128plus(digest.readInt32LE());
  generator.jump();
  return () => uniformFloat64(generator);
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/**
 * Keeps the items whose keys' hashes are least. That is an even sample of the distinct keys, however often each is
 * repeated, and it needs no memory of the others.
 */
export class DistinctSample<T> {
  added = 0;
  private kept = new Map<string, T>();
  private limit = '\uffff';

  constructor(
    private readonly most: number,
    private readonly seed: number,
  ) {}

  /** `make` is called only if the item may be kept. */
  add(key: string, make: () => T): void {
    const rank = hash('md5', `${this.seed} ${key}`, 'base64');
    this.added++;
    if (rank > this.limit || this.kept.has(rank)) return;
    if (this.kept.set(rank, make()).size < 2 * this.most) return;
    this.kept = new Map(this.least());
    this.limit = [...this.kept.keys()].at(-1)!;
  }

  /** In the order of their hashes. */
  items(): T[] {
    return this.least().map(([, item]) => item);
  }

  /** Why the others that were added are not among them. */
  get whyLeftOut(): string {
    return this.kept.size < this.most ? 'duplicate' : 'duplicate, or not in the sample';
  }

  private least(): [string, T][] {
    return [...this.kept].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, this.most);
  }
}
