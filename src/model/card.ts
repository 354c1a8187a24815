import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Fold } from '../corpus/held-out.js';
import type { DataSource } from '../corpus/provenance.js';
import { requireIntact } from '../platform/artifacts.js';
import { checkFormat, InputError } from '../platform/errors.js';
import { readJson, writeJson } from '../platform/files.js';
import { NORMAL_FORM_VERSION, storedNormalForm } from '../text/normal-form.js';
import type { TextStyle } from '../text/tokens.js';
import { FEATURE_VERSION } from './input/batch.js';
import type { Calibration } from './inference/calibration.js';
import type { Stage } from './training/schedule.js';
import type { Embedding } from '../embedding-search/embedding.js';
import type { SearchSettings } from '../embedding-search/settings.js';
import type { Head, Precision, TrainingSettings } from './settings.js';

export const CARD_FILE = 'wikigain.json';
const FORMAT = 3;
/** Only a searched model needs the latest format. The others are written in this one. */
const GAIN_FORMAT = 2;

export interface Evaluation {
  /** Within the second stage. */
  step: number;
  /** The mean training loss since the evaluation before. */
  loss: number;
  /** Macro-F1 on the held-out part of the training set. */
  f1: number;
}

export interface TrainingRecord {
  device: string;
  sentences: number;
  /** 0 if no person labelled any sentence. There are then no evaluations. */
  heldOut: number;
  /** Those that the evaluations scored. Release 46d7931 recorded neither this nor `plannedMinutes`. */
  heldOutMentions?: number;
  adaptationSteps: number;
  integrationSteps: number;
  evaluations: Evaluation[];
  /** Each stage's mean loss over equal parts of its steps. */
  curves: Record<Stage, number[]>;
  /** Each kind of data's share of the integration steps. Release 46d7931 recorded none. */
  dataShares?: Record<string, number>;
  /** With weighted fusion: the gazetteer's mean share of the sum. */
  lambda?: number;
  /** The step whose weights were kept. */
  chosenStep: number;
  /** Spent on steps and evaluations, over all attempts. */
  seconds: number;
  /** The estimate for two cores. */
  plannedMinutes?: number;
}

/** Macro-F1 on the held-out sentences, with the int8 graph and with the weights as they were trained. */
export interface Int8Trial {
  /** These two are missing if there were none. */
  f1?: number;
  fp32F1?: number;
  /** Whether the model keeps that graph, and tags with it. */
  isDefault: boolean;
}

/** The fields that a model and an ensemble share. */
interface CardBase {
  lang: string;
  /** In the order of the model's outputs. */
  labels: string[];
  style: TextStyle;
  /** The gazetteer that it was trained with, and the home folder that held it. A baseline has none, and a bundle no home. */
  gazetteer: { version: string; home?: string } | null;
  /** What its training sentences came from. */
  sources: DataSource[];
}

/** The metadata that a model's folder holds beside its weights. */
export interface ModelCard extends CardBase {
  /** The `FEATURE_VERSION` of its input. */
  features: number;
  settings: TrainingSettings;
  /** The encoder's commit on the hub. A folder has none, nor has a download that was cached without one. */
  encoderRevision?: string | undefined;
  seed: number;
  fold?: Fold | undefined;
  calibration: Calibration;
  training: TrainingRecord;
  /** Missing if it was trained by a release that had no int8. */
  int8?: Int8Trial;
  /** Of an exported model's graph. */
  precision?: Precision;
}

/** A BiLSTM-CRF over the concatenation that an episode of the embedding search tried. */
export interface SearchedCard extends CardBase, Pick<ModelCard, 'features' | 'seed' | 'calibration' | 'precision'> {
  embeddings: Embedding[];
  settings: SearchSettings;
  /** From 1, with its macro-F1 on the held-out part of the training set. */
  episode: { number: number; f1: number };
}

/** Models of one design, such as the folds of one run. They have one vote between them. */
export interface EnsembleMethod {
  name: string;
  /** Folders within the ensemble's. */
  members: string[];
  weight: number;
  /** Its macro-F1 on the sentences that the weights were fitted on. Null if there were none. */
  outOfFoldF1: number | null;
}

export interface EnsembleCard extends CardBase {
  methods: EnsembleMethod[];
  /** How many out-of-fold sentences the weights were fitted on. */
  fittedOn: number;
}

export type Card = ModelCard | SearchedCard | EnsembleCard;

export const isEnsemble = (card: Card): card is EnsembleCard => 'methods' in card;
export const isSearched = (card: Card): card is SearchedCard => 'embeddings' in card;

export const headOf = (card: ModelCard | SearchedCard): Head => (isSearched(card) ? 'crf' : card.settings.head);

/** What a model tags with. */
export const precisionOf = (card: ModelCard | SearchedCard): Precision =>
  card.precision ?? (!isSearched(card) && card.int8?.isDefault ? 'int8' : 'fp32');

export function writeCard(folder: string, card: Card): Promise<void> {
  const format = isSearched(card) ? FORMAT : GAIN_FORMAT;
  return writeJson(join(folder, CARD_FILE), { format, normalForm: NORMAL_FORM_VERSION, ...card });
}

export function readCard(folder: string): Card {
  requireIntact(folder);
  const file = join(folder, CARD_FILE);
  if (!existsSync(file)) {
    const cause = existsSync(folder) ? `this is not a model: it has no ${CARD_FILE}` : 'no such folder';
    throw new InputError({ file: folder, cause, fix: 'name a folder that wikigain build or wikigain train wrote' });
  }
  const { format, normalForm, ...stored } = readJson<Record<'format' | 'normalForm', unknown>>(file);
  const card = stored as Card;
  checkFormat(file, 'the model', format, FORMAT, GAIN_FORMAT);
  // A model stores no gazetteer keys, so any known normal form will do.
  storedNormalForm(file, normalForm);
  if (!isEnsemble(card)) checkFormat(file, "the model's input", card.features, FEATURE_VERSION);
  return card;
}

export interface Member<MemberCard = ModelCard | SearchedCard> {
  folder: string;
  card: MemberCard;
}

/** The single models in a folder, by method. */
export function membersOf(folder: string): Member[][] {
  const card = readCard(folder);
  if (!isEnsemble(card)) return [[{ folder, card }]];
  return card.methods.map(({ members }) => members.flatMap((name) => membersOf(join(folder, name)).flat()));
}

/** The distinct candidates that the searched models in a folder read. */
export function embeddingsIn(folder: string): (Embedding & { member: string })[] {
  const all = membersOf(folder)
    .flat()
    .flatMap(({ folder: member, card }) =>
      isSearched(card) ? card.embeddings.map((embedding) => ({ ...embedding, member })) : [],
    );
  return [...new Map(all.map((embedding) => [embedding.id, embedding])).values()];
}
