import { join } from 'node:path';
import { readTrainingCorpus, writeCorpus } from '../corpus/files.js';
import { labelsOf, type TaggedSentence } from '../corpus/sentence.js';
import { type Gazetteer, type GazetteerSummary, withGazetteer } from '../gazetteer/store.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { hashFile } from '../platform/files.js';
import { seededRandom, shuffled } from '../platform/random.js';
import { withDataWiki } from './data-wiki.js';

const FILE = 'train.conll';
const SAMPLES = 8;

export interface DataSummary {
  /** The original ones included. */
  sentences: number;
  generated: number;
  samples: Pick<TaggedSentence, 'tokens' | 'tags'>[];
  warnings: string[];
}

export function trainingSetFile(data: Artifact<DataSummary>): string {
  return join(data.path, FILE);
}

export async function writeDataWiki(
  train: string,
  out: string,
  gazetteer: Gazetteer,
  seed: number,
): Promise<DataSummary> {
  const originals = await readTrainingCorpus(train);
  const sentences = withDataWiki(originals, gazetteer, seed);
  await writeCorpus(out, sentences, 'conll');
  const generated = sentences.slice(originals.length);
  const lacking = labelsOf(originals).filter((label) => !gazetteer.canDraw(label));
  return {
    sentences: sentences.length,
    generated: generated.length,
    samples: shuffled(generated, seededRandom(seed, 'samples'))
      .slice(0, SAMPLES)
      .map(({ tokens, tags }) => ({ tokens, tags })),
    warnings:
      lacking.length > 0
        ? [`the gazetteer has no sure names for ${lacking.join(', ')}, so those mentions were not replaced`]
        : [],
  };
}

export async function buildTrainingSet(
  context: StepContext,
  train: string,
  source: Artifact<GazetteerSummary>,
  seed: number,
): Promise<Artifact<DataSummary>> {
  const inputs = { train: await hashFile(train), gazetteer: source.id, seed };
  return produce(context, { kind: 'data', version: 1, inputs }, (folder) => {
    context.onProgress({ task: 'replacing entities' });
    return withGazetteer(source.path, (gazetteer) => writeDataWiki(train, join(folder, FILE), gazetteer, seed));
  });
}
