import { NOWHERE } from './trie.js';

/** Stored as indexes into this list. */
export const KINDS = ['name', 'borrowed', 'added', 'spelling', 'ordinary', 'blocked', 'conditions'] as const;

/**
 * One value of a key in the trie. An ordinary or blocked key has no label or items. A 'conditions' fact has its label's
 * packed conditions as its one item.
 */
export interface Fact {
  kind: (typeof KINDS)[number];
  /** An index into the gazetteer's labels. */
  label: number;
  singleUse: boolean;
  /** The likeliest first. */
  items: number[];
}

/** The number of facts; then for each its label, kind and use in one number, its count of items, and the items. */
export function encodeFacts(facts: readonly Fact[]): number[] {
  const bytes: number[] = [];
  const write = (number: number): void => {
    let rest = number;
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128));
    bytes.push(rest);
  };
  write(facts.length);
  for (const { kind, label, singleUse, items } of facts) {
    write(16 * label + 2 * KINDS.indexOf(kind) + Number(singleUse));
    write(items.length);
    for (const item of items) write(item);
  }
  return bytes;
}

/** The offset that `readNumber` reads next. It is not in a closure, which would be allocated for every match. */
let cursor = 0;

function readNumber(bytes: Uint8Array): number {
  for (let number = 0, unit = 1; ; unit *= 128) {
    const byte = bytes[cursor++]!;
    number += (byte & 127) * unit;
    if (byte < 128) return number;
  }
}

export function decodeFacts(bytes: Uint8Array, start: number): Fact[] {
  const facts: Fact[] = [];
  if (start === NOWHERE) return facts;
  cursor = start;
  for (let left = readNumber(bytes); left > 0; left--) {
    const head = readNumber(bytes);
    const items: number[] = [];
    for (let count = readNumber(bytes); count > 0; count--) items.push(readNumber(bytes));
    facts.push({ kind: KINDS[(head >> 1) & 7]!, label: head >> 4, singleUse: (head & 1) === 1, items });
  }
  return facts;
}
