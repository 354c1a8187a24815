import {
  type BuildPlan,
  type BuildRequest,
  buildRequestSchema,
  type GazetteerPlan,
} from '../../../activities/contracts/build.js';
import { mixShareOf } from '../../augment/settings.js';
import { InputError } from '../../platform/errors.js';
import { settingsFile } from '../../platform/home.js';
import { checkLanguageOrTrack, isTrack } from '../../text/languages.js';
import { describeIndex } from '../../wikidata/entity-index.js';
import { type LiveSettings, liveSettingsOf } from '../../wikidata/settings.js';
import { findDump, resolveDump } from '../home-files.js';
import { readSettings, type Settings } from '../settings.js';
import { augmentSettingsFor, otherLanguages } from './augment.js';
import { corpusPlan, gazetteerSources, membersOf, partsOf } from './corpus.js';
import { parseRequest } from './request.js';
import { searchInBuild } from './search.js';
import { modelsFor } from './training.js';

/** Undefined if a dump has filled the index with this language, and so Wikidata need not be asked. */
function liveSettingsFor(
  home: string,
  lang: string,
  { wikidata }: Settings,
  minutes: number,
): LiveSettings | undefined {
  const indexed = describeIndex(home)?.languages;
  if (indexed?.includes(lang)) return undefined;
  const live = liveSettingsOf(wikidata, minutes);
  if (live) return live;
  const missing = indexed ? `the entity index has no names in ${lang}` : 'no entity index yet';
  throw new InputError({
    file: settingsFile(home),
    cause: `there is no dump and ${missing}, and live Wikidata must be told how to reach you`,
    fix: 'add "wikidata: {contact: YOUR EMAIL ADDRESS}" to this file, or give a Wikidata JSON dump with --dump',
  });
}

/** `dump` replaces the request's. */
export function planWithDump(
  home: string,
  settings: Settings,
  request: BuildRequest,
  dump: string | undefined,
): BuildPlan {
  const { lang, indexLanguages = [] } = request;
  const members = membersOf(lang, settings);
  const corpora = corpusPlan(home, settings, request);
  const parts = partsOf(home, members);
  const sources = gazetteerSources(home, request);
  // A track's languages share its time.
  const minutes = (request.fetchMinutes ?? settings.wikidata.fetchMinutes) / (isTrack(lang) ? members.length : 1);
  const gazetteerIn = (member: string): GazetteerPlan => ({
    lang: member,
    train: parts.find((part) => part.lang === member)?.train,
    ...sources,
    live: dump ? undefined : liveSettingsFor(home, member, settings, minutes),
    // A union matches by letters alone.
    settings: member === lang ? settings.gazetteer : { ...settings.gazetteer, matchBySound: false },
    isMember: member !== lang,
  });
  const hasCorpus = (corpora.train ?? corpora.parts) !== undefined;
  const until = hasCorpus || sources.text ? request.until : 'gazetteer';
  const models = modelsFor(home, settings, request, hasCorpus);
  const search = searchInBuild(home, settings, request);
  if (!hasCorpus && !until && (search || (models.ensemble?.folds ?? 1) > 1))
    throw new InputError({
      cause: `${search ? 'the embedding search needs' : 'folds need'} labelled sentences, and there is only unlabelled text`,
      fix: `give a corpus with --train, or ${search ? 'remove embeddingSearch.inBuild' : 'give --folds 1'}`,
    });
  const isMixed = mixShareOf(lang, settings.augment) > 0 && request.until !== 'gazetteer';
  return {
    lang,
    ...corpora,
    dump: dump && resolveDump(home, dump),
    languages: [...(isTrack(lang) ? members : [...settings.wikidata.languages, lang]), ...indexLanguages],
    gazetteers: (isTrack(lang) ? members : [lang]).map(gazetteerIn),
    augment: augmentSettingsFor(home, settings.augment),
    mixedLanguages: !isMixed ? [] : isTrack(lang) ? members : otherLanguages(home, lang, settings, dump),
    text: sources.text,
    ...models,
    search,
    until,
  };
}

/** Fills in a request's defaults from the home folder, and makes every check that is quick. */
export function planBuild(home: string, input: unknown): BuildPlan {
  const request = parseRequest(buildRequestSchema, input);
  checkLanguageOrTrack(request.lang);
  const settings = readSettings(home);
  return planWithDump(home, settings, request, request.dump ?? settings.wikidata.dump ?? findDump(home));
}
