import type { StepContext } from '../../platform/artifacts.js';
import { nameCodes } from '../../text/languages.js';
import { describeIndex } from '../entity-index.js';
import { type IndexChanges, withIndexChanges } from '../index-changes.js';
import type { LiveSettings } from '../settings.js';
import { ActionApi } from './action-api.js';
import { type Changes, Feed, type Follower } from './feed.js';
import { itemFrom } from './items.js';

export interface FollowTurn {
  live: LiveSettings;
  isFirstTurn: boolean;
  /** No new request is begun after this long. */
  seconds: number;
}

/** `tooOld` has the index's date, or null if that is unknown. */
export type Followed = { changes: Changes } | { tooOld: string | null };

function followerOf(changes: IndexChanges, languages: readonly string[], cursor: number): Follower {
  const codes = [...new Set(languages.flatMap(nameCodes))];
  return {
    database: changes.database,
    codes,
    cursor,
    apply: (entities) => changes.replace(new Map([...entities].map(([id, own]) => [id, itemFrom(id, own, codes)]))),
    moveCursor: (time) => changes.update({ cursor: time }),
  };
}

/** One turn at bringing a dump's index up to date from Wikidata's recent changes. Undefined until it is. */
export function followIndex(
  context: StepContext,
  { live, isFirstTurn, seconds }: FollowTurn,
): Promise<Followed | undefined> {
  const [index, deadline] = [describeIndex(context.home)!, performance.now() + 1000 * seconds];
  return withIndexChanges(context, index, async (changes) => {
    const { cursor } = changes.about;
    if (cursor === null) return { tooOld: null };
    const api = new ActionApi(context, live);
    try {
      const feed = new Feed(api, followerOf(changes, index.languages, cursor), context.onProgress);
      // Between two turns, another refresh may have imported a new dump.
      if ((isFirstTurn || !feed.changes) && !feed.begin()) return { tooOld: new Date(cursor).toISOString() };
      while (await feed.advance()) if (performance.now() >= deadline) return undefined;
      return { changes: feed.changes! };
    } finally {
      await api.close();
    }
  });
}
