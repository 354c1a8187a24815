import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Artifact } from '../../platform/artifacts.js';
import { createDatabase, writeAbout } from '../../platform/sqlite.js';
import { ITEMS_FILE, ITEMS_FORMAT, ITEMS_SCHEMA, type ItemsMetadata, MAX_NAMESAKES } from './layout.js';

/** A track's items. One that several languages have takes its name and description from English, or else the first. */
export function uniteItems(folder: string, members: readonly Artifact<{ lang: string }>[]): void {
  const files = members
    .toSorted((a, b) => Number(b.summary.lang === 'en') - Number(a.summary.lang === 'en'))
    .map(({ path }) => join(path, ITEMS_FILE))
    .filter(existsSync);
  if (files.length === 0) return;
  const database = createDatabase(join(folder, ITEMS_FILE), ITEMS_FORMAT, ITEMS_SCHEMA);
  try {
    database.exec('PRAGMA temp_store = FILE; CREATE TEMP TABLE forms AS SELECT * FROM names');
    const stems = new Map<string, number>();
    for (const file of files) {
      database.prepare('ATTACH ? AS member').run(file);
      const kinds = database.prepare<[], number>('SELECT count(*) FROM main.kinds').pluck().get()!;
      database.exec(`
        INSERT INTO main.kinds SELECT id + ${kinds}, json FROM member.kinds;
        INSERT OR IGNORE INTO main.items SELECT id, name, description, kind + ${kinds}, sitelinks, names FROM member.items;
        INSERT INTO forms SELECT * FROM member.names`);
      const about = database.prepare<[], string>('SELECT json FROM member.about').pluck().get()!;
      for (const [stem, share] of (JSON.parse(about) as ItemsMetadata).stems)
        stems.set(stem, Math.max(share, stems.get(stem) ?? 0));
      database.exec('DETACH member');
    }
    database.exec(`
      INSERT INTO names SELECT * FROM (
        SELECT key, row_number() OVER (PARTITION BY key ORDER BY min(rank), item) AS place, item, min(form)
        FROM forms GROUP BY key, item
      ) WHERE place <= ${MAX_NAMESAKES}`);
    writeAbout(database, { stems: [...stems] } satisfies ItemsMetadata);
  } finally {
    database.close();
  }
}
