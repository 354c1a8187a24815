import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DataSource } from '../corpus/provenance.js';
import { checkFormat, InputError } from '../platform/errors.js';
import { readJson, writeJson } from '../platform/files.js';
import { NORMAL_FORM_VERSION } from '../text/normal-form.js';
import type { TextStyle } from '../text/tokens.js';
import { FEATURE_VERSION } from './batch.js';
import type { TrainingSettings } from './settings.js';

export const CARD_FILE = 'wikigain.json';
const FORMAT = 1;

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
  /** The step whose weights were kept. */
  chosenStep: number;
  /** Spent on steps and evaluations, over all attempts. */
  seconds: number;
}

/** All that a model's folder says about it beside its weights. */
export interface ModelCard {
  lang: string;
  /** In the order of the model's outputs. */
  labels: string[];
  style: TextStyle;
  /** The gazetteer that it was trained with, and the home folder that held it. */
  gazetteer: { version: string; home: string };
  /** What its training sentences came from. */
  sources: DataSource[];
  settings: TrainingSettings;
  seed: number;
  training: TrainingRecord;
}

export function writeCard(folder: string, card: ModelCard): Promise<void> {
  return writeJson(join(folder, CARD_FILE), {
    format: FORMAT,
    features: FEATURE_VERSION,
    normalForm: NORMAL_FORM_VERSION,
    ...card,
  });
}

export function readCard(folder: string): ModelCard {
  const file = join(folder, CARD_FILE);
  if (!existsSync(file)) {
    const cause = existsSync(folder) ? `this is not a model: it has no ${CARD_FILE}` : 'no such folder';
    throw new InputError({ file: folder, cause, fix: 'name a folder that wikigain build or wikigain train wrote' });
  }
  const { format, features, normalForm, ...card } = readJson<
    ModelCard & Record<'format' | 'features' | 'normalForm', unknown>
  >(file);
  checkFormat(file, 'the model', format, FORMAT);
  checkFormat(file, "the model's input", features, FEATURE_VERSION);
  checkFormat(file, "the names' normal form", normalForm, NORMAL_FORM_VERSION);
  return card;
}
