import { z } from 'zod';
import { count, OPTIMIZERS, type PresetName, rate, type RequestedSettings } from '../model/settings.js';

/** The controller goes through every possible mask when it draws one. */
const MAX_CANDIDATES = 16;
/** Each is a step in one workflow's history. */
export const MOST_EPISODES = 200;

const path = z.string().min(1);
const name = z.string().trim().min(1).optional();

const candidateSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('transformer'),
    name,
    /** A name on the model hub, or a folder, such as one that `train` wrote. The default is `training.encoder`. */
    encoder: path.optional(),
    /** Whether to train a model with it first, as `train` does. */
    fineTune: z.boolean().optional(),
  }),
  z.strictObject({ kind: z.literal('wordVectors'), name, file: path, maxWords: count.optional() }),
  z.strictObject({ kind: z.literal('tokenVectors'), name, files: z.array(path).min(1) }),
  z.strictObject({ kind: z.literal('characters'), name }),
  z.strictObject({
    kind: z.literal('characterModel'),
    name,
    /** Plain text to learn from. The default is the training corpus's. */
    text: path.optional(),
    hiddenSize: count.max(4096).default(256),
    maxSteps: count.default(1000),
  }),
  z.strictObject({ kind: z.literal('gazetteer'), name }),
]);
/** A candidate as the settings have it. */
export type ListedCandidate = z.output<typeof candidateSchema>;
export type Kind = ListedCandidate['kind'];

/**
 * A candidate with its name and absolute paths. `training` is set for a transformer that is yet to be fine-tuned, and
 * until then its `encoder` may be unchosen.
 */
export type Candidate = { name: string } & (
  | Exclude<ListedCandidate, { kind: 'transformer' }>
  | { kind: 'transformer'; encoder: string | undefined; training?: RequestedSettings | undefined }
);
export type CandidateOf<K extends Kind> = Extract<Candidate, { kind: K }>;

export const DEFAULT_CANDIDATES: ListedCandidate[] = z
  .array(candidateSchema)
  .parse([
    { kind: 'transformer', fineTune: true },
    { kind: 'characters' },
    { kind: 'characterModel' },
    { kind: 'gazetteer' },
  ]);

const completeSettings = z.strictObject({
  episodes: count.max(MOST_EPISODES),
  /** Of each direction of the BiLSTM. */
  hiddenSize: count.max(4096),
  dropout: z.number().min(0).lt(1),
  /** The share of training sentences from which a fine-tuned transformer is hidden. The paper hides none. */
  hideFineTuned: z.number().min(0).lt(1),
  /** These two bound one episode. */
  epochs: count,
  maxSteps: count.nullable(),
  batchSize: count,
  optimizer: z.enum(OPTIMIZERS),
  learningRate: rate,
  /** The rate halves after more epochs than this with no better held-out loss. With null it falls evenly to zero. */
  patience: z.int().nonnegative().nullable(),
  /** An episode ends when the rate has halved to less than this. */
  minLearningRate: rate,
  controllerLearningRate: z.number().positive().max(100),
  /** The paper's γ. */
  discount: rate,
});
export type SearchSettings = z.infer<typeof completeSettings>;

/** What `wikigain.yaml` may say under `embeddingSearch`. The preset supplies the rest. */
export const searchSchema = completeSettings.partial().extend({
  inBuild: z.boolean().default(false),
  candidates: z.array(candidateSchema).min(1).max(MAX_CANDIDATES).optional(),
});

// The paper gives neither. The rate is that of the work that it follows, by Wang and others (2021).
const CONTROLLER = { controllerLearningRate: 0.1, discount: 0.5 };

export const SEARCH_PRESETS: Record<PresetName, SearchSettings> = {
  quick: {
    ...CONTROLLER,
    episodes: 12,
    hiddenSize: 128,
    dropout: 0.1,
    hideFineTuned: 0.7,
    epochs: 30,
    maxSteps: 300,
    batchSize: 32,
    optimizer: 'adam',
    learningRate: 3e-3,
    patience: null,
    minLearningRate: 1e-5,
  },
  // Table 1 and section 5 of the paper, which gives no rate of dropout.
  paper: {
    ...CONTROLLER,
    episodes: 20,
    hiddenSize: 800,
    dropout: 0.5,
    hideFineTuned: 0,
    epochs: 150,
    maxSteps: null,
    batchSize: 64,
    optimizer: 'sgd',
    learningRate: 0.1,
    patience: 5,
    minLearningRate: 7.8125e-4,
  },
};

export const SEARCH_MEMORY_FIX = 'lower embeddingSearch.batchSize or hiddenSize, or list fewer candidates';
