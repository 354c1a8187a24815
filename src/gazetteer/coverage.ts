import { readTaggedCorpus } from '../corpus/files.js';
import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { sameExtent } from '../corpus/tags.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { mean, ratio, sortedRecord, tally } from '../platform/collections.js';
import { hashFile } from '../platform/files.js';
import { leftmostLongest } from './matcher.js';
import { type Gazetteer, type GazetteerSummary, withGazetteer } from './store.js';

export interface Coverage {
  entries: number;
  /** The mean over labels of the share of mentions that the gazetteer lists under their label. */
  coverage: number;
  /** The share of leftmost-longest matches, counted once for each of their labels, that equal a gold span and label. */
  precision: number;
  labels: Record<string, { mentions: number; covered: number; coverage: number }>;
}

/** The GAIN paper's Table 1, with precision beside it: a list of every string would cover everything. */
export function measureCoverage(gazetteer: Gazetteer, sentences: readonly Sentence[]): Coverage {
  const [mentions, covered] = [new Map<string, number>(), new Map<string, number>()];
  let [matches, right] = [0, 0];
  for (const sentence of sentences) {
    const gold = mentionsOf(sentence);
    for (const { key, label } of gold) {
      tally(mentions, label);
      tally(covered, label, Number(gazetteer.has(key, label)));
    }
    for (const match of leftmostLongest(gazetteer.match(sentence.tokens))) {
      matches++;
      if (gold.some((mention) => mention.label === match.label && sameExtent(mention, match))) right++;
    }
  }
  const labels = sortedRecord(
    [...mentions].map(([label, count]) => [
      label,
      { mentions: count, covered: covered.get(label)!, coverage: covered.get(label)! / count },
    ]),
  );
  return {
    entries: gazetteer.entries,
    coverage: mean(Object.values(labels).map(({ coverage }) => coverage)),
    precision: ratio(right, matches),
    labels,
  };
}

/** The coverage of each file. */
export async function buildCoverage(
  context: StepContext,
  source: Artifact<GazetteerSummary>,
  files: readonly string[],
): Promise<Artifact<Coverage[]>> {
  const inputs = { gazetteer: source.id, files: await Promise.all(files.map(hashFile)) };
  return produce(context, { kind: 'coverage', version: 1, inputs }, async () => {
    context.onProgress({ task: 'measuring coverage' });
    const corpora = await Promise.all(files.map(readTaggedCorpus));
    return withGazetteer(source.path, (gazetteer) => corpora.map((sentences) => measureCoverage(gazetteer, sentences)));
  });
}
