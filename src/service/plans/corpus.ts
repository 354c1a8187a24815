import { resolve } from 'node:path';
import type { BuildRequest } from '../../../activities/contracts/build.js';
import type { CorpusPlan } from '../../../activities/contracts/corpus.js';
import { layoutIn } from '../../corpus/layout.js';
import type { CorpusPart } from '../../corpus/splits.js';
import { readDefinitions } from '../../gazetteer/classes/labels-file.js';
import { InputError } from '../../platform/errors.js';
import { isFolder } from '../../platform/files.js';
import { isTrack, MULTI } from '../../text/languages.js';
import { findDev, findTrainingCorpus, requireTrainingCorpus, resolveCorpus, resolveFile } from '../home-files.js';
import type { Settings } from '../settings.js';

/** The corpora that the home folder has of a track's languages. */
export function partsOf(home: string, languages: readonly string[]): CorpusPart[] {
  return languages.flatMap((lang) => {
    const train = findTrainingCorpus(home, lang);
    return train ? { lang, train, dev: findDev(home, lang, train) } : [];
  });
}

export function membersOf(lang: string, { wikidata }: Settings): string[] {
  if (!isTrack(lang)) return [];
  if (wikidata.languages.length > 0) return [...new Set(wikidata.languages)];
  throw new InputError({
    cause: `${lang} is made of several languages, and none is set`,
    fix: 'list them under wikidata.languages in wikigain.yaml',
  });
}

type GazetteerSources = Pick<BuildRequest, 'labels' | 'text'>;

/** Checks what a gazetteer learns from beside its corpus, as far as that can be done without Wikidata. */
export function gazetteerSources(home: string, request: GazetteerSources): GazetteerSources {
  const labels = request.labels && resolveFile(home, request.labels);
  if (labels) readDefinitions(labels);
  const text = request.text?.map((path) =>
    isFolder(resolve(home, path)) ? resolve(home, path) : resolveFile(home, path),
  );
  return { labels, text };
}

export function corpusPlan(home: string, settings: Settings, request: BuildRequest): CorpusPlan {
  const { lang } = request;
  const parts = partsOf(home, membersOf(lang, settings));
  const isJoined = lang === MULTI && parts.length > 0 && !(request.train ?? findTrainingCorpus(home, lang));
  // A gazetteer can be made from the priors alone. A model needs a corpus or text.
  const mayLackCorpus = request.until === 'gazetteer' || isJoined || (request.labels ?? request.text) !== undefined;
  const corpus = request.train ?? (mayLackCorpus ? findTrainingCorpus : requireTrainingCorpus)(home, lang);
  const train = corpus && resolveCorpus(home, corpus);
  const dev = request.dev ?? findDev(home, lang, train);
  if (!train && !isJoined && !dev && request.test?.length)
    throw new InputError({ cause: 'there are test sets, but no dev set', fix: 'name the first of them with --dev' });
  return {
    train,
    dev: dev && resolveCorpus(home, dev),
    test: (request.test ?? []).map((file) => resolveCorpus(home, file)),
    ...(isJoined && { parts }),
    layout: { flags: layoutIn(request), settings: settings.corpus },
    seed: request.seed ?? settings.seed,
  };
}
