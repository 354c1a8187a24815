import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, InputError, messageOf, quote } from '../../platform/errors.js';
import { type Line, openBytes, readLines } from '../../platform/lines.js';
import type { OnProgress } from '../../platform/progress.js';
import type { Template } from '../template.js';

const FIX =
  'give tab-separated rows of "id, query" as in MS MARCO, or "qid, query, did, url" as in ORCAS, or a query a line';
/** The columns are judged by this many rows. */
const FIRST_ROWS = 100;
const HEADING = /^(?:query|question|text)$/i;
/** By the names under which they are published. */
const PUBLIC_LOGS: [string, RegExp][] = [
  ['orcas', /orcas/i],
  ['ms-marco', /ms[-_]?marco|^queries\.(?:train|dev|eval)\b|^doc(?:dev|leaderboard)-queries/i],
  ['miracl', /miracl/i],
];

interface Layout {
  width: number;
  column: number;
  /** The number of the heading's line, or 0. */
  heading: number;
  source: string;
}

/** A spreadsheet puts quotes around a field that has some. */
const unquoted = (field: string): string =>
  /^"(?:[^"]|"")*"$/.test(field) ? field.slice(1, -1).replaceAll('""', '"') : field;

function layoutOf(lines: readonly Line[], file: string): Layout {
  const rows = lines.map(({ text }) =>
    text
      .trimEnd()
      .split('\t')
      .map((field) => unquoted(field.trim())),
  );
  const [width, named] = [rows[0]!.length, rows[0]!.findIndex((field) => HEADING.test(field))];
  const column = named >= 0 ? named : Math.min(1, width - 1);
  const body = rows.slice(named >= 0 ? 1 : 0);
  const mostly = (place: number, pattern: RegExp): boolean =>
    body.filter((row) => pattern.test(row[place] ?? '')).length > body.length / 2;
  const isOrcas = width >= 4 && mostly(2, /^D\d+$/) && mostly(3, /^https?:/);

  const faults: [boolean, string][] = [
    [named < 0 && width > 2 && !isOrcas, `has ${width} columns, and no heading says which is the query`],
    [width === 1 && (mostly(0, /^(?:"?\d[\d#]*"?[,;|]\D|[[{])/) || mostly(0, /^\d{3,}\S* /)), 'is not parted by tabs'],
    [
      body.length > 0 && !mostly(column, /^(?!https?:|Q0$|D\d+$).*\p{L}/u),
      `has no words in column ${column + 1}, where the query should be`,
    ],
    [named < 0 && width > 1 && mostly(0, /\s/), 'has text in column 1, where the id should be'],
  ];
  const fault = faults.find(([isSo]) => isSo)?.[1];
  if (fault)
    throw new InputError({ file, line: lines[0]!.number, cause: `${quote(lines[0]!.text)} ${fault}`, fix: FIX });
  const log = isOrcas ? 'orcas' : PUBLIC_LOGS.find(([, name]) => name.test(basename(file)))?.[0];
  return {
    width,
    column,
    heading: named >= 0 ? lines[0]!.number : 0,
    source: log ? `${log}/${basename(file)}` : basename(file),
  };
}

async function* unpacked(file: string, onProgress: OnProgress): AsyncGenerator<Buffer> {
  const bytes = openBytes(file);
  const [task, total] = [`reading ${basename(file)}`, statSync(file).size];
  async function* counted(): AsyncGenerator<Buffer> {
    let done = 0;
    for await (const chunk of bytes) {
      onProgress({ task, done: (done += chunk.length), total });
      yield chunk;
    }
  }
  try {
    yield* file.endsWith('.gz') ? pipeline(Readable.from(counted()), createGunzip(), () => undefined) : counted();
  } catch (error) {
    if (!codeOf(error).startsWith('Z_')) throw error;
    throw new InputError({
      file,
      cause: `the file is cut off or is not gzip (${messageOf(error)})`,
      fix: 'download it again',
    });
  }
}

/** Streams a log's queries, as templates that have no slots yet. */
export async function* readQueryLog(file: string, onProgress: OnProgress): AsyncGenerator<Template[]> {
  let [layout, waiting] = [undefined as Layout | undefined, [] as Line[]];
  const flush = (): Template[] => {
    const { width, column, heading, source } = (layout ??= layoutOf(waiting.slice(0, FIRST_ROWS), file));
    return waiting.splice(0).flatMap(({ text, number: line }) => {
      const fields = text.split('\t');
      if (fields.length < width || fields.slice(width).join('').trim())
        throw new InputError({
          file,
          line,
          cause: `${quote(text)} has ${fields.length} column${fields.length === 1 ? '' : 's'}, and the first row has ${width}`,
          fix: FIX,
        });
      return line === heading ? [] : { text: unquoted(fields[column]!.trim()), source, line };
    });
  };
  for await (const lines of readLines(file, unpacked(file, onProgress))) {
    waiting = waiting.concat(lines.filter(({ text }) => text.trim()));
    if (layout || waiting.length >= FIRST_ROWS) yield flush();
  }
  if (waiting.length > 0) yield flush();
  if (!layout) throw new InputError({ file, cause: 'the file is empty: it has no queries', fix: FIX });
}
