import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFolder } from '../../model/hub.js';
import { download, RefusedDownload } from '../../platform/download.js';
import { InputError } from '../../platform/errors.js';
import { hashFile, hashValue } from '../../platform/files.js';
import { fillCached } from '../../platform/native/cache.js';
import type { OnProgress } from '../../platform/progress.js';

const HUB_NAME = /^\w[\w.-]*(?:\/\w[\w.-]*)?$/;
const DESCRIPTIONS = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const GENERATION_FILE = 'generation_config.json';
/** By transformers.js's name for their precision, the smaller first. */
const WEIGHTS = Object.entries({ q8: '_quantized', fp32: '' }).map(([precision, suffix]) => ({
  precision,
  files: [`onnx/encoder_model${suffix}.onnx`, `onnx/decoder_model_merged${suffix}.onnx`],
}));
export const MODEL_FIX = `name a folder, or a model on the hub, that has ${[...DESCRIPTIONS, ...WEIGHTS[1]!.files].join(', ')}`;

export interface ModelFiles {
  folder: string;
  precision: string;
}

function inspect(folder: string, model: string): ModelFiles & { files: string[] } {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const lacking = DESCRIPTIONS.find((name) => !has(name));
  const weights = WEIGHTS.find(({ files }) => files.every(has));
  if (lacking || !weights) {
    throw new InputError({ file: model, cause: `the model has no ${lacking ?? 'ONNX weights'}`, fix: MODEL_FIX });
  }
  const files = [...DESCRIPTIONS, GENERATION_FILE, ...weights.files.flatMap((name) => [name, `${name}_data`])];
  return { folder, precision: weights.precision, files: files.filter(has) };
}

function checkHubName(model: string): string {
  if (HUB_NAME.test(model)) return model;
  throw new InputError({ file: model, cause: 'the model is neither a folder nor a name on the hub', fix: MODEL_FIX });
}

/** A name on the hub is downloaded once, so it stands for its files. */
export async function modelIdentity(model: string): Promise<string> {
  if (!isFolder(model)) return checkHubName(model);
  return hashValue(await Promise.all(inspect(model, model).files.map((name) => hashFile(join(model, name)))));
}

/**
 * The model's folder, downloaded into the user's cache if need be. `check` sees it before the weights are fetched.
 * transformers.js could download too, but it keeps HF_TOKEN from mirrors and takes no lock.
 */
export async function fetchModel(
  model: string,
  check: (folder: string) => unknown,
  onProgress: OnProgress,
): Promise<ModelFiles> {
  if (isFolder(model)) return inspect(resolve(model), model);
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

  const cached = await fillCached(`translators/${checkHubName(model).replace('/', '--')}`, async (folder) => {
    const tryToFetch = (name: string): Promise<boolean> =>
      download(`${hub}/${model}/resolve/main/${name}`, join(folder, name), {
        task: `downloading ${model} (once)`,
        onProgress,
        fix: 'check the network, or set HF_ENDPOINT to a mirror, or name a folder as the model',
        headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
      }).then(
        () => true,
        (error: unknown) => (error instanceof RefusedDownload ? false : Promise.reject(error)),
      );

    for (const name of DESCRIPTIONS) {
      if (await tryToFetch(name)) continue;
      const cause = `there is no such folder, and the hub has no ${name} under this name (a private model needs HF_TOKEN)`;
      throw new InputError({ file: model, cause, fix: MODEL_FIX });
    }
    check(folder);
    await tryToFetch(GENERATION_FILE);
    for (const { files } of WEIGHTS) if ((await tryToFetch(files[0]!)) && (await tryToFetch(files[1]!))) break;
    inspect(folder, model);
  });
  return inspect(cached, model);
}
