export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** A share of nothing is 0, as in conlleval. */
export function ratio(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}

export function mean(values: readonly number[]): number {
  return ratio(sum(values), values.length);
}

export function range(length: number): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < length; index++) indexes.push(index);
  return indexes;
}

/** Where each part starts, if parts of these lengths stand end to end. */
export function offsetsOf(lengths: readonly number[]): number[] {
  let next = 0;
  return lengths.map((length) => (next += length) - length);
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return range(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));
}

export function tally<K>(counts: Map<K, number>, key: K, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export function getOrCreate<K, V>(
  map: Pick<Map<K, V>, 'get'> & { set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

/** The distinct items, and where each item is among them. */
export function distinctOf<T>(items: readonly T[], keyOf: (item: T) => string): { distinct: T[]; places: number[] } {
  const known = new Map<string, number>();
  const distinct: T[] = [];
  const places = items.map((item) => getOrCreate(known, keyOf(item), () => distinct.push(item) - 1));
  return { distinct, places };
}

/** The key with the highest count; the first of them on a tie. */
export function commonest<K>(counts: ReadonlyMap<K, number>): K | undefined {
  let best: [K, number] | undefined;
  for (const entry of counts) if (!best || entry[1] > best[1]) best = entry;
  return best?.[0];
}

/** A map as an object with sorted keys, so that output does not depend on the order of input. */
export function sortedRecord<V>(entries: Iterable<readonly [string, V]>): Record<string, V> {
  return Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Remembers results, and forgets them all when there are `limit`, so that memory stays bounded. */
export function memoized<K, V>(compute: (key: K) => V, limit = 200_000): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (known.size >= limit && !known.has(key)) known.clear();
    return getOrCreate(known, key, () => compute(key));
  };
}
