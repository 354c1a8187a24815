import { constants, existsSync, readdirSync, statSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { blamePath, publish } from '../platform/files.js';
import { CARD_FILE, membersOf } from './card.js';
import { CONFIG_FILE } from './encoder-config.js';
import { WEIGHTS_FILE } from './encoder-weights.js';
import { OUT_OF_FOLD_FILE } from './out-of-fold.js';
import { TOKENIZER_FILE } from './sub-words.js';

export const MODEL_FILES = [CARD_FILE, CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, OUT_OF_FOLD_FILE];
export const MEMBERS_FOLDER = 'members';

export function bytesOfWeights(folder: string): number {
  const files = membersOf(folder).flatMap((own) => own.map((member) => join(member.folder, WEIGHTS_FILE)));
  return sum(files.map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0));
}

function holdsOnlyModel(folder: string): boolean {
  const names = readdirSync(folder);
  const isOwn = (name: string): boolean =>
    name === MEMBERS_FOLDER
      ? readdirSync(join(folder, name)).every((member) => holdsOnlyModel(join(folder, name, member)))
      : MODEL_FILES.includes(name);
  return names.length === 0 || (names.includes(CARD_FILE) && names.every(isOwn));
}

/** A model may replace another, but nothing else. */
export function checkModelDestination(folder: string): void {
  try {
    if (!statSync(folder, { throwIfNoEntry: false }) || holdsOnlyModel(folder)) return;
  } catch (error) {
    throw blamePath(folder, error);
  }
  throw new InputError({
    file: folder,
    cause: 'the folder holds files that are not a model of wikigain',
    fix: 'name a new or empty folder',
  });
}

export function publishModel(destination: string, fill: (folder: string) => Promise<unknown>): Promise<void> {
  return publish(destination, async (aside) => {
    await mkdir(aside);
    await fill(aside);
    checkModelDestination(destination);
    if (existsSync(destination)) await rm(destination, { recursive: true });
  });
}

export function copyModel(source: string, destination: string): Promise<void> {
  return publishModel(destination, async (folder) => {
    for (const name of [...MODEL_FILES, MEMBERS_FOLDER].filter((own) => existsSync(join(source, own))))
      await cp(join(source, name), join(folder, name), { recursive: true, mode: constants.COPYFILE_FICLONE });
  });
}
