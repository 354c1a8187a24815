import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SOUND_FILE } from '../gazetteer/match/sound/candidates.js';
import { type Gazetteer, loadGazetteer } from '../gazetteer/store/gazetteer.js';
import type { GazetteerChoice } from '../model/inference/gazetteer-choice.js';
import type { ModelSource } from '../model/inference/model-cache.js';
import { quote } from '../platform/errors.js';
import type { Batcher } from './batcher.js';
import { HttpError } from './http-error.js';

export interface GazetteerSource extends GazetteerChoice {
  /** Changes with the version and the edits. */
  stamp: string;
  /** The home folder that has its extract of Wikidata, which explanations read. */
  home: string;
}

export interface ServedGazetteer {
  /** It is closed at the next swap, so it must not be held across an `await`. */
  store: Gazetteer;
  source: GazetteerSource;
  /** Matching by sound is far slower than by spelling. */
  hasSounds: boolean;
}

export interface ServedModel {
  id: string;
  source: ModelSource;
  batcher: Batcher;
}

/** What is served for a language. */
export interface Served {
  lang: string;
  labels: string[];
  gazetteer: ServedGazetteer | undefined;
  model: ServedModel | undefined;
}

export function openServedGazetteer(source: GazetteerSource): ServedGazetteer {
  const { path, edits } = source;
  return { store: loadGazetteer(path, { edits }), source, hasSounds: existsSync(join(path, SOUND_FILE)) };
}

/** The languages that a server answers for. */
export abstract class LanguageRegistry {
  abstract languages(): string[];

  abstract close(): void;

  protected abstract find(lang: string): Served | undefined;

  /** Rejects if what must load before the first request does not. */
  ready(): Promise<void> {
    return Promise.resolve();
  }

  /** Why a language's latest version or edits are not served. It is known once the language has been looked up. */
  abstract problemOf(lang: string): string | undefined;

  problems(): string[] {
    this.all();
    return this.languages().flatMap((lang) => this.problemOf(lang) ?? []);
  }

  /** The languages that open. */
  all(): Served[] {
    return this.languages().flatMap((lang) => this.find(lang) ?? []);
  }

  withGazetteer(asked: string | undefined): { lang: string; gazetteer: ServedGazetteer } {
    const { lang, gazetteer } = this.get(asked);
    if (gazetteer) return { lang, gazetteer };
    throw new HttpError(404, `the model for ${lang} has no gazetteer`);
  }

  withModel(asked: string | undefined): { lang: string; model: ServedModel } {
    const { lang, model } = this.get(asked);
    if (model) return { lang, model };
    throw new HttpError(404, `${lang} has a gazetteer, but no model; run "wikigain build --lang ${lang}"`);
  }

  /** A server with one language needs none named. */
  private get(lang = this.onlyLanguage()): Served {
    const found = this.find(lang);
    if (found) return found;
    const problem = this.problemOf(lang);
    if (problem) throw new HttpError(503, problem);
    throw new HttpError(404, `there is no gazetteer for ${quote(lang)}; GET /languages lists them`);
  }

  private onlyLanguage(): string {
    const languages = this.languages();
    if (languages.length === 1) return languages[0]!;
    throw new HttpError(400, 'give "lang"; GET /languages lists them');
  }
}
