import { statSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sum } from '../platform/collections.js';
import { codeOf, Failure } from '../platform/errors.js';
import type { Unpacked, Packing } from '../platform/unpack.js';
import { fileSize } from '../text/figures.js';
import { type IndexAbout, indexFile } from './entity-index.js';

/**
 * Bytes on disk for each unpacked byte, measured on full records in the default languages, and on their exports.
 * `temporary` is the peak of SQLite's files while it sorts a language's names into an `extract`, and then a `gazetteer`.
 */
const PER_BYTE = {
  dump: { index: 0.021, temporary: 0.024, extract: 0.014, gazetteer: 0.012 },
  export: { index: 0.25, temporary: 0.45, extract: 0.25, gazetteer: 0.2 },
};
/** About how many times the whole dump grows when it is unpacked. */
const GROWTH: Record<Packing, number> = { plain: 1, gzip: 11, zstd: 13, xz: 14, bzip2: 17 };

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** SQLITE_TMPDIR is the home folder, unless the user has set it. */
function sortsOnDiskOf(folder: string): boolean {
  const stats = statSync(process.env.SQLITE_TMPDIR || folder, { throwIfNoEntry: false });
  return !stats || stats.dev === statSync(folder).dev;
}

/**
 * Refuses a dump if its index, and the sort of a language's names, are not expected to fit. The `unfinished` files count
 * as room: each is resumed or deleted.
 */
export async function requireRoom(
  home: string,
  { file, packing, size = 0 }: Unpacked,
  { languages, exportedLanguages }: IndexAbout,
  unfinished: readonly string[],
): Promise<void> {
  const folder = dirname(indexFile(home));
  const { bavail, bsize } = await statfs(folder);
  const { index, temporary, extract, gazetteer } = PER_BYTE[exportedLanguages ? 'export' : 'dump'];
  const unpacked = size * GROWTH[packing];
  const sort = unpacked * (extract + gazetteer + (sortsOnDiskOf(folder) ? temporary : 0));
  // The old index is gone by the time of the sort.
  const needed = unpacked * index + Math.max(0, sort - sizeOf(indexFile(home))) - sum(unfinished.map(sizeOf));
  const free = bavail * bsize;
  if (needed <= free) return;
  throw new Failure({
    file: folder,
    cause: `with the temporary files that sort its names, the entity index needs about ${fileSize(needed)}, and the disk has ${fileSize(free)} free`,
    fix:
      'make room, or put the home folder on a larger disk with --home. To go on regardless, run: ' +
      `wikigain wikidata import ${JSON.stringify(file)} --langs ${languages.join(',')} --no-disk-check`,
  });
}

/** Says what to do about a full disk. Other errors pass through. */
export function blameFullDisk(error: unknown, folder: string, resumable: boolean): unknown {
  if (!['SQLITE_FULL', 'ENOSPC'].includes(codeOf(error))) return error;
  return new Failure({
    file: folder,
    cause: 'the disk filled up before the dump had been read to its end',
    fix: `make room, and run the same command again${resumable ? ': it goes on from its last commit' : ''}`,
  });
}
