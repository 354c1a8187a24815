import { basename } from 'node:path';
import type { MoreVectors } from '../../embedding-search/candidates/more-vectors.js';
import { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import type { Current } from '../../platform/current.js';
import { messageOf } from '../../platform/errors.js';
import { RefCounted } from '../../platform/ref-counted.js';
import { currentModel, gazetteerFor } from './gazetteer-choice.js';
import { type OpenModel, openModel } from './open.js';
import type { Tagger } from './tagger.js';

/**
 * A model's folder, or what a language has published. `version` is that of its current gazetteer with the edits as they
 * are now. A new `stamp` has the gazetteer and its edits read again.
 */
export type ModelSource = { home: string; moreVectors?: MoreVectors } & (
  | { folder: string; gazetteer?: string | undefined }
  | { lang: string; current: Current; version: string; stamp: string }
);

export interface UsedModel {
  /** The ids of the model and the gazetteer. */
  model: string;
  version: string | undefined;
  /** Why the source did not open. The previous one was used instead. */
  fault: string | undefined;
}

interface Loaded {
  folder: string;
  model: RefCounted<OpenModel>;
  gazetteer: RefCounted<Gazetteer | undefined>;
  version: string | undefined;
}

/** Keeps a model open until another is asked for, and after that for as long as work still uses it. */
export class ModelCache {
  private loaded: Loaded | undefined;
  private lastSource: string | undefined;

  /** A call may begin once the `work` of the one before has begun. */
  async use<T extends object>(
    source: ModelSource,
    work: (tagger: Tagger, gazetteer: Gazetteer | undefined) => Promise<T>,
  ): Promise<T & UsedModel> {
    let fault: string | undefined;
    if (!this.loaded || JSON.stringify(source) !== this.lastSource) {
      this.lastSource = JSON.stringify(source);
      await this.swap(source).catch((error: unknown) =>
        this.loaded ? (fault = messageOf(error)) : Promise.reject(error),
      );
    }
    const { folder, model, gazetteer, version } = this.loaded!;
    const result = await model.use(({ tagger }) => gazetteer.use((names) => work(tagger, names)));
    return { ...result, model: basename(folder), version, fault };
  }

  /** If only the gazetteer has changed, the weights stay loaded. */
  private async swap({ home, moreVectors, ...source }: ModelSource): Promise<void> {
    const { folder, gazetteer: choice } = 'folder' in source ? source : currentModel(home, source.lang, source.current);
    const chosen = gazetteerFor(folder, home, choice);
    const gazetteer = new RefCounted(chosen && new Gazetteer(chosen.path, { edits: chosen.edits }));
    const old = this.loaded;
    try {
      const model =
        old?.folder === folder ? old.model : new RefCounted(await openModel({ home }, folder, 'none', moreVectors));
      old?.gazetteer.release();
      if (old?.model !== model) old?.model.release();
      const readsCurrent = 'current' in source && chosen?.id === source.current.gazetteer;
      this.loaded = { folder, model, gazetteer, version: readsCurrent ? source.version : chosen?.id };
    } catch (error) {
      gazetteer.release();
      throw error;
    }
  }
}
