import { labelsOf, type Sentence } from '../corpus/sentence.js';
import { Extract } from '../wikidata/extract.js';
import type { Expansion } from '../wikidata/live/members.js';
import { ancestryFrom } from './class-graph.js';
import { Mapping } from './mapping.js';
import { DEFAULT_LABELS, loadPriors, ROLES } from './priors.js';
import type { GazetteerSettings } from './settings.js';
import { usageOf } from './usage.js';

/** A class under the bar is still fetched down to this share of it, as the way to a good class may lead through it. */
const MARGIN = 0.5;

/**
 * The classes whose direct members the live source should fetch, judged by the extract of the items that it has so far.
 * `classes` are all that it has met, above those items and on the way down. One that it has not met may be named too.
 */
export function wantedClasses(
  extractFolder: string,
  classes: readonly number[],
  sentences: readonly Sentence[] | undefined,
  { minChance }: GazetteerSettings,
): Expansion[] {
  const labels = sentences ? labelsOf(sentences) : DEFAULT_LABELS;
  const [priors, extract] = [loadPriors(labels), new Extract(extractFolder)];
  try {
    const usages = usageOf(sentences ?? [], extract.keyFrom);
    const evidence = [...usages].map(([key, usage]) => ({ key, usage, items: extract.itemsNamed(key) }));
    const mapping = new Mapping(labels, priors, ancestryFrom(extract.parentsOf), evidence);
    const isWanted = ({ role, id }: Expansion): boolean => {
      const [instanceOf, subclassOf] = role === 'instances' ? [[id], []] : [[], [id]];
      const types = mapping.typesOf({ id: 0, names: [], instanceOf, subclassOf, traits: {}, sitelinks: 0 });
      return Math.max(...mapping.chances(types).slice(0, -1)) >= MARGIN * minChance;
    };
    const candidates = new Set([...classes, ...priors.classes.map(({ id }) => id)]);
    return [...candidates].flatMap((id) => ROLES.map((role) => ({ role, id }))).filter(isWanted);
  } finally {
    extract.close();
  }
}
