import { statSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../platform/errors.js';
import { decodeLine, displayName, openBytes, splitLines, STANDARD_INPUT } from '../platform/lines.js';
import type { OnProgress } from '../platform/progress.js';
import { type DumpEntity, type Item, itemOf } from './item.js';

/** Wikidata's largest items are about 5 MiB. */
const LINE_LIMIT = 64 * 2 ** 20;
const FORMAT_FIX = 'give a Wikidata JSON dump: "[", then one entity a line, then "]"';
const CUT_OFF_FIX = 'download the dump again, and compare its checksum';
const OTHER_COMPRESSIONS = { '425a68': 'bzip2', '28b52f': 'zstd', fd377a: 'xz' };

export interface DumpPart {
  items: Item[];
  /** Entities so far, the skipped ones included. */
  read: number;
}

async function* unpacked(file: string, onBytes: (count: number) => void): AsyncGenerator<Buffer> {
  const source = openBytes(file)[Symbol.asyncIterator]();
  const first = await source.next();
  if (first.done) return;
  async function* all(): AsyncGenerator<Buffer> {
    try {
      for (let next = first; !next.done; next = await source.next()) {
        onBytes(next.value.length);
        yield next.value;
      }
    } finally {
      await source.return?.();
    }
  }
  const magic = first.value.toString('hex', 0, 3);
  const program = (OTHER_COMPRESSIONS as Record<string, string>)[magic];
  if (program) {
    const fix = `unpack it on the way in: ${program} -dc DUMP | wikigain wikidata import -`;
    throw new InputError({
      file: displayName(file),
      cause: `the dump is packed with ${program}, and only gzip is read directly`,
      fix,
    });
  }
  // The loop that reads the stream sees any error, so the callback has nothing to do.
  yield* magic.startsWith('1f8b')
    ? pipeline(Readable.from(all()), createGunzip({ chunkSize: 2 ** 18 }), () => undefined)
    : all();
}

function parseEntity(text: string, codes: readonly string[], file: string, line: number): Item | undefined {
  let entity: DumpEntity | null;
  try {
    entity = JSON.parse(text.endsWith(',') ? text.slice(0, -1) : text) as DumpEntity | null;
  } catch (error) {
    const fix = text.startsWith('{"') ? CUT_OFF_FIX : FORMAT_FIX;
    throw new InputError({ file, line, cause: `the entity is cut off, or is not JSON (${messageOf(error)})`, fix });
  }
  try {
    if (typeof entity?.id !== 'string') throw new TypeError('it has no id');
    return itemOf(entity, codes);
  } catch (error) {
    throw new InputError({ file, line, cause: `this is not a Wikidata entity (${messageOf(error)})`, fix: FORMAT_FIX });
  }
}

/** Streams a dump, plain or gzipped, with or without its brackets. The first `skip` entities are counted but not parsed. */
export async function* readDump(
  dump: string,
  codes: readonly string[],
  skip: number,
  onProgress: OnProgress,
): AsyncGenerator<DumpPart> {
  const file = displayName(dump);
  const total = dump === STANDARD_INPUT ? 0 : (statSync(dump, { throwIfNoEntry: false })?.size ?? 0);
  let [done, line, read] = [0, 0, 0];
  let bracket: 'none' | 'open' | 'closed' = 'none';
  try {
    for await (const lines of splitLines(
      unpacked(dump, (count) => (done += count)),
      file,
      LINE_LIMIT,
    )) {
      const items: Item[] = [];
      for (const bytes of lines) {
        const text = decodeLine(bytes, file, ++line).trim();
        if (!text) continue;
        if (bracket === 'closed')
          throw new InputError({ file, line, cause: 'there is more after the closing "]"', fix: FORMAT_FIX });
        if (text === '[' && read === 0) bracket = 'open';
        else if (text === ']') bracket = 'closed';
        else if (++read > skip) {
          const item = parseEntity(text, codes, file, line);
          if (item) items.push(item);
        }
      }
      onProgress({
        task: 'reading the dump',
        ...(total > 0 && { done, total }),
        note: `${read.toLocaleString('en')} entities`,
      });
      yield { items, read };
    }
  } catch (error) {
    if (!codeOf(error).startsWith('Z_')) throw error;
    throw new InputError({
      file,
      line: line + 1,
      cause: `the dump is cut off or damaged (gzip: ${messageOf(error)})`,
      fix: CUT_OFF_FIX,
    });
  }
  if (read === 0) throw new InputError({ file, cause: 'the dump is empty', fix: FORMAT_FIX });
  if (bracket === 'open')
    throw new InputError({ file, line, cause: 'the dump is cut off: its closing "]" is missing', fix: CUT_OFF_FIX });
}
