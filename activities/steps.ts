import { mineTemplates } from '../src/augment/mine/mine.js';
import { sampleLog } from '../src/augment/mine/sample.js';
import { translateSets } from '../src/augment/template-sets.js';
import { buildTrainingSet, trainingSetFile } from '../src/augment/training-set.js';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { buildCoverage } from '../src/gazetteer/coverage.js';
import { diffGazetteers } from '../src/gazetteer/diff.js';
import type { GazetteerSummary } from '../src/gazetteer/store.js';
import { uniteGazetteers } from '../src/gazetteer/union.js';
import { buildModel, type ModelRequest } from '../src/model/build.js';
import { buildEnsemble } from '../src/model/ensemble.js';
import { scoreModel, scorePair } from '../src/model/scoring.js';
import { checkCandidates } from '../src/model/search/checks.js';
import { runEpisode } from '../src/model/search/episode.js';
import { enterCandidate } from '../src/model/search/feature-cache.js';
import { findWinners, joinWinners } from '../src/model/search/winners.js';
import type { Artifact, StepContext } from '../src/platform/artifacts.js';
import { readServed, rule } from '../src/refresh/ruling.js';
import { writeCoverageReport } from '../src/report/coverage/report.js';
import { studyNamesakes } from '../src/report/coverage/study.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { followIndex } from '../src/wikidata/live/follow-index.js';
import { prepareCorpus } from './corpus.js';
import { crawlWikidata } from './crawl.js';
import { finishRefresh, reportModel } from './refresh.js';
import { publishResult } from './result.js';
import { finishSearch } from './search.js';
import { studyLanguage } from './study.js';

type Gazetteer = Artifact<GazetteerSummary>;

/** The work behind each activity. Each takes references and returns one. */
export const steps = {
  prepareCorpus,

  importDump: (context: StepContext, { dump, languages }: { dump: string; languages: string[] }) =>
    importDump(context, dump, languages),

  crawlWikidata,

  extractLanguage,

  buildGazetteer,

  uniteGazetteers,

  measureCoverage: (context: StepContext, { gazetteer, files }: { gazetteer: Gazetteer; files: string[] }) =>
    buildCoverage(context, gazetteer, files),

  sampleLog,

  mineTemplates,

  translateSets,

  augment: buildTrainingSet,

  trainModel: (
    context: StepContext,
    order: Omit<ModelRequest, 'train'> & ({ train: string } | { data: { path: string } }),
  ) => buildModel(context, 'train' in order ? order : { ...order, train: trainingSetFile(order.data) }),

  buildEnsemble,

  scoreModel: (
    context: StepContext,
    { model, train, files }: { model: { id: string }; train: string; files: string[] },
  ) => scoreModel(context, model, train, files),

  checkCandidates,

  findWinners,

  enterCandidate,

  runEpisode,

  joinWinners,

  finishSearch,

  publishResult,

  followIndex,

  readServed,

  scorePair,

  diffGazetteers: (context: StepContext, { from, to }: { from: Gazetteer | undefined; to: Gazetteer }) =>
    diffGazetteers(context, from, to),

  rule,

  reportModel,

  finishRefresh,

  studyLanguage,

  studyNamesakes,

  writeCoverageReport,
};

export type Steps = typeof steps;
