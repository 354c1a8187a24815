import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { hashCorpus } from '../../corpus/files.js';
import { withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { artifactPath, produce, type StepContext } from '../../platform/artifacts.js';
import { hostName } from '../../platform/home.js';
import { seededRandom } from '../../platform/random.js';
import type { WordFeatures } from '../../model/input/batch.js';
import { CARD_FILE } from '../../model/card.js';
import { matchDropout, wordFeatures } from '../../model/input/features.js';
import { prepareEmbedding, type SearchTask } from './candidates.js';
import { readSearchCorpus, type SearchCorpus } from '../corpus.js';
import { isTrainable } from '../embedding.js';
import { openEmbedder } from '../inference/embedders.js';
import { FEATURES_FILE, wordsIn, writeFeatures } from './feature-file.js';
import type { Candidate } from '../settings.js';

/** A candidate that is ready for the episodes, by the ids of its artifacts. */
export interface CachedEmbedding {
  name: string;
  embedding: string;
  /** Missing for a trainable one. */
  features?: string;
  isFineTuned?: boolean;
}

/** With only as many matches as new text will have. */
function gazetteerFeatures(folder: string, { sentences, tags }: SearchCorpus): Promise<WordFeatures[]> {
  return withGazetteer(folder, ({ matchAsIfUnseen }) => {
    const matchesOf = matchDropout(
      sentences,
      sentences.map(({ tokens }) => matchAsIfUnseen(tokens)),
      true,
    );
    const random = seededRandom(0, 'hidden matches');
    return sentences.map(({ tokens }, index) => wordFeatures(matchesOf(index, random), tokens.length, tags));
  });
}

/** Prepares a candidate, and if it is frozen, computes it for the training corpus. */
export async function enterCandidate(
  context: StepContext,
  { candidate, ...task }: SearchTask & { candidate: Candidate },
): Promise<CachedEmbedding> {
  const { home, onProgress } = context;
  const { name } = candidate;
  const { id, path, summary } = await prepareEmbedding(context, candidate, task);
  if (isTrainable(candidate)) return { name, embedding: id };

  const inputs = { embedding: id, train: await hashCorpus(task.train) };
  const cached = await produce(context, { kind: 'features', version: 1, inputs }, async (folder, scratch) => {
    const corpus = await readSearchCorpus(task.train);
    const { windows } = corpus;
    const { width } = summary;
    const features =
      candidate.kind === 'gazetteer'
        ? await gazetteerFeatures(artifactPath(home, 'gazetteer', task.gazetteer!), corpus)
        : [];
    const embedder = await openEmbedder({ name, id, ...summary }, path);
    const partial = join(scratch, `${hostName()}.f32`);
    const total = wordsIn(windows);
    await writeFeatures(partial, { windows, width }, (group, done) => {
      onProgress({ task: `computing ${name}`, done, total });
      return embedder.embed(group, features);
    }).finally(() => embedder.dispose());
    await rename(partial, join(folder, FEATURES_FILE));
    return { words: total, width };
  });
  const isFineTuned = candidate.kind === 'transformer' && existsSync(join(candidate.encoder!, CARD_FILE));
  return { name, embedding: id, features: cached.id, ...(isFineTuned && { isFineTuned }) };
}
