import type { Followed } from '../src/wikidata/live/follow-index.js';
import type { LiveSettings } from '../src/wikidata/settings.js';
import { wikidata } from './queues.js';
import { inTurns } from './turns.js';

/** Brings the entity index up to date from Wikidata's recent changes. */
export function followChanges(live: LiveSettings): Promise<Followed> {
  return inTurns(live, (turn) => wikidata.followIndex({ live, ...turn }));
}
