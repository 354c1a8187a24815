import { statSync } from 'node:fs';
import type { FastifyBaseLogger } from 'fastify';
import { versionWith } from '../gazetteer/edits/apply-edits.js';
import { editsFile, editsProblem, readEdits } from '../gazetteer/edits/edits-file.js';
import { requireGazetteer } from '../gazetteer/store/gazetteer.js';
import { getOrCreate } from '../platform/collections.js';
import { builtLanguages, pointerFile, readCurrent } from '../platform/current.js';
import { messageOf } from '../platform/errors.js';
import { isLanguage, isTrack } from '../text/languages.js';
import { Batcher } from './batcher.js';
import { LanguageRegistry, openServedGazetteer, type Served, type ServedGazetteer } from './registry.js';

const RETRY_MS = 5000;

interface Published extends Served {
  gazetteer: ServedGazetteer;
}

function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : '';
}

/** What each language has published. Every request looks for a newer one, so none is answered from an old version. */
export class HomeRegistry extends LanguageRegistry {
  /** By language, the publication that failed to open. The one before it is served meanwhile. */
  readonly failures = new Map<string, { stamp: string; time: number; problem: string }>();
  onSwap: ((lang: string) => void) | undefined;
  private readonly open = new Map<string, Published>();
  private readonly batchers = new Map<string, Batcher>();

  constructor(
    readonly home: string,
    private readonly log: FastifyBaseLogger,
  ) {
    super();
  }

  languages(): string[] {
    return builtLanguages(this.home).filter((lang) => isLanguage(lang) || isTrack(lang));
  }

  problemOf(lang: string): string | undefined {
    return this.failures.get(lang)?.problem;
  }

  close(): void {
    for (const { gazetteer } of this.open.values()) gazetteer.store.close();
    for (const batcher of this.batchers.values()) batcher.close();
  }

  protected find(lang: string): Published | undefined {
    if (!this.open.has(lang) && !this.languages().includes(lang)) return undefined;
    const stamp = `${lang} ${stampOf(pointerFile(this.home, lang))} ${stampOf(editsFile(this.home, lang))}`;
    const old = this.open.get(lang);
    const failed = this.failures.get(lang);
    const isSame = old?.gazetteer.source.stamp === stamp;
    // The publication that failed to open may have been rolled back.
    if (isSame) this.failures.delete(lang);
    if (isSame || (failed?.stamp === stamp && Date.now() - failed.time < RETRY_MS)) return old;
    try {
      const fresh = this.load(lang, stamp);
      this.failures.delete(lang);
      if (!fresh) return old;
      this.open.set(lang, fresh);
      old?.gazetteer.store.close();
      const version = fresh.gazetteer.source.id;
      if (old && old.gazetteer.source.id !== version) this.onSwap?.(lang);
      this.log.info({ lang, version, model: fresh.model?.id }, 'serving');
      return fresh;
    } catch (error) {
      if (failed?.stamp !== stamp)
        this.log.error({ lang, error: messageOf(error) }, 'the published gazetteer does not open');
      // Other messages may name the server's files.
      const cause =
        editsProblem(this.home, lang) ?? `the gazetteer of ${lang} does not open; the server's log says why`;
      const problem = old ? `${cause}. Version ${old.gazetteer.source.id} is served meanwhile` : cause;
      this.failures.set(lang, { stamp, time: Date.now(), problem });
      return old;
    }
  }

  private load(lang: string, stamp: string): Published | undefined {
    const { home } = this;
    const current = readCurrent(home, lang);
    if (!current.gazetteer) return undefined;
    const published = requireGazetteer(home, lang);
    const edits = readEdits(home, lang);
    const version = versionWith(published, edits);
    const gazetteer = openServedGazetteer({ id: version, path: published.path, edits, stamp, home });
    const batcher = getOrCreate(this.batchers, lang, () => new Batcher(() => this.withModel(lang).model.source));
    const model = current.model
      ? { id: current.model, source: { home, lang, current, version, stamp }, batcher }
      : undefined;
    return { lang, labels: gazetteer.store.labels, gazetteer, model };
  }
}
