import { constants, existsSync, readdirSync, statSync } from 'node:fs';
import { copyFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Edits } from '../gazetteer/edits.js';
import { editsFile, readEdits } from '../gazetteer/edits-file.js';
import { currentGazetteer, type Gazetteer, type GazetteerSummary, withGazetteer } from '../gazetteer/store.js';
import { type Artifact, findArtifact, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { blamePath, publish } from '../platform/files.js';
import { ensureTensorflowRuntime } from '../platform/native/tensorflow-runtime.js';
import { CARD_FILE, type ModelCard, readCard } from './card.js';
import { CONFIG_FILE } from './encoder-config.js';
import { WEIGHTS_FILE } from './encoder-weights.js';
import { TOKENIZER_FILE } from './sub-words.js';
import type { Tagger } from './tagger.js';

const MODEL_FILES = [CARD_FILE, CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/** A model may replace another, but nothing else. */
export function checkModelDestination(folder: string): void {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })) return;
    const names = readdirSync(folder);
    if (names.length === 0 || (names.includes(CARD_FILE) && names.every((name) => MODEL_FILES.includes(name)))) return;
  } catch (error) {
    throw blamePath(folder, error);
  }
  throw new InputError({
    file: folder,
    cause: 'the folder holds files that are not a model of wikigain',
    fix: 'name a new or empty folder',
  });
}

export function copyModel(source: string, destination: string): Promise<void> {
  return publish(destination, async (aside) => {
    await mkdir(aside);
    for (const name of MODEL_FILES) await copyFile(join(source, name), join(aside, name), constants.COPYFILE_FICLONE);
    checkModelDestination(destination);
    if (existsSync(destination)) await rm(destination, { recursive: true });
  });
}

/**
 * The gazetteer that a model was trained with, from this home or the one that it names.
 * A model that has moved reads this home's current gazetteer of its language.
 */
export function gazetteerFor({ lang, gazetteer }: ModelCard, home: string): Artifact<GazetteerSummary> {
  const trainedWith = (own: string): Artifact<GazetteerSummary> | undefined =>
    findArtifact(own, 'gazetteer', gazetteer.version);
  const found = trainedWith(home) ?? trainedWith(gazetteer.home) ?? currentGazetteer(home, lang);
  if (found) return found;
  const cause = `the model needs a gazetteer for ${lang}, and this home folder has none`;
  throw new InputError({
    file: home,
    cause,
    fix: `give the --home that holds version ${gazetteer.version}, or build one here`,
  });
}

/** Edits need no new training. A gazetteer in another home has that home's, unless this one has its own. */
export function editsFor(card: ModelCard, home: string): Edits {
  const { id } = gazetteerFor(card, home);
  const isHere = existsSync(editsFile(home, card.lang)) || findArtifact(home, 'gazetteer', id);
  return readEdits(isHere ? home : card.gazetteer.home, card.lang);
}

/** TensorFlow is loaded, and on first use installed, only when this is called. */
export async function withTagger<T>(
  { home, onProgress }: StepContext,
  folder: string,
  use: (tagger: Tagger) => Promise<T>,
): Promise<T> {
  const card = readCard(folder);
  const tag = async ({ match }: Gazetteer): Promise<T> => {
    await ensureTensorflowRuntime(onProgress);
    const tagger = await (await import('./tagger.js')).Tagger.load(folder, match);
    try {
      return await use(tagger);
    } finally {
      tagger.dispose();
    }
  };
  return withGazetteer(gazetteerFor(card, home).path, tag, { edits: editsFor(card, home) });
}
