import { readTrainingCorpus, requireSize } from '../corpus/files.js';
import { sourcesOf } from '../corpus/provenance.js';
import { labelsOf } from '../corpus/sentence.js';
import { type GazetteerSummary, withGazetteer } from '../gazetteer/store.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { hashFile } from '../platform/files.js';
import { ensureTensorflowRuntime } from '../platform/native/tensorflow-runtime.js';
import { type ModelCard, writeCard } from './card.js';
import { encoderIdentity, fetchEncoder } from './hub.js';
import type { TrainingSettings } from './settings.js';

export interface ModelRequest {
  train: string;
  gazetteer: Artifact<GazetteerSummary>;
  settings: TrainingSettings;
  seed: number;
}

export type ModelSummary = Pick<ModelCard, 'sources' | 'settings' | 'training'>;

/** Trains a model, or goes on from where the same request was interrupted. */
export async function buildModel(
  context: StepContext,
  { train, gazetteer, settings, seed }: ModelRequest,
): Promise<Artifact<ModelSummary>> {
  const { home, onProgress } = context;
  const inputs = {
    train: await hashFile(train),
    gazetteer: gazetteer.id,
    settings: { ...settings, encoder: await encoderIdentity(settings.encoder) },
    seed,
  };
  return produce(context, { kind: 'model', version: 2, inputs }, async (folder, scratch) => {
    const sentences = requireSize(await readTrainingCorpus(train), train);
    const [labels, listed] = [labelsOf(sentences), Object.keys(gazetteer.summary.labels)];
    if (!labels.some((label) => listed.includes(label))) {
      const cause = `the corpus's labels (${labels.join(', ')}) are not the gazetteer's (${listed.join(', ')})`;
      throw new InputError({
        file: train,
        cause,
        fix: 'build the gazetteer from this corpus, or name its lists after these labels',
      });
    }
    const encoderFolder = await fetchEncoder(settings.encoder, onProgress);
    await ensureTensorflowRuntime(onProgress);
    const { trainGain } = await import('./training.js');
    const trained = await withGazetteer(gazetteer.path, ({ matchAsIfUnseen: match }) =>
      trainGain({ sentences, match, encoderFolder, settings, seed, folder, scratch, onProgress }),
    );
    const sources = sourcesOf(sentences);
    await writeCard(folder, {
      lang: gazetteer.summary.lang,
      gazetteer: { version: gazetteer.id, home },
      sources,
      settings,
      seed,
      ...trained,
    });
    return { sources, settings, training: trained.training };
  });
}
