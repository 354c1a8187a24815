import { count } from '../text/figures.js';
import { qid } from '../wikidata/item.js';
import { allShortClasses, type LiveSummary } from '../wikidata/live/summary.js';
import { type Html, html, itemLink, table } from './html.js';

const KEPT = { some: 'an arbitrary part', articles: "the items with an article in the language's Wikipedia" };
const FIXES = {
  'too large': 'raise wikidata.maxClassItems, or build from a dump',
  'timed out': 'delete live/crawls in the home folder to ask again, or build from a dump',
};

/** Every way in which a live build fell short. */
export function liveWarnings({ shortClasses, moreShortClasses: more, failedLookUps }: LiveSummary): string[] {
  const classes = Object.entries(FIXES).flatMap(([cause, fix]) => {
    const names = shortClasses
      .filter((own) => own.cause === cause)
      .map(({ role, id, name }) => `${role} of ${name ? `${name} (${qid(id)})` : qid(id)}`);
    return names.length > 0 ? [`not fetched whole (${cause}): ${names.join(', ')}; ${fix}`] : [];
  });
  if (more) classes.push(`not fetched whole: ${count(more.count)} more classes, which the report names`);
  const lookUps = `${count(failedLookUps)} of the training text's phrases could not be looked up; ${FIXES['timed out']}`;
  return failedLookUps > 0 ? [...classes, lookUps] : classes;
}

export function liveSection([lang, live]: [string, LiveSummary]): Html {
  const { endpoint, asOf, items, mentions, mentionsFound } = live;
  const rows = allShortClasses(live).map(({ role, id, name, cause, kept }) => [
    html`${role} of ${itemLink(qid(id), name ?? qid(id))}`,
    cause,
    KEPT[kept],
  ]);
  return html`<h2>Live Wikidata: ${lang}</h2>
    <p>${count(items)} items from ${endpoint}, fetched on ${asOf.slice(0, 10)} or later.
      ${mentions > 0 && `The look-up found an item for ${count(mentionsFound)} of ${count(mentions)} distinct training mentions.`}</p>
    ${rows.length > 0 ? table(['Not fetched whole', 'Why', 'What was fetched'], rows, 3) : html`<p>Every class that the mapping chose was fetched whole.</p>`}`;
}
