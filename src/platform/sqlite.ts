import Database from 'better-sqlite3';
import { checkFormat, codeOf, InputError } from './errors.js';
import { requireFile } from './files.js';

export type Sqlite = Database.Database;
export type Statement<Parameters extends unknown[], Row> = Database.Statement<Parameters, Row>;

/** Every database carries its format's version in `user_version`, and one JSON value that describes it. */
export function createDatabase(file: string, format: number, schema: string): Sqlite {
  const database = new Database(file);
  database.exec(`
    BEGIN;
    PRAGMA user_version = ${format};
    CREATE TABLE IF NOT EXISTS about (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
    ${schema};
    COMMIT`);
  return database;
}

export function openDatabase(file: string, what: string, format: number): Sqlite {
  requireFile(file);
  const database = new Database(file, { readonly: true });
  try {
    checkFormat(file, what, database.pragma('user_version', { simple: true }), format);
  } catch (error) {
    database.close();
    if (!['SQLITE_NOTADB', 'SQLITE_CORRUPT'].includes(codeOf(error))) throw error;
    throw new InputError({ file, cause: `${what} is damaged`, fix: 'delete it, and build it again' });
  }
  // One long read: taking the file's lock anew would cost more than a look-up does.
  database.exec('BEGIN');
  return database;
}

export function readAbout<T>(database: Sqlite): T | undefined {
  const json = database.prepare<[], string>('SELECT json FROM about').pluck().get();
  return json === undefined ? undefined : (JSON.parse(json) as T);
}

export function writeAbout(database: Sqlite, about: unknown): void {
  database.prepare('REPLACE INTO about VALUES (1, ?)').run(JSON.stringify(about));
}
