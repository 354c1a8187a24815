import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { codeOf } from './errors.js';
import { blamePath } from './files.js';

export type Release = () => void;

/** An exclusive SQLite transaction is a lock that the system frees when its holder dies, even by `kill -9`. */
export function tryLock(file: string): Release | undefined {
  try {
    mkdirSync(dirname(file), { recursive: true });
  } catch (error) {
    throw blamePath(dirname(file), error);
  }
  const database = new Database(file, { timeout: 0 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    if (codeOf(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

export async function withLock<T>(file: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  let release: Release | undefined;
  while (!(release = tryLock(file))) {
    onWait?.();
    await sleep(200 + 100 * Math.random());
  }
  try {
    return await work();
  } finally {
    release();
  }
}
