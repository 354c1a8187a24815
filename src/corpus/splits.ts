import { join } from 'node:path';
import { produce, type StepContext } from '../platform/artifacts.js';
import { hashFile } from '../platform/files.js';
import { readTaggedCorpus, readTrainingCorpus, requireSize, writeCorpus } from './files.js';
import { holdOut, isGenerated } from './held-out.js';
import { compareSplits, corpusStats } from './stats.js';

const DEV_SHARE = 0.1;

export interface Splits {
  train: string;
  dev: string;
  /** In train. */
  sentences: number;
  warnings: string[];
}

/** Checks a corpus. Where it has no dev set, a part of the training set becomes one. */
export async function prepareSplits(
  context: StepContext,
  train: string,
  dev: string | undefined,
  seed: number,
): Promise<Splits> {
  const sentences = requireSize(await readTrainingCorpus(train), train);
  if (dev !== undefined) {
    const warnings = [
      ...corpusStats(sentences).warnings,
      ...compareSplits(sentences, await readTaggedCorpus(dev)).warnings,
    ];
    return { train, dev, sentences: sentences.length, warnings };
  }

  const { path, summary } = await produce(
    context,
    { kind: 'split', version: 1, inputs: [await hashFile(train), seed] },
    async (folder) => {
      // Generated sentences name their sources by place in the file, which a split would change.
      const originals = sentences.filter((sentence) => !isGenerated(sentence));
      const { rest, heldOut } = holdOut(originals, Math.ceil(DEV_SHARE * originals.length), seed);
      await writeCorpus(join(folder, 'train.jsonl'), rest, 'jsonl');
      await writeCorpus(join(folder, 'dev.jsonl'), heldOut, 'jsonl');
      const notice = `there is no dev set, so ${heldOut.length} training sentences are set aside as one`;
      return { sentences: rest.length, warnings: [notice, ...corpusStats(rest).warnings] };
    },
  );
  return { train: join(path, 'train.jsonl'), dev: join(path, 'dev.jsonl'), ...summary };
}
