import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { hashValue } from '../../platform/files.js';
import { createDatabase, type Sqlite, type Statement } from '../../platform/sqlite.js';
import type { LiveSettings } from '../settings.js';

/** It is in the file's name too: a cache of another format is passed over, not refused. */
const FORMAT = 1;
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, time INTEGER NOT NULL, json TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS answers_by_time ON answers (time)`;
const DAY_MS = 86_400_000;

/** Answers from before this time have expired. */
export const expiryOf = ({ cacheDays }: LiveSettings): number => Date.now() - cacheDays * DAY_MS;

/** The answers to one kind of question, each about one name, item or class. */
export interface Shelf<Answer> {
  get(question: string | number): Answer | undefined;
  put(answers: Iterable<[string | number, Answer]>): void;
}

/** What Wikidata has answered, kept question by question so that it serves however the next build batches them. */
export class Cache {
  /** When the oldest answer that was handed out was fetched. */
  oldest = Date.now();
  private readonly database: Sqlite;
  private readonly select: Statement<[string], { time: number; json: string }>;
  private readonly insert: Statement<[string, number, string], unknown>;

  constructor(
    home: string,
    private readonly settings: LiveSettings,
  ) {
    mkdirSync(join(home, 'live'), { recursive: true });
    this.database = createDatabase(join(home, 'live', `cache-${FORMAT}.sqlite`), FORMAT, SCHEMA);
    this.database.exec('PRAGMA busy_timeout = 600000; PRAGMA journal_mode = WAL');
    this.database.prepare('DELETE FROM answers WHERE time < ?').run(expiryOf(settings));
    this.select = this.database.prepare('SELECT time, json FROM answers WHERE key = ?');
    this.insert = this.database.prepare('REPLACE INTO answers VALUES (?, ?, ?)');
  }

  /** `kind` is all that the answers depend on, beside their questions and the endpoints. */
  shelf<Answer>(...kind: unknown[]): Shelf<Answer> {
    const prefix = hashValue([this.settings.sparqlEndpoint, this.settings.apiEndpoint, kind]);
    const put = this.database.transaction((answers: Iterable<[string | number, Answer]>) => {
      for (const [question, answer] of answers) this.insert.run(prefix + question, Date.now(), JSON.stringify(answer));
    });
    return {
      get: (question) => {
        const row = this.select.get(prefix + question);
        if (row) this.oldest = Math.min(this.oldest, row.time);
        return row && (JSON.parse(row.json) as Answer);
      },
      put: (answers) => put.immediate(answers),
    };
  }

  close(): void {
    this.database.close();
  }
}
