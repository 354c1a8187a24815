import { z } from 'zod';

const count = z.int().positive();
const rate = z.number().positive().max(1);

const completeSettings = z.strictObject({
  /** A name on the model hub, or a folder. */
  encoder: z.string().min(1),
  /** Use only this many of the encoder's layers, from the bottom. */
  encoderLayers: count.nullable(),
  /** Leave the embeddings and this many layers, from the bottom, as they were pretrained. */
  frozenLayers: z.int().nonnegative().nullable(),
  /** Passes over the data in which only the gazetteer network learns. */
  adaptationEpochs: z.int().nonnegative(),
  maxAdaptationSteps: count.nullable(),
  epochs: count,
  maxSteps: count.nullable(),
  batchSize: count,
  encoderLearningRate: rate,
  gazetteerLearningRate: rate,
  crfLearningRate: rate,
  /** The share of steps over which learning rates rise. They then fall to zero. */
  warmUp: z.number().min(0).max(1),
  weightDecay: z.number().min(0).max(1),
  dropout: z.number().min(0).lt(1),
  /** The weight of the adaptation loss in the second stage. */
  alpha: z.number().nonnegative(),
  /** In sub-words. A longer sentence is read in overlapping windows. */
  windowLength: z.int().min(16),
});

export type TrainingSettings = z.infer<typeof completeSettings>;

/** What `wikigain.yaml` may say under `training`. The preset supplies the rest. */
export const trainingSchema = completeSettings.partial();

export const PRESET_NAMES = ['quick', 'paper'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export const PRESETS: Record<PresetName, TrainingSettings> = {
  quick: {
    encoder: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
    encoderLayers: 9,
    frozenLayers: 2,
    adaptationEpochs: 1,
    maxAdaptationSteps: 60,
    epochs: 6,
    maxSteps: 2000,
    batchSize: 16,
    encoderLearningRate: 2e-4,
    gazetteerLearningRate: 2e-3,
    crfLearningRate: 1e-2,
    warmUp: 0.06,
    weightDecay: 0,
    dropout: 0,
    alpha: 5,
    windowLength: 128,
  },
  // Table 3 of the GAIN paper.
  paper: {
    encoder: 'FacebookAI/xlm-roberta-large',
    encoderLayers: null,
    frozenLayers: null,
    adaptationEpochs: 5,
    maxAdaptationSteps: null,
    epochs: 20,
    maxSteps: null,
    batchSize: 32,
    encoderLearningRate: 2e-5,
    gazetteerLearningRate: 2e-4,
    crfLearningRate: 2e-3,
    warmUp: 0.01,
    weightDecay: 0.01,
    dropout: 0.1,
    alpha: 100,
    windowLength: 256,
  },
};
