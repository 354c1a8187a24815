import { isUtf8 } from 'node:buffer';

/**
 * The parts of a JSON value to keep: all of it, some members of an object, or a part of each element of an array.
 * `count` turns an object into an array of a zero for each key. A value of another kind than its shape is kept whole.
 */
export type Shape = 'all' | 'count' | [Shape] | { [key: string]: Shape };

/** A shape in the form that the scanner reads. Members are found by the hash of their key. */
interface Plan {
  count: boolean;
  element: Plan | undefined;
  members: Map<number, Member> | undefined;
}

interface Member {
  name: string;
  /** The name as JSON has it, in its quotes. */
  key: Buffer;
  plan: Plan;
}

const [TAB, LINE_FEED, RETURN, SPACE] = [0x09, 0x0a, 0x0d, 0x20];
const [QUOTE, BACKSLASH, U, COMMA, COLON] = [0x22, 0x5c, 0x75, 0x2c, 0x3a];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const [PLUS, MINUS, POINT, ZERO, NINE, E, CAPITAL_E] = [0x2b, 0x2d, 0x2e, 0x30, 0x39, 0x65, 0x45];

const CAPACITY = 8 * 2 ** 20;
const PADDING = 8;
const FEW_MEMBERS = 5;
const WORDS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
const ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
const HEX_DIGITS = new Set(Buffer.from('0123456789abcdefABCDEF'));
const GIVE_UP = new Error('left to JSON.parse');

// Each text is copied here and followed by zeros, which end every loop, so that none has to watch for the end.
const input = Buffer.allocUnsafeSlow(CAPACITY + PADDING);
const words = new DataView(input.buffer);
/** The value that a `keep` function has just read. */
let kept: unknown;
let escapes = 0;

// The functions below take a place in `input`, and return the place after what they have read.

function skipSpace(at: number): number {
  let byte = input[at]!;
  while (byte === SPACE || byte === TAB || byte === RETURN || byte === LINE_FEED) byte = input[++at]!;
  return at;
}

function skipEscape(at: number): number {
  escapes++;
  if (ESCAPES.has(input[at + 1]!)) return at + 2;
  if (input[at + 1] !== U) throw GIVE_UP;
  for (let digit = 2; digit < 6; digit++) if (!HEX_DIGITS.has(input[at + digit]!)) throw GIVE_UP;
  return at + 6;
}

/** Most of a dump is strings, so this tests four bytes at once for a quote, a control character or a backslash. */
function skipString(at: number): number {
  for (at++; ;) {
    const word = words.getInt32(at, true);
    // Each subtraction sets the top bit of a byte that was smaller. The first XOR puts the quote next to the controls.
    const found = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (found === 0) {
      at += 4;
      continue;
    }
    at += (31 - Math.clz32(found ^ (found - 1))) >> 3;
    if (input[at] === QUOTE) return at + 1;
    if (input[at] !== BACKSLASH) throw GIVE_UP;
    at = skipEscape(at);
  }
}

function skipDigits(start: number): number {
  let at = start;
  for (let byte = input[at]!; byte >= ZERO && byte <= NINE;) byte = input[++at]!;
  if (at === start) throw GIVE_UP;
  return at;
}

function skipNumber(at: number): number {
  if (input[at] === MINUS) at++;
  at = input[at] === ZERO ? at + 1 : skipDigits(at);
  if (input[at] === POINT) at = skipDigits(at + 1);
  if (input[at] !== E && input[at] !== CAPITAL_E) return at;
  return skipDigits(input[at + 1] === PLUS || input[at + 1] === MINUS ? at + 2 : at + 1);
}

function holds(at: number, bytes: Buffer): boolean {
  for (let place = 0; place < bytes.length; place++) if (input[at + place] !== bytes[place]) return false;
  return true;
}

function skipWord(at: number): number {
  for (const word of WORDS) if (holds(at, word)) return at + word.length;
  throw GIVE_UP;
}

/** The place of `byte`, before which there may only be space. */
function find(at: number, byte: number): number {
  if (input[at] === byte) return at;
  at = skipSpace(at);
  if (input[at] !== byte) throw GIVE_UP;
  return at;
}

function skipObject(at: number): number {
  if (input[++at] !== QUOTE && input[(at = skipSpace(at))] === CLOSE_OBJECT) return at + 1;
  for (;;) {
    at = find(skipString(find(at, QUOTE)), COLON) + 1;
    at = input[at] === QUOTE ? skipString(at) : skipValue(at);
    if (input[at] === CLOSE_OBJECT) return at + 1;
    if (input[at] !== COMMA && input[(at = skipSpace(at))] !== COMMA) return find(at, CLOSE_OBJECT) + 1;
    at++;
  }
}

