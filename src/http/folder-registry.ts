import { basename, resolve } from 'node:path';
import type { FastifyBaseLogger } from 'fastify';
import { readCard } from '../model/card.js';
import { gazetteerFor } from '../model/inference/gazetteer-choice.js';
import { InputError } from '../platform/errors.js';
import { closePreloaded, preloadModel } from './preload.js';
import { LanguageRegistry, openServedGazetteer, type Served } from './registry.js';

function foldersByLanguage(folders: readonly string[]): Map<string, string> {
  const byLanguage = new Map<string, string>();
  for (const folder of folders) {
    const { lang } = readCard(folder);
    if (byLanguage.has(lang))
      throw new InputError({
        cause: `${byLanguage.get(lang)} and ${folder} are both models for ${lang}`,
        fix: 'give one model for each language, and serve the other on another port',
      });
    byLanguage.set(lang, folder);
  }
  return byLanguage;
}

/** The bundles and models that `serve --model` names. They are opened once, at the start. */
export class FolderRegistry extends LanguageRegistry {
  private readonly served = new Map<string, Served>();
  private readonly loading = new Map<Served, Promise<unknown>>();

  /** `home` is read only for a model that does not carry its gazetteer. */
  constructor(
    folders: readonly string[],
    home: string,
    private readonly log: FastifyBaseLogger,
  ) {
    super();
    for (const [lang, folder] of foldersByLanguage(folders)) {
      const { source, batcher, loaded } = preloadModel(folder, home);
      const chosen = gazetteerFor(folder, home);
      const gazetteer = chosen && openServedGazetteer({ ...chosen, stamp: lang, home });
      const labels = [...new Set([...readCard(folder).labels, ...(gazetteer?.store.labels ?? [])])].sort();
      const model = { id: basename(resolve(folder)), source, batcher };
      const served = { lang, labels, gazetteer, model };
      this.served.set(lang, served);
      this.loading.set(served, loaded);
    }
  }

  override async ready(): Promise<void> {
    for (const [{ lang, gazetteer, model }, loaded] of this.loading) {
      await loaded;
      this.log.info({ lang, version: gazetteer?.source.id, model: model?.id }, 'serving');
    }
  }

  languages(): string[] {
    return [...this.served.keys()];
  }

  problemOf(): undefined {
    return undefined;
  }

  close(): void {
    for (const { gazetteer } of this.served.values()) gazetteer?.store.close();
    closePreloaded();
  }

  protected find(lang: string): Served | undefined {
    return this.served.get(lang);
  }
}
