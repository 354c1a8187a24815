import { join } from 'node:path';
import { download, RefusedDownload } from './download.js';
import { InputError } from './errors.js';
import type { OnProgress } from './progress.js';

export const isHubName = (model: string): boolean => /^\w[\w.-]*(?:\/\w[\w.-]*)?$/.test(model);

export interface HubFetcher {
  /** Whether the hub had the file. */
  tryToFetch(name: string): Promise<boolean>;
  /** Fetches the first of these that the hub has, and gives its name. */
  fetchFirst(names: readonly string[]): Promise<string | undefined>;
  fetchRequired(name: string): Promise<void>;
}

/** Downloads a model's files from the Hugging Face hub into `folder`. `fix` says what kind of model is needed. */
export function hubFetcher(model: string, folder: string, fix: string, onProgress: OnProgress): HubFetcher {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const tryToFetch = (name: string): Promise<boolean> =>
    download(`${hub}/${model}/resolve/main/${name}`, join(folder, name), {
      task: `downloading ${model} (once)`,
      onProgress,
      fix: 'check the network, or set HF_ENDPOINT to a mirror, or name a folder in its place',
      headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
    }).then(
      () => true,
      (error: unknown) => (error instanceof RefusedDownload ? false : Promise.reject(error)),
    );
  return {
    tryToFetch,
    async fetchFirst(names) {
      for (const name of names) if (await tryToFetch(name)) return name;
      return undefined;
    },
    async fetchRequired(name) {
      if (await tryToFetch(name)) return;
      const cause = `there is no such folder, and the hub has no ${name} under this name (a private model needs HF_TOKEN)`;
      throw new InputError({ file: model, cause, fix });
    },
  };
}
