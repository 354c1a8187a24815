import { readTaggedCorpus } from '../src/corpus/files.js';
import { joinCorpora, prepareSplits } from '../src/corpus/splits.js';
import type { StepContext } from '../src/platform/artifacts.js';
import type { BuildPlan } from '../workflows/contract.js';

export interface Corpus {
  train?: string;
  dev?: string;
  labels: string[];
  warnings: string[];
}

export async function prepareCorpus(
  context: StepContext,
  { train, dev, parts, test, seed }: Pick<BuildPlan, 'train' | 'dev' | 'parts' | 'test' | 'seed'>,
): Promise<Corpus> {
  context.onProgress({ task: 'checking the corpus' });
  for (const file of test) await readTaggedCorpus(file);
  const joined = parts && (await joinCorpora(context, parts));
  if (joined) return prepareSplits(context, joined.train, dev ?? joined.dev, seed);
  if (train !== undefined) return prepareSplits(context, train, dev, seed);
  if (dev !== undefined) await readTaggedCorpus(dev);
  return {
    dev,
    labels: [],
    warnings: ['there is no training corpus, so the labels and their classes are the priors alone'],
  };
}
