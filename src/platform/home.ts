import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkFormat } from './errors.js';
import { readJson, writeJson } from './files.js';
import { withLock } from './lock.js';

export function findHome(flag?: string): string {
  return resolve(flag ?? (process.env.WIKIGAIN_HOME || '.wikigain'));
}

/** A file that ships with wikigain. The code runs from `src/` under test and from `dist/src/` otherwise. */
export function packageFile(...path: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json'))) folder = dirname(folder);
  return join(folder, ...path);
}

const POINTER_FORMAT = 1;

/** The ids of the artifacts that a language is using now. */
export interface Current {
  gazetteer?: string;
  model?: string;
  report?: string;
}

function pointerFile(home: string, lang: string): string {
  return join(home, 'current', `${lang}.json`);
}

export function readCurrent(home: string, lang: string): Current {
  const file = pointerFile(home, lang);
  if (!existsSync(file)) return {};
  const { format, ...current } = readJson<Current & { format: number }>(file);
  checkFormat(file, 'the pointer', format, POINTER_FORMAT);
  return current;
}

export function makeCurrent(home: string, lang: string, change: Current): Promise<void> {
  return withLock(join(home, 'locks', `current-${lang}`), () =>
    writeJson(pointerFile(home, lang), { format: POINTER_FORMAT, ...readCurrent(home, lang), ...change }),
  );
}
