import type { OnProgress } from '../../platform/progress.js';
import type { Sqlite } from '../../platform/sqlite.js';
import { count } from '../../text/figures.js';
import { type DumpEntity, isItemId, itemNumber } from '../item.js';
import type { ActionApi } from './action-api.js';
import { mayMatter } from './edits.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS feed_items (id INTEGER PRIMARY KEY)`;
/** Wikidata keeps its recent changes for 30 days. A day is left for reading them. */
export const FEED_REACH_MS = 29 * 86_400_000;
/** Changes enter the feed a little out of order, clocks differ, and the query service lags. */
const OVERLAP_MS = 3_600_000;
const ITEMS_PER_COMMIT = 500;

export const isInReach = (time: number): boolean => time >= Date.now() - FEED_REACH_MS;

/** Something that holds Wikidata's items as of some time, in a database that has room for the feed's tables too. */
export interface Follower {
  database: Sqlite;
  /** Of the names that it keeps. */
  codes: readonly string[];
  cursor: number;
  /** Each of the items as it is now: another if it was merged, and undefined if it was deleted. */
  apply(entities: ReadonlyMap<number, DumpEntity | undefined>): void;
  moveCursor(time: number): void;
}

export interface Changes {
  /** In ISO 8601. */
  since: string;
  until: string;
  /** The feed's entries, and the items that were fetched because of them. */
  edits: number;
  items: number;
}

interface Position {
  since: number;
  until: number;
  /** The feed is read from here, and has been up to `reached`. */
  from: number;
  reached: number;
  next?: Record<string, string> | undefined;
  stage: 'reading' | 'fetching' | 'done';
  edits: number;
  items: number;
}

/** Brings a follower up to date, a request at a time. Each is committed with its place, so any may be the last. */
export class Feed {
  private position: Position | undefined;

  constructor(
    private readonly api: ActionApi,
    private readonly follower: Follower,
    private readonly onProgress: OnProgress,
  ) {
    const json = follower.database.exec(SCHEMA).prepare<[], string>('SELECT json FROM feed').pluck().get();
    this.position = json === undefined ? undefined : (JSON.parse(json) as Position);
  }

  /** Aims at the present, and takes over what a broken run had read. False if the feed does not go back far enough. */
  begin(): boolean {
    const since = this.follower.cursor;
    const { reached = since, edits = 0, items = 0 } = this.position?.stage === 'done' ? {} : (this.position ?? {});
    if (!isInReach(reached)) return false;
    this.commit({ since, until: Date.now(), from: reached, reached, next: undefined, stage: 'reading', edits, items });
    return true;
  }

  /** False if nothing was left to do. */
  async advance(): Promise<boolean> {
    if (!this.position || this.position.stage === 'done') return false;
    await (this.position.stage === 'reading' ? this.readPage(this.position) : this.fetchItems(this.position));
    return true;
  }

  get changes(): Changes | undefined {
    if (!this.position) return undefined;
    const { since, until, edits, items } = this.position;
    return { since: new Date(since).toISOString(), until: new Date(until).toISOString(), edits, items };
  }

  private async readPage(position: Position): Promise<void> {
    const { from, until, reached, edits } = position;
    const task = "reading Wikidata's recent changes";
    this.onProgress({ task, done: reached - from, total: until - from, note: `${count(edits)} edits` });
    const { changes, next } = await this.api.recentChanges(from - OVERLAP_MS, until, position.next);
    const moved = next
      ? { reached: Math.max(reached, Date.parse(changes.at(-1)?.timestamp ?? '') || 0) }
      : { reached: until, stage: 'fetching' as const };
    const insert = this.follower.database.prepare('INSERT OR IGNORE INTO feed_items VALUES (?)');
    this.commit({ ...position, ...moved, next, edits: edits + changes.length }, () => {
      // The comment of a deletion or another logged action is free text.
      for (const { type, title = '', comment = '' } of changes)
        if (isItemId(title) && (type !== 'edit' || mayMatter(comment, this.follower.codes)))
          insert.run(itemNumber(title));
    });
  }

  private async fetchItems(position: Position): Promise<void> {
    const { database } = this.follower;
    const ids = database.prepare<[], number>(`SELECT id FROM feed_items LIMIT ${ITEMS_PER_COMMIT}`).pluck().all();
    if (ids.length === 0)
      return this.commit({ ...position, stage: 'done' }, () => this.follower.moveCursor(position.until));
    this.onProgress({ task: 'fetching the items that changed', note: `${count(position.items)} so far` });
    // From the API, since the query service may not have the change yet.
    const found = await this.api.entities(ids);
    this.commit({ ...position, items: position.items + ids.length }, () => {
      this.follower.apply(new Map(ids.map((id) => [id, found.get(id)])));
      database.prepare('DELETE FROM feed_items WHERE id <= ?').run(ids.at(-1));
    });
  }

  private commit(position: Position, change?: () => void): void {
    const { database } = this.follower;
    database.transaction(() => {
      change?.();
      database.prepare('REPLACE INTO feed VALUES (1, ?)').run(JSON.stringify(position));
    })();
    this.position = position;
  }
}
