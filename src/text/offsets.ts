import type { Extent } from './tokens.js';

/** JavaScript and Java count UTF-16 code units, so an emoji is two. Python counts code points. */
export const OFFSET_UNITS = ['utf16', 'codepoints'] as const;
export type OffsetUnit = (typeof OFFSET_UNITS)[number];

const PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** How many of these rising numbers are below `limit`. */
function countBelow(numbers: readonly number[], limit: number): number {
  let low = 0;
  for (let high = numbers.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (numbers[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const pairsIn = (text: string): number[] => Array.from(text.matchAll(PAIR), ({ index }) => index);

function moved<E extends Extent>(extents: readonly E[], move: (offset: number) => number): E[] {
  return extents.map((extent) => ({ ...extent, start: move(extent.start), end: move(extent.end) }));
}

/** From string indexes to `unit`. */
export function toUnit<E extends Extent>(text: string, extents: E[], unit: OffsetUnit = 'utf16'): E[] {
  const pairs = unit === 'utf16' ? [] : pairsIn(text);
  return pairs.length === 0 ? extents : moved(extents, (offset) => offset - countBelow(pairs, offset));
}

/** From `unit` to string indexes. */
export function fromUnit<E extends Extent>(text: string, extents: E[], unit: OffsetUnit): E[] {
  const pairs = unit === 'utf16' ? [] : pairsIn(text).map((index, before) => index - before);
  return pairs.length === 0 ? extents : moved(extents, (offset) => offset + countBelow(pairs, offset));
}
