import { z } from 'zod';

export const count = z.int().positive();
export const rate = z.number().positive().max(1);

/** The GAIN paper's strategies A, B and C. */
export const STRATEGIES = ['baseline', 'integration', 'gain'] as const;
export const HEADS = ['softmax', 'crf', 'span'] as const;
export const FUSIONS = ['concat', 'weighted'] as const;
export const OPTIMIZERS = ['adam', 'sgd'] as const;
export const PRECISIONS = ['int8', 'fp32'] as const;
export type Precision = (typeof PRECISIONS)[number];
export type Optimizer = (typeof OPTIMIZERS)[number];
export type Head = (typeof HEADS)[number];

const completeSettings = z.strictObject({
  strategy: z.enum(STRATEGIES),
  head: z.enum(HEADS),
  fusion: z.enum(FUSIONS),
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
  /** How long training may take on two cores. */
  minutes: z.number().positive().nullable(),
  /** Whether the corpus's own sentences get their steps before generated ones do. The paper mixes them evenly. */
  corpusFirst: z.boolean(),
  batchSize: count,
  /** A batch is read this many sentences at a time, and their gradients are summed. */
  microBatchSize: count.nullable(),
  /** These three and `alpha` follow the paper's Table 3 where they are null. */
  encoderLearningRate: rate.nullable(),
  gazetteerLearningRate: rate.nullable(),
  crfLearningRate: rate.nullable(),
  /** The share of steps over which learning rates rise. They then fall to zero. */
  warmUp: z.number().min(0).max(1),
  weightDecay: z.number().min(0).max(1),
  dropout: z.number().min(0).lt(1),
  /** The weight of the adaptation loss in the second stage. */
  alpha: z.number().nonnegative().nullable(),
  /** The weight, within the adaptation loss, of a term that ties it to the gold tags. The paper has none. */
  anchor: z.number().nonnegative(),
  /** Whether training sees only as many matches as new text will have. */
  hideMatches: z.boolean(),
  /** In sub-words. A longer sentence is read in overlapping windows. */
  windowLength: z.int().min(16),
});

export type TrainingSettings = z.infer<typeof completeSettings>;

/** What mappings/encoders.yaml sets. */
export type EncoderSettings = Pick<
  TrainingSettings,
  'encoder' | 'encoderLayers' | 'frozenLayers' | 'encoderLearningRate' | 'gazetteerLearningRate'
>;
/** Settings whose encoder may be yet to be chosen, since that depends on the corpus. */
export type RequestedSettings = Omit<TrainingSettings, keyof EncoderSettings> & Partial<EncoderSettings>;

/** What decides a network's weights and their shapes. */
export type Method = Pick<TrainingSettings, 'strategy' | 'head' | 'fusion'>;

type SetByTable3 = 'encoderLearningRate' | 'gazetteerLearningRate' | 'crfLearningRate' | 'alpha';
export type ResolvedSettings = TrainingSettings & Record<SetByTable3, number>;

/** Fills in what Table 3 sets by the encoder's size and by the head. */
export function resolveSettings(settings: TrainingSettings, encoderLayers: number): ResolvedSettings {
  const isLarge = encoderLayers > 12;
  return {
    ...settings,
    encoderLearningRate: settings.encoderLearningRate ?? (isLarge ? 2e-5 : 1e-5),
    gazetteerLearningRate: settings.gazetteerLearningRate ?? (isLarge ? 2e-4 : 1e-4),
    crfLearningRate: settings.crfLearningRate ?? (isLarge ? 2e-3 : 1e-3),
    alpha: settings.alpha ?? (settings.head === 'crf' ? 100 : 5),
  };
}

export const MEMORY_FIX =
  'lower training.microBatchSize, which changes no result but by rounding and dropout, or use a smaller encoder';

/** What `wikigain.yaml` may say under `training`. The preset supplies the rest. */
export const trainingSchema = completeSettings.partial();

const some = <Schema extends z.ZodType>(item: Schema): z.ZodOptional<z.ZodArray<Schema>> =>
  z.array(item).min(1).optional();

/** A build trains every encoder with every head and every fusion, on each fold. */
export const ensembleSchema = z.strictObject({
  folds: count.optional(),
  encoders: some(z.string().min(1)),
  heads: some(z.enum(HEADS)),
  fusions: some(z.enum(FUSIONS)),
});
export type EnsembleSettings = z.infer<typeof ensembleSchema>;

export const PRESET_NAMES = ['quick', 'paper'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

const COMMON_SETTINGS = {
  strategy: 'gain',
  head: 'crf',
  fusion: 'concat',
  microBatchSize: null,
  anchor: 0,
  hideMatches: true,
} as const;

export const PRESETS: { quick: RequestedSettings; paper: TrainingSettings } = {
  quick: {
    ...COMMON_SETTINGS,
    adaptationEpochs: 1,
    maxAdaptationSteps: 30,
    epochs: 6,
    maxSteps: null,
    minutes: 30,
    corpusFirst: true,
    batchSize: 16,
    crfLearningRate: 1e-2,
    warmUp: 0.06,
    weightDecay: 0,
    dropout: 0,
    alpha: 5,
    anchor: 1,
    windowLength: 128,
  },
  // Table 3 of the GAIN paper.
  paper: {
    ...COMMON_SETTINGS,
    encoder: 'FacebookAI/xlm-roberta-large',
    encoderLayers: null,
    frozenLayers: null,
    adaptationEpochs: 5,
    maxAdaptationSteps: null,
    epochs: 20,
    maxSteps: null,
    minutes: null,
    corpusFirst: false,
    batchSize: 32,
    microBatchSize: 16,
    encoderLearningRate: null,
    gazetteerLearningRate: null,
    crfLearningRate: null,
    warmUp: 0.01,
    weightDecay: 0.01,
    dropout: 0.1,
    alpha: null,
    windowLength: 256,
  },
};

/** The paper's Table 4. */
const MONOLINGUAL: Record<string, string> = {
  en: 'studio-ousia/luke-large',
  fa: 'HooshvareLab/bert-fa-base-uncased',
  ko: 'klue/roberta-large',
  tr: 'dbmdz/bert-base-turkish-cased',
  zh: 'hfl/chinese-roberta-wwm-ext-large',
};

export function presetEnsemble(preset: PresetName, lang: string): EnsembleSettings {
  if (preset === 'quick') return {};
  const encoders = [PRESETS.paper.encoder, ...(Object.hasOwn(MONOLINGUAL, lang) ? [MONOLINGUAL[lang]!] : [])];
  return { folds: 5, encoders, heads: [...HEADS], fusions: [...FUSIONS] };
}
