import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../platform/errors.js';
import { hashFile, hashValue, requireFile } from '../platform/files.js';
import { hubFetcher, isFolder, isHubName } from '../platform/hub.js';
import { fillCached } from '../platform/native/cache.js';
import type { OnProgress } from '../platform/progress.js';
import { CONFIG_FILE, readEncoderConfig } from './encoder-config.js';
import { WEIGHTS_FILE } from './encoder-weights.js';
import { TOKENIZER_FILE, VOCABULARY_FILE, VOCABULARY_OPTIONS_FILE } from './sub-words.js';

const ENCODER_FIX =
  'name a folder, or a model on the hub, that has config.json, model.safetensors and tokenizer.json or vocab.txt';

/** What can be checked without the network. */
export function checkEncoder(encoder: string): void {
  if (isFolder(encoder)) {
    readEncoderConfig(encoder);
    requireFile(join(encoder, WEIGHTS_FILE));
    if (!existsSync(join(encoder, VOCABULARY_FILE))) requireFile(join(encoder, TOKENIZER_FILE));
  } else if (!isHubName(encoder)) {
    throw new InputError({
      file: encoder,
      cause: 'the encoder is neither a folder nor a name on the hub',
      fix: ENCODER_FIX,
    });
  }
}

/** Changes when the encoder does. A name on the hub is downloaded once, so it stands for its files. */
export async function encoderIdentity(encoder: string): Promise<string> {
  if (!isFolder(encoder)) return encoder;
  const files = [CONFIG_FILE, WEIGHTS_FILE, TOKENIZER_FILE, VOCABULARY_FILE, VOCABULARY_OPTIONS_FILE].map((name) =>
    join(encoder, name),
  );
  return hashValue(await Promise.all(files.filter((file) => existsSync(file)).map(hashFile)));
}

/** The folder that holds the encoder, downloaded into the user's cache if need be. */
export async function fetchEncoder(encoder: string, onProgress: OnProgress): Promise<string> {
  checkEncoder(encoder);
  if (isFolder(encoder)) return encoder;
  return fillCached(`encoders/${encoder.replace('/', '--')}`, async (folder) => {
    const { tryToFetch, fetchRequired } = hubFetcher(encoder, folder, ENCODER_FIX, onProgress);
    await fetchRequired(CONFIG_FILE);
    readEncoderConfig(folder, encoder);
    if (!(await tryToFetch(TOKENIZER_FILE))) {
      await fetchRequired(VOCABULARY_FILE);
      await tryToFetch(VOCABULARY_OPTIONS_FILE);
    }
    await fetchRequired(WEIGHTS_FILE);
  });
}
