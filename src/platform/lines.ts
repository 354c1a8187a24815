import { createReadStream } from 'node:fs';
import { InputError } from './errors.js';
import { requireFile } from './files.js';

export const STANDARD_INPUT = '-';
const MIB = 2 ** 20;
const TEXT_LINE_LIMIT = MIB;
const LINE_FEED = 10;

export interface Line {
  text: string;
  /** From 1. */
  number: number;
}

export function displayName(file: string): string {
  return file === STANDARD_INPUT ? 'standard input' : file;
}

export function openBytes(file: string, chunkSize = MIB / 4): AsyncIterable<Buffer> {
  if (file === STANDARD_INPUT) return process.stdin;
  requireFile(file);
  return createReadStream(file, { highWaterMark: chunkSize });
}

/** Cuts a byte stream at line feeds, and yields each chunk's lines together: an await a line is slow. */
export async function* splitLines(bytes: AsyncIterable<Buffer>, file: string, limit: number): AsyncGenerator<Buffer[]> {
  // Joined only at the line's end, or a long line would be copied once for each chunk.
  let unfinished: Buffer[] = [];
  let [length, count] = [0, 0];
  const add = (piece: Buffer): void => {
    unfinished.push(piece);
    if ((length += piece.length) <= limit) return;
    const cause = `the line is longer than the limit of ${limit / MIB} MiB`;
    throw new InputError({
      file,
      line: count + 1,
      cause,
      fix: 'check that this is the right file, with one record a line',
    });
  };
  for await (const chunk of bytes) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      lines.push(unfinished.length === 1 ? unfinished[0]! : Buffer.concat(unfinished));
      unfinished = [];
      length = 0;
      count++;
      start = end + 1;
    }
    add(chunk.subarray(start));
    yield lines;
  }
  if (length > 0) yield [Buffer.concat(unfinished)];
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function decodeLine(bytes: Buffer, file: string, line?: number): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new InputError({
      file,
      line,
      cause: 'the text is not UTF-8',
      fix: 'save the file as UTF-8 text',
    });
  }
}

/**
 * The lines of a UTF-8 file, or of standard input for `-`, without byte-order marks or line ends.
 * They come in batches of whatever has arrived, so a program that writes a line and waits gets its answer.
 * `source` stands in for the file's bytes.
 */
export async function* readLines(
  file: string,
  source?: AsyncIterable<Buffer>,
  limit = TEXT_LINE_LIMIT,
): AsyncGenerator<Line[]> {
  const name = displayName(file);
  let number = 0;
  const lineOf = (text: string): Line => {
    number++;
    if (!text.includes('\0')) return { text, number };
    throw new InputError({
      file: name,
      line: number,
      cause: 'the text holds a NUL byte',
      fix: 'save the file as UTF-8 text',
    });
  };
  for await (const lines of splitLines(source ?? openBytes(file), name, limit)) {
    yield lines.flatMap((bytes) =>
      decodeLine(bytes, name, number + 1)
        .replace(/\r+$/, '')
        .split('\r')
        .map(lineOf),
    );
  }
}
