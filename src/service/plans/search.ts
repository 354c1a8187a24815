import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { BuildRequest } from '../../../activities/contracts/build.js';
import {
  type SearchConfig,
  type SearchPlan,
  type SearchRequest,
  searchRequestSchema,
} from '../../../activities/contracts/search.js';
import {
  type Candidate,
  DEFAULT_CANDIDATES,
  type ListedCandidate,
  SEARCH_PRESETS,
} from '../../embedding-search/settings.js';
import { currentGazetteer, requireGazetteer } from '../../gazetteer/store/gazetteer.js';
import { CARD_FILE, isEnsemble, isSearched, readCard } from '../../model/card.js';
import { withEncoder } from '../../model/encoder-choice.js';
import { checkModelDestination } from '../../model/folder.js';
import { checkEncoder } from '../../model/pretrained/hub.js';
import { InputError } from '../../platform/errors.js';
import { settingsFile } from '../../platform/home.js';
import { checkLanguageOrTrack } from '../../text/languages.js';
import { folderOrName, resolveFile } from '../home-files.js';
import { readSettings, type Settings } from '../settings.js';
import { corpusPlan } from './corpus.js';
import { parseRequest } from './request.js';
import { trainingSettingsFor } from './training.js';

const NAMES = { characters: 'characters', characterModel: 'character model', gazetteer: 'gazetteer' };

function checkTransformer(encoder: string): void {
  const card = existsSync(join(encoder, CARD_FILE)) && readCard(encoder);
  if (!card || !(isEnsemble(card) || isSearched(card))) return checkEncoder(encoder);
  const cause = `this is ${isEnsemble(card) ? 'an ensemble' : 'a searched model'}, and a candidate is one transformer`;
  throw new InputError({ file: encoder, cause, fix: 'name a model that "wikigain train" wrote without --folds' });
}

function candidateOf(home: string, settings: Settings, request: BuildRequest, listed: ListedCandidate): Candidate {
  switch (listed.kind) {
    case 'transformer': {
      const named = listed.encoder && folderOrName(home, listed.encoder);
      if (named) checkTransformer(named);
      const training = trainingSettingsFor(home, settings, { ...request, encoder: named ?? request.encoder });
      const { kind, fineTune } = listed;
      if (fineTune) {
        const { encoder } = training;
        return { kind, name: listed.name ?? `fine-tuned ${basename(encoder ?? 'encoder')}`, encoder, training };
      }
      // The corpus has not been read yet, and a cased encoder suits any.
      const { encoder } = withEncoder(training, { lang: request.lang, lowerCase: false });
      return { kind, name: listed.name ?? basename(encoder), encoder };
    }
    case 'wordVectors':
      return { ...listed, name: listed.name ?? basename(listed.file), file: resolveFile(home, listed.file) };
    case 'tokenVectors':
      return {
        ...listed,
        name: listed.name ?? basename(listed.files[0]!),
        files: listed.files.map((file) => resolveFile(home, file)),
      };
    case 'characterModel':
      return {
        ...listed,
        name: listed.name ?? NAMES.characterModel,
        text: listed.text && resolveFile(home, listed.text),
      };
    default:
      return { ...listed, name: listed.name ?? NAMES[listed.kind] };
  }
}

/** A name that is taken gets a number. */
function withUniqueNames(candidates: readonly Candidate[]): Candidate[] {
  const taken = new Set<string>();
  return candidates.map((candidate) => {
    let { name } = candidate;
    for (let number = 2; taken.has(name); number++) name = `${candidate.name} ${number}`;
    taken.add(name);
    return { ...candidate, name };
  });
}

/** The request overrides the settings, which override the preset. Given epochs lift the preset's cap on steps. */
function searchConfigFor(
  home: string,
  settings: Settings,
  request: BuildRequest & SearchRequest,
  listed: readonly ListedCandidate[],
  warnings: string[] = [],
): SearchConfig {
  const { inBuild, candidates, ...overrides } = settings.embeddingSearch;
  const base = {
    ...SEARCH_PRESETS[request.preset ?? settings.preset],
    ...(overrides.epochs && { maxSteps: null }),
    ...overrides,
  };
  return {
    candidates: withUniqueNames(listed.map((candidate) => candidateOf(home, settings, request, candidate))),
    settings: { ...base, episodes: request.episodes ?? base.episodes },
    warnings,
  };
}

/** A build's model must tag any text, and so cannot read per-token vectors. */
export function searchInBuild(home: string, settings: Settings, request: BuildRequest): SearchConfig | undefined {
  const { inBuild, candidates: listed = DEFAULT_CANDIDATES } = settings.embeddingSearch;
  if (!inBuild || request.until) return undefined;
  const candidates = listed.filter(({ kind }) => kind !== 'tokenVectors');
  const why = "a build's model must tag new text, which has none";
  if (candidates.length === 0)
    throw new InputError({
      file: settingsFile(home),
      cause: `the search's only candidates are per-token vectors, and ${why}`,
      fix: 'list one of another kind, or remove embeddingSearch.inBuild',
    });
  const warnings = candidates.length < listed.length ? [`per-token vectors are left out of the search: ${why}`] : [];
  return searchConfigFor(home, settings, request, candidates, warnings);
}

export function planSearch(home: string, input: unknown): SearchPlan {
  const request = parseRequest(searchRequestSchema, input);
  const lang = checkLanguageOrTrack(request.lang);
  const settings = readSettings(home);
  const out = request.out && resolve(home, request.out);
  if (out) checkModelDestination(out);
  const corpora = corpusPlan(home, settings, request);
  const listed = settings.embeddingSearch.candidates;
  const gazetteer = (listed?.some(({ kind }) => kind === 'gazetteer') ? requireGazetteer : currentGazetteer)(
    home,
    lang,
  );
  const candidates = listed ?? DEFAULT_CANDIDATES.filter(({ kind }) => gazetteer ?? kind !== 'gazetteer');
  const noGazetteer = `this home folder has no gazetteer for ${lang}, so none is a candidate: "wikigain build --until gazetteer" makes one`;
  const training = gazetteer ? request : { ...request, strategy: 'baseline' as const };
  const search = searchConfigFor(home, settings, training, candidates, (gazetteer ?? listed) ? [] : [noGazetteer]);
  return { lang, ...corpora, search, gazetteer, out };
}
