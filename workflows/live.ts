import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Crawled } from '../src/wikidata/live/crawl.js';
import type { LiveSettings } from '../src/wikidata/settings.js';
import type { BuildPlan, BuildRequest } from './contract.js';
import { wikidata } from './queues.js';

/** Between turns, other builds get the `wikidata` queue. */
const TURN_SECONDS = 300;
const TURNS_PER_RUN = 50;

/** What a run of `build-lang` hands to the one that continues it. The crawl itself is on disk. */
export interface Handover {
  plan: BuildPlan;
}

/** Fetches from live Wikidata in turns. That may take days, so the build continues as new before its history is long. */
export async function crawlLive(
  request: BuildRequest,
  plan: BuildPlan,
  { live, train, isContinued }: { live: LiveSettings; train: string | undefined; isContinued: boolean },
): Promise<Crawled> {
  const order = { lang: plan.lang, train, live, gazetteer: plan.gazetteer, seconds: TURN_SECONDS };
  for (let turn = 0; turn < TURNS_PER_RUN && !workflowInfo().continueAsNewSuggested; turn++) {
    const crawled = await wikidata.crawlWikidata({ ...order, isFirstTurn: turn === 0 && !isContinued });
    if (crawled) return crawled;
  }
  return continueAsNew(request, { plan } satisfies Handover);
}
