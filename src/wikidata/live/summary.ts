import { join } from 'node:path';
import { readStored, writeJson } from '../../platform/files.js';
import type { LiveSettings } from '../settings.js';
import type { CrawlState, ShortClass } from './crawl-state.js';

const FORMAT = 1;
/** A summary passes through a workflow, whose payloads must be small. */
const MOST_PASSED = 100;

export interface LiveSummary {
  endpoint: string;
  /** When the oldest answer was fetched, in ISO 8601. */
  asOf: string;
  items: number;
  /** The queries for a class's instances, or its subclasses. */
  expansions: number;
  /** Distinct training mentions, and how many of them name an item. */
  mentions: number;
  mentionsFound: number;
  /** Phrases whose look-up Wikidata refused, or could not finish. */
  failedLookUps: number;
  /** The first of them, if there are very many. */
  shortClasses: ShortClass[];
  /** The others. */
  moreShortClasses?: { count: number; file: string };
}

export async function summaryOf(
  state: CrawlState,
  { sparqlEndpoint }: LiveSettings,
  folder: string,
): Promise<LiveSummary> {
  const [short, file] = [state.shortClasses(), join(folder, 'short-classes.json')];
  const more = short.slice(MOST_PASSED);
  if (more.length > 0) await writeJson(file, { format: FORMAT, shortClasses: more });
  const [found, absent, failed] = (['found', 'absent', 'failed'] as const).map((own) => state.countPhrases(own, true));
  return {
    endpoint: sparqlEndpoint,
    asOf: new Date(state.about.oldest).toISOString(),
    items: state.about.kept,
    expansions: state.countExpansions(),
    mentions: found! + absent! + failed!,
    mentionsFound: found!,
    failedLookUps: state.countPhrases('failed'),
    shortClasses: short.slice(0, MOST_PASSED),
    ...(more.length > 0 && { moreShortClasses: { count: more.length, file } }),
  };
}

export function allShortClasses({ shortClasses, moreShortClasses: more }: LiveSummary): ShortClass[] {
  if (!more) return shortClasses;
  const stored = readStored<{ shortClasses: ShortClass[] }>(more.file, 'the list of classes', FORMAT);
  return [...shortClasses, ...stored.shortClasses];
}