function skipArray(at: number): number {
  at = skipSpace(at + 1);
  if (input[at] === CLOSE_ARRAY) return at + 1;
  for (; ; at++) {
    at = skipSpace(skipValue(at));
    if (input[at] !== COMMA) return find(at, CLOSE_ARRAY) + 1;
  }
}

function skipValue(at: number): number {
  if (input[at] === OPEN_OBJECT) return skipObject(at);
  const byte = input[(at = skipSpace(at))]!;
  if (byte === OPEN_ARRAY) return skipArray(at);
  if (byte === QUOTE) return skipString(at);
  if (byte === OPEN_OBJECT) return skipObject(at);
  return byte <= NINE ? skipNumber(at) : skipWord(at);
}

/** Gives up on an escape, with which one key can be spelt in several ways. */
function hashKey(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    if (byte === BACKSLASH) throw GIVE_UP;
    hash = (Math.imul(hash, 131) + byte) & 0x3fffffff;
  }
  return hash;
}

function keepMembers(at: number, members: Map<number, Member>): number {
  // With no prototype it is a hash table. Otherwise V8 would make a hidden class for each new order of keys.
  const object = (members.size > FEW_MEMBERS ? Object.create(null) : {}) as Record<string, unknown>;
  at = skipSpace(at + 1);
  for (let more = input[at] !== CLOSE_OBJECT; more;) {
    const start = find(at, QUOTE);
    const end = skipString(start);
    const member = members.get(hashKey(input, start, end));
    at = find(end, COLON) + 1;
    if (member && holds(start, member.key)) {
      at = keep(at, member.plan);
      object[member.name] = kept;
    } else at = skipValue(at);
    at = skipSpace(at);
    if ((more = input[at] === COMMA)) at++;
  }
  kept = object;
  return find(at, CLOSE_OBJECT) + 1;
}

function keepElements(at: number, element: Plan): number {
  const array: unknown[] = [];
  at = skipSpace(at + 1);
  for (let more = input[at] !== CLOSE_ARRAY; more;) {
    at = skipSpace(keep(at, element));
    array.push(kept);
    if ((more = input[at] === COMMA)) at++;
  }
  kept = array;
  return find(at, CLOSE_ARRAY) + 1;
}

function keepCount(at: number): number {
  const hashes = new Set<number>();
  at = skipSpace(at + 1);
  for (let more = input[at] !== CLOSE_OBJECT; more;) {
    const start = find(at, QUOTE);
    const end = skipString(start);
    // A key that comes twice counts once.
    if (hashes.size === hashes.add(hashKey(input, start, end)).size) throw GIVE_UP;
    at = skipSpace(skipValue(find(end, COLON) + 1));
    if ((more = input[at] === COMMA)) at++;
  }
  kept = Array<number>(hashes.size).fill(0);
  return find(at, CLOSE_OBJECT) + 1;
}

function keepWhole(start: number): number {
  escapes = 0;
  const end = skipValue(start);
  const isPlainString = input[start] === QUOTE && escapes === 0;
  kept = isPlainString ? input.toString('utf8', start + 1, end - 1) : JSON.parse(input.toString('utf8', start, end));
  return end;
}

function keep(at: number, { count, element, members }: Plan): number {
  const byte = input[(at = skipSpace(at))]!;
  if (byte === OPEN_OBJECT && members) return keepMembers(at, members);
  if (byte === OPEN_OBJECT && count) return keepCount(at);
  if (byte === OPEN_ARRAY && element) return keepElements(at, element);
  return keepWhole(at);
}

function planOf(shape: Shape): Plan {
  const plan: Plan = { count: shape === 'count', element: undefined, members: undefined };
  if (Array.isArray(shape)) plan.element = planOf(shape[0]);
  else if (typeof shape === 'object') {
    const members = Object.entries(shape).map(([name, part]) => {
      const key = Buffer.from(JSON.stringify(name));
      return [hashKey(key, 0, key.length), { name, key, plan: planOf(part) }] as const;
    });
    // Should two keys share a hash, the object is kept whole.
    const byHash = new Map(members);
    if (byHash.size === members.length) plan.members = byHash;
  }
  return plan;
}

/**
 * Makes a JSON parser that checks all of a text's syntax, but builds only the parts in `shape`: building is where
 * JSON.parse spends its time. It returns undefined for what is not JSON in UTF-8, and for the rare text that it leaves
 * to JSON.parse: one of over 8 MiB, a very deep one, or one with escaped or repeated keys.
 */
export function partialParser(shape: Shape): (json: Buffer) => unknown {
  const plan = planOf(shape);
  return (json) => {
    if (json.length > CAPACITY || !isUtf8(json)) return undefined;
    input.set(json);
    for (let place = 0; place < PADDING; place++) input[json.length + place] = 0;
    try {
      return skipSpace(keep(0, plan)) === json.length ? kept : undefined;
    } catch (error) {
      if (error === GIVE_UP || error instanceof RangeError) return undefined;
      throw error;
    }
  };
}
