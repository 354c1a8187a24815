/** Words from `start` up to `end`. The window decides the tags from `ownStart` up to `ownEnd`; the rest is context. */
export interface Window {
  start: number;
  end: number;
  ownStart: number;
  ownEnd: number;
}

/**
 * Covers a sentence with windows of at most `budget` sub-words, so that each word is owned by exactly one.
 * No word may be larger than half the budget.
 */
export function windowsOf(sizes: readonly number[], budget: number): Window[] {
  const reach = (from: number, step: 1 | -1, room: number): [edge: number, used: number] => {
    let [edge, used] = [from, 0];
    for (let size; (size = sizes[step > 0 ? edge : edge - 1]) !== undefined && used + size <= room; edge += step)
      used += size;
    return [edge, used];
  };
  const windows: Window[] = [];
  for (let ownStart = 0; ownStart < sizes.length; ownStart = windows.at(-1)!.ownEnd) {
    const [start, used] = reach(ownStart, -1, budget / 4);
    const [end] = reach(ownStart, 1, budget - used);
    const ownEnd = end === sizes.length ? end : Math.max(ownStart + 1, reach(end, -1, budget / 4)[0]);
    windows.push({ start, end, ownStart, ownEnd });
  }
  return windows;
}
