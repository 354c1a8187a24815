import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Fold } from '../corpus/held-out.js';
import type { DataSource } from '../corpus/provenance.js';
import { checkFormat, InputError } from '../platform/errors.js';
import { readJson, writeJson } from '../platform/files.js';
import { NORMAL_FORM_VERSION } from '../text/normal-form.js';
import type { TextStyle } from '../text/tokens.js';
import { FEATURE_VERSION } from './batch.js';
import { type Calibration, UNCALIBRATED } from './calibration.js';
import type { Stage } from './schedule.js';
import { IMPLIED_SETTINGS, type TrainingSettings } from './settings.js';

export const CARD_FILE = 'wikigain.json';
const FORMAT = 2;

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
  heldOut: number;
  adaptationSteps: number;
  integrationSteps: number;
  evaluations: Evaluation[];
  /** Each stage's mean loss over equal stretches of its steps. */
  curves?: Record<Stage, number[]>;
  /** With weighted fusion: the gazetteer's mean share of the sum. */
  lambda?: number;
  /** The step whose weights were kept. */
  chosenStep: number;
  /** Spent on steps and evaluations, over all attempts. */
  seconds: number;
}

/** What a model and an ensemble both say about themselves. */
interface Common {
  lang: string;
  /** In the order of the model's outputs. */
  labels: string[];
  style: TextStyle;
  /** The gazetteer that it was trained with, and the home folder that held it. A baseline has none. */
  gazetteer: { version: string; home: string } | null;
  /** What its training sentences came from. */
  sources: DataSource[];
}

/** All that a model's folder says about it beside its weights. */
export interface ModelCard extends Common {
  /** The version of what it is shown. */
  features: number;
  settings: TrainingSettings;
  seed: number;
  fold?: Fold | undefined;
  calibration: Calibration;
  training: TrainingRecord;
}

/** Models of one design, which speak with one voice. */
export interface Voter {
  name: string;
  /** Folders within the ensemble's. */
  members: string[];
  weight: number;
  /** Its macro-F1 on the sentences that the weights were fitted on. Null if there were none. */
  outOfFoldF1: number | null;
}

export interface EnsembleCard extends Common {
  methods: Voter[];
  /** How many out-of-fold sentences the weights were fitted on. */
  fittedOn: number;
}

export type Card = ModelCard | EnsembleCard;

export const isEnsemble = (card: Card): card is EnsembleCard => 'methods' in card;

export function writeCard(folder: string, card: Card): Promise<void> {
  return writeJson(join(folder, CARD_FILE), { format: FORMAT, normalForm: NORMAL_FORM_VERSION, ...card });
}

export function readCard(folder: string): Card {
  const file = join(folder, CARD_FILE);
  if (!existsSync(file)) {
    const cause = existsSync(folder) ? `this is not a model: it has no ${CARD_FILE}` : 'no such folder';
    throw new InputError({ file: folder, cause, fix: 'name a folder that wikigain build or wikigain train wrote' });
  }
  const { format, normalForm, ...stored } = readJson<Record<'format' | 'normalForm', unknown>>(file);
  const card = stored as Card;
  if (format !== 1) checkFormat(file, 'the model', format, FORMAT);
  checkFormat(file, "the names' normal form", normalForm, NORMAL_FORM_VERSION);
  if (isEnsemble(card)) return card;
  if (card.features !== 1) checkFormat(file, "the model's input", card.features, FEATURE_VERSION);
  return format === 1
    ? { ...card, calibration: UNCALIBRATED, settings: { ...IMPLIED_SETTINGS, ...card.settings } }
    : card;
}

export interface Member {
  folder: string;
  card: ModelCard;
}

/** The single models in a folder, by method. */
export function membersOf(folder: string): Member[][] {
  const card = readCard(folder);
  if (!isEnsemble(card)) return [[{ folder, card }]];
  return card.methods.map(({ members }) => members.flatMap((name) => membersOf(join(folder, name)).flat()));
}
