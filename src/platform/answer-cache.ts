import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StepContext } from './artifacts.js';
import { chunks } from './collections.js';
import { hashValue } from './files.js';
import { withLock } from './lock.js';
import { createDatabase, openDatabase } from './sqlite.js';

const FORMAT = 1;
const SCHEMA = 'CREATE TABLE IF NOT EXISTS answers (text TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID';

/** Something slow that answers texts, such as a translator or a tagger. */
export interface Answerer<Answer> {
  /** All that its answers depend on. */
  identity: unknown;
  /** For progress, such as "translating". */
  task: string;
  batchSize: number;
  /** One JSON value for each text. It is not called if all are known. */
  answer(texts: string[]): Promise<Answer[]>;
}

/** Each batch is stored as it arrives, so a run that fails or is stopped loses one batch at most. */
export function cachedAnswers<Answer>(
  { home, onProgress }: StepContext,
  texts: readonly string[],
  { identity, task, batchSize, answer }: Answerer<Answer>,
): Promise<Answer[]> {
  const name = hashValue(identity);
  const file = join(home, 'answers', `${name}.sqlite`);
  return withLock(join(home, 'locks', `answers-${name}`), async () => {
    mkdirSync(dirname(file), { recursive: true });
    if (existsSync(file)) openDatabase(file, 'the stored answers', FORMAT).close();
    const database = createDatabase(file, FORMAT, SCHEMA);
    try {
      const select = database.prepare<[string], string>('SELECT json FROM answers WHERE text = ?').pluck();
      const insert = database.prepare('INSERT INTO answers VALUES (?, ?)');
      // Texts of like length share a batch, since a model pays for padding.
      const missing = [...new Set(texts)].filter((text) => !select.get(text)).sort((a, b) => a.length - b.length);
      for (const [done, batch] of chunks(missing, batchSize).entries()) {
        onProgress({ task, done: done * batchSize, total: missing.length });
        const answers = await answer(batch);
        database.transaction(() => batch.forEach((text, place) => insert.run(text, JSON.stringify(answers[place]))))();
      }
      return texts.map((text) => JSON.parse(select.get(text)!) as Answer);
    } finally {
      database.close();
    }
  });
}
