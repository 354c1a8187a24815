import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { GazetteerSummary } from '../src/gazetteer/store.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { ExtractSummary } from '../src/wikidata/extract-file.js';
import type { Crawled } from '../src/wikidata/live/crawl.js';
import type { LiveSummary } from '../src/wikidata/live/summary.js';
import type { LiveSettings } from '../src/wikidata/settings.js';
import type { GazetteerPlan } from './contract.js';
import { cpu, wikidata } from './queues.js';

/** Between turns, other builds get the `wikidata` queue. */
const TURN_SECONDS = 300;
const TURNS_PER_RUN = 50;

export interface BuiltGazetteer {
  extract: Artifact<ExtractSummary>;
  gazetteer: Artifact<GazetteerSummary>;
  live: LiveSummary | undefined;
}

/** Fetching may take days, so the workflow continues as new before its history is long. The crawl itself is on disk. */
async function crawlLive(plan: GazetteerPlan, live: LiveSettings): Promise<Crawled> {
  const order = { lang: plan.lang, train: plan.train, live, gazetteer: plan.settings, seconds: TURN_SECONDS };
  for (let turn = 0; turn < TURNS_PER_RUN && !workflowInfo().continueAsNewSuggested; turn++) {
    const isFirstTurn = turn === 0 && !workflowInfo().continuedFromExecutionRunId;
    const crawled = await wikidata.crawlWikidata({ ...order, isFirstTurn });
    if (crawled) return crawled;
  }
  return continueAsNew(plan);
}

/** One language's gazetteer, from live Wikidata or from the entity index. */
export async function buildGazetteer(plan: GazetteerPlan): Promise<BuiltGazetteer> {
  const { live, ...request } = plan;
  const crawled = live && (await crawlLive(plan, live));
  const extract = crawled?.extract ?? (await wikidata.extractLanguage(plan.lang));
  return { extract, gazetteer: await cpu.buildGazetteer({ ...request, extract }), live: crawled?.summary };
}
