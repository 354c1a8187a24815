import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { hashValue, requireFile } from '../platform/files.js';
import { STANDARD_INPUT } from '../platform/lines.js';
import { withLock } from '../platform/lock.js';
import type { OnProgress } from '../platform/progress.js';
import { readAbout, writeAbout } from '../platform/sqlite.js';
import { nameCodes } from '../text/languages.js';
import { readDump } from './dump.js';
import { createIndex, describeIndex, type IndexAbout, indexFile, itemWriter } from './entity-index.js';

const ENTITIES_PER_COMMIT = 50_000;
const UNFINISHED = 'importing-';

export interface Import extends IndexAbout {
  seconds: number;
  reused: boolean;
}

/** Hashing a whole dump would take as long as reading it. A pipe is never the same twice. */
function fingerprint(dump: string): string {
  if (dump === STANDARD_INPUT) return randomUUID();
  requireFile(dump);
  const stats = statSync(dump);
  return stats.isFile() ? hashValue([stats.size, stats.mtimeMs]) : randomUUID();
}

/** Each commit records how far the dump was read, so that a second try goes on from there. */
async function fill(
  file: string,
  dump: string,
  source: string,
  languages: string[],
  onProgress: OnProgress,
): Promise<IndexAbout> {
  const index = createIndex(file);
  try {
    index.pragma('cache_size = -200000');
    const about = readAbout<IndexAbout>(index) ?? { source, languages, read: 0, kept: 0 };
    const write = itemWriter(index);
    index.exec('BEGIN');
    let last = about.read;
    for await (const { items, read } of readDump(
      dump,
      [...new Set(languages.flatMap(nameCodes))],
      about.read,
      onProgress,
    )) {
      items.forEach(write);
      last = read;
      if (read - about.read < ENTITIES_PER_COMMIT) continue;
      writeAbout(index, Object.assign(about, { read }));
      index.exec('COMMIT; BEGIN');
    }
    Object.assign(about, { read: last, kept: index.prepare('SELECT count(*) FROM items').pluck().get() });
    writeAbout(index, about);
    index.exec('COMMIT');
    return about;
  } finally {
    index.close();
  }
}

/** Replaces the entity index with the dump's items. The old index stays in use until the whole dump has been read. */
export function importDump(
  { home, onProgress }: StepContext,
  dump: string,
  wanted: readonly string[],
): Promise<Import> {
  const source = fingerprint(dump);
  const work = async (): Promise<Import> => {
    const current = describeIndex(home);
    const kept = current?.source === source ? current.languages : [];
    if (current && wanted.every((lang) => kept.includes(lang)) && kept.length > 0)
      return { ...current, seconds: 0, reused: true };

    // English names the classes in the mapping and the report.
    const languages = [...new Set([...kept, ...wanted, 'en'])].sort();
    const started = performance.now();
    const folder = dirname(indexFile(home));
    const name = UNFINISHED + hashValue([source, languages]);
    await mkdir(folder, { recursive: true });
    for (const other of await readdir(folder)) {
      if (other.startsWith(UNFINISHED) && !other.startsWith(name)) await rm(join(folder, other));
    }
    const about = await fill(join(folder, name), dump, source, languages, onProgress).catch(async (error: unknown) => {
      if (error instanceof InputError) await rm(join(folder, name));
      throw error;
    });
    await rename(join(folder, name), indexFile(home));
    return { ...about, seconds: Math.round(performance.now() - started) / 1000, reused: false };
  };
  return withLock(join(home, 'locks', 'index'), work, () => onProgress({ task: 'waiting for another import to end' }));
}
