import { tagsOf } from '../../corpus/tags.js';
import type { GazetteerSummary } from '../../gazetteer/store/gazetteer.js';
import type { Tagger } from '../../model/inference/tagger.js';
import type { PartlyTagged } from '../../model/input/partial-labels.js';
import { SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import type { Artifact } from '../../platform/artifacts.js';
import { chunks } from '../../platform/collections.js';
import { dataWiki } from '../data-wiki.js';
import { Deduplicator, sentenceOf } from '../draft.js';
import { withLocales } from '../locale.js';

/** New sentences for each of the text. */
export const REPLACED_SHARE = 0.2;

const isSure = ({ tags, tagWeights }: PartlyTagged): boolean =>
  tagWeights!.every((weights, word) => Object.keys(weights).join() === tags[word]);

/** Data-wiki on the sentences that the teacher is sure of. A new one is kept if the teacher finds its names in it. */
export async function replaceNames(
  home: string,
  labelled: readonly PartlyTagged[],
  { gazetteer, teacher, seed }: { gazetteer: Artifact<GazetteerSummary>; teacher: Tagger; seed: number },
): Promise<PartlyTagged[]> {
  const sure = labelled.filter(isSure).map(({ tokens, tags }) => ({ tokens, tags, attributes: {} }));
  if (sure.length === 0) return [];
  const settings = { wikiMultiple: Math.min(1, (REPLACED_SHARE * labelled.length) / sure.length), wikiRate: 1, seed };
  const replaced = await withLocales(home, gazetteer, sure, (locales) =>
    dataWiki(sure, locales, settings, new Deduplicator(sure, [])).drafts.map(sentenceOf),
  );
  const plausible: PartlyTagged[] = [];
  for (const batch of chunks(replaced, SENTENCES_AT_ONCE)) {
    const found = await teacher.tagTokens(batch.map(({ tokens }) => tokens));
    plausible.push(...batch.filter(({ tags }, index) => tagsOf(found[index]!, tags.length).join() === tags.join()));
  }
  return plausible;
}
