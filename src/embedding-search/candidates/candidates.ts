// Turns a candidate in the settings into an artifact with all the files needed to compute it.
import { hashCorpus } from '../../corpus/files.js';
import { type Artifact, produce, type StepContext } from '../../platform/artifacts.js';
import { tally } from '../../platform/collections.js';
import { hashFile } from '../../platform/files.js';
import { revisionIn } from '../../platform/network/hub.js';
import { ensureTensorflowRuntime } from '../../platform/native/tensorflow-runtime.js';
import { FEATURE_VERSION } from '../../model/input/batch.js';
import { readEncoderConfig } from '../../model/pretrained/encoder-config.js';
import { encoderShapes, withWeights } from '../../model/pretrained/encoder-weights.js';
import { featureCount } from '../../model/input/features.js';
import { encoderIdentity, fetchEncoder } from '../../model/pretrained/hub.js';
import { alphabetOf } from './alphabet.js';
import { prepareText } from './character-text.js';
import { trainingWindows, readSearchCorpus } from '../corpus.js';
import { type Embedding, LAST_LAYERS } from '../embedding.js';
import type { Candidate, CandidateOf } from '../settings.js';
import { CHARACTER_WIDTH } from '../shapes.js';
import { packTokenVectors } from './token-vectors.js';
import { packWordVectors } from './word-vectors.js';
import { copyEncoderFiles, writeWeights } from '../../model/folder.js';

/** What all of a search's steps share. */
export interface SearchTask {
  lang: string;
  train: string;
  /** The corpora that its models will be scored on, the dev set first. */
  files: string[];
  /** The version that the gazetteer's candidate reads. */
  gazetteer: string | undefined;
  seed: number;
}

export interface EmbeddingSummary extends Pick<Embedding, 'kind' | 'width' | 'alphabet' | 'revision'> {
  /** A character model's last training loss. */
  bitsPerLetter?: number;
}

interface Maker {
  inputs: unknown;
  make(folder: string, scratch: string): Promise<Omit<EmbeddingSummary, 'kind'>>;
}

/** Leaves out any head, and writes safetensors whatever the source's layout. */
async function copyEncoder(source: string, folder: string): Promise<Pick<Embedding, 'width' | 'revision'>> {
  const config = readEncoderConfig(source);
  await copyEncoderFiles(source, folder);
  await withWeights(source, encoderShapes(config), (stored) => writeWeights(folder, stored));
  return { width: config.width * Math.min(LAST_LAYERS, config.layers), revision: revisionIn(source) };
}

async function alphabetOfCorpus(train: string): Promise<string> {
  const counts = new Map<string, number>();
  for (const { words } of trainingWindows(await readSearchCorpus(train)))
    for (const letter of words.join('')) tally(counts, letter);
  return alphabetOf(counts);
}

async function characterModelMaker(
  context: StepContext,
  candidate: CandidateOf<'characterModel'>,
  { train, seed }: SearchTask,
): Promise<Maker> {
  const { onProgress } = context;
  const { hiddenSize } = candidate;
  const text = await prepareText(context, candidate, train);
  return {
    inputs: { text: text.id, hiddenSize, seed },
    async make(folder, scratch) {
      await ensureTensorflowRuntime(onProgress);
      const { trainCharacterModel } = await import('../training/train-character-model.js');
      const bitsPerLetter = await trainCharacterModel(candidate, text, { seed, folder, scratch, onProgress });
      return { width: 2 * hiddenSize, alphabet: text.summary.alphabet, bitsPerLetter };
    },
  };
}

async function makerOf(context: StepContext, candidate: Candidate, task: SearchTask): Promise<Maker> {
  const { onProgress } = context;
  const { train, files: scored, gazetteer } = task;
  switch (candidate.kind) {
    case 'transformer':
      return {
        inputs: await encoderIdentity(candidate.encoder!),
        make: async (folder) => copyEncoder(await fetchEncoder(candidate.encoder!, onProgress), folder),
      };
    case 'wordVectors':
      return {
        inputs: [await hashFile(candidate.file), candidate.maxWords],
        make: async (folder) => ({ width: await packWordVectors(candidate, folder, onProgress) }),
      };
    case 'tokenVectors':
      return {
        inputs: await Promise.all([...candidate.files.map(hashFile), ...[train, ...scored].map(hashCorpus)]),
        make: async (folder) => ({
          width: await packTokenVectors(candidate.files, { train, scored }, folder, onProgress),
        }),
      };
    case 'characters':
      return {
        inputs: await hashCorpus(train),
        make: async () => ({ width: 2 * CHARACTER_WIDTH, alphabet: await alphabetOfCorpus(train) }),
      };
    case 'characterModel':
      return characterModelMaker(context, candidate, task);
    case 'gazetteer':
      return {
        inputs: [await hashCorpus(train), gazetteer, FEATURE_VERSION],
        make: async () => ({ width: featureCount((await readSearchCorpus(train)).tags.length) }),
      };
  }
}

export async function prepareEmbedding(
  context: StepContext,
  candidate: Candidate,
  task: SearchTask,
): Promise<Artifact<EmbeddingSummary>> {
  const { kind } = candidate;
  const { inputs, make } = await makerOf(context, candidate, task);
  return produce(context, { kind: 'embedding', version: 1, inputs: { kind, inputs } }, async (folder, scratch) => ({
    kind,
    ...(await make(folder, scratch)),
  }));
}
