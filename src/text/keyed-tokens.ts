import { normalForm } from './normal-form.js';
import { PLAIN_STYLE, type Token, tokenize } from './tokens.js';

const CACHED_WORDS = 50_000;
const LONGEST_CACHED = 32;

/** Remembers results for short words, within bounded memory. */
export function byWord<T>(compute: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    if (word.length > LONGEST_CACHED) return compute(word);
    let result = known.get(word);
    if (result === undefined) {
      if (known.size >= CACHED_WORDS) known.clear();
      // A slice would keep the whole of its text alive.
      const copy = word.split('').join('');
      known.set(copy, (result = compute(copy)));
    }
    return result;
  };
}

/** UTF-8 with a byte to each character: far cheaper to make and to keep than a small Buffer. */
export function utf8Of(key: string): string {
  return /[\u0080-\uffff]/.test(key) ? Buffer.from(key).toString('latin1') : key;
}

const keyOf = byWord((token) => utf8Of(normalForm(token)));
const piecesOf = byWord((chunk): Token[] =>
  tokenize(chunk, PLAIN_STYLE).map(({ text, start, end }) => ({ text: keyOf(text), start, end })),
);

const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);
/** The key of each ASCII letter and digit, and 0 for the rest. */
const PLAIN_KEYS = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /[a-z0-9]/i.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});
const [COMMA, FULL_STOP] = [44, 46];

/** A text's tokens, with their keys end to end in UTF-8. It is filled anew for each text, so that little is allocated. */
export class KeyedTokens {
  count = 0;
  bytes = new Uint8Array(1024);
  /** For each token: where its key ends in `bytes`, and where it starts and ends in the text. */
  private places = new Int32Array(3 * 256);
  private size = 0;
  private source: string | readonly string[] = '';

  keyStart(token: number): number {
    return token === 0 ? 0 : this.keyEnd(token - 1);
  }

  keyEnd(token: number): number {
    return this.places[3 * token]!;
  }

  textStart(token: number): number {
    return this.places[3 * token + 1]!;
  }

  textEnd(token: number): number {
    return this.places[3 * token + 2]!;
  }

  text(token: number): string {
    const { source } = this;
    return typeof source === 'string' ? source.slice(this.textStart(token), this.textEnd(token)) : source[token]!;
  }

  readTokens(tokens: readonly string[]): void {
    this.reset(tokens);
    for (const token of tokens) this.push(keyOf(token), 0, 0);
  }

  /** Cuts as `tokenize` does in the plain style, but plain ASCII words never become strings. */
  readText(text: string): void {
    this.reset(text);
    const { length } = text;
    for (let start = 0, end = 0; start < length; start = ++end) {
      this.reserve(length - start);
      const { bytes } = this;
      let { size } = this;
      for (; end < length; end++) {
        const code = text.charCodeAt(end);
        if (code > 127 || PLAIN_KEYS[code] === 0) break;
        bytes[size++] = PLAIN_KEYS[code]!;
      }
      const plainEnd = end;
      while (end < length && !isSpace(text.charCodeAt(end))) end++;
      if (end === start) continue;
      const last = text.charCodeAt(end - 1);
      // A single letter keeps its full stop, as an initial.
      const closed = plainEnd === end - 1 && plainEnd - start > 1 && (last === COMMA || last === FULL_STOP);
      if (plainEnd === end || closed) {
        this.size = size;
        this.mark(start, plainEnd);
        if (closed) this.mark(plainEnd, end);
      } else {
        for (const piece of piecesOf(text.slice(start, end)))
          this.push(piece.text, start + piece.start, start + piece.end);
      }
    }
  }

  private reset(source: string | readonly string[]): void {
    this.source = source;
    this.count = this.size = 0;
  }

  private reserve(more: number): void {
    if (this.size + more <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.size + more));
    larger.set(this.bytes);
    this.bytes = larger;
  }

  private push(key: string, start: number, end: number): void {
    this.reserve(key.length);
    for (let place = 0; place < key.length; place++) this.bytes[this.size++] = key.charCodeAt(place);
    this.mark(start, end);
  }

  private mark(start: number, end: number): void {
    const place = 3 * this.count++;
    if (place === this.places.length) {
      const larger = new Int32Array(2 * place);
      larger.set(this.places);
      this.places = larger;
    }
    this.places[place] = this.size;
    this.places[place + 1] = start;
    this.places[place + 2] = end;
  }
}
