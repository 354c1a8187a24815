import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkFormat } from '../platform/errors.js';
import { readJson, writeWhole } from '../platform/files.js';

export const OUT_OF_FOLD_FILE = 'out-of-fold.json';
const FORMAT = 1;

/** A model's tags for sentences that it did not learn from, by the hash of their tokens. It holds no text. */
export type OutOfFold = Record<string, { gold: number[]; predicted: number[] }>;

export function writeOutOfFold(folder: string, sentences: OutOfFold): Promise<void> {
  return writeWhole(join(folder, OUT_OF_FOLD_FILE), JSON.stringify({ format: FORMAT, sentences }));
}

/** A model of format 1 has none. */
export function readOutOfFold(folder: string): OutOfFold {
  const file = join(folder, OUT_OF_FOLD_FILE);
  if (!existsSync(file)) return {};
  const { format, sentences } = readJson<{ format: unknown; sentences: OutOfFold }>(file);
  checkFormat(file, 'the out-of-fold predictions', format, FORMAT);
  return sentences;
}
