import type { GazetteerSummary } from '../src/gazetteer/store/gazetteer.js';
import type { ModelRequest } from '../src/model/build.js';
import type { Artifact, StepContext } from '../src/platform/artifacts.js';

type Gazetteer = Artifact<GazetteerSummary>;

type Step = (context: StepContext, input: never) => unknown;

/** Each step has a process of its own. Loading every step's code would take longer than most steps do. */
function lazy<Name extends string, Module extends Record<Name, Step>>(
  load: () => Promise<Module>,
  name: Name,
): (...args: Parameters<Module[Name]>) => Promise<Awaited<ReturnType<Module[Name]>>> {
  return async (...args) => (await (await load())[name](args[0], args[1])) as never;
}

/** The work behind each activity, by activity type. Each takes references to artifacts and returns one. */
export const steps = {
  // Gazetteers
  prepareCorpus: lazy(() => import('./corpus.js'), 'prepareCorpus'),
  importDump: async (context: StepContext, { dump, languages }: { dump: string; languages: string[] }) =>
    (await import('../src/wikidata/import.js')).importDump(context, dump, languages),
  crawlWikidata: lazy(() => import('./crawl.js'), 'crawlWikidata'),
  extractLanguage: lazy(() => import('../src/wikidata/extract.js'), 'extractLanguage'),
  buildGazetteer: lazy(() => import('../src/gazetteer/build.js'), 'buildGazetteer'),
  uniteGazetteers: lazy(() => import('../src/gazetteer/union.js'), 'uniteGazetteers'),
  measureCoverage: async (context: StepContext, { gazetteer, files }: { gazetteer: Gazetteer; files: string[] }) =>
    (await import('../src/gazetteer/coverage.js')).buildCoverage(context, gazetteer, files),

  // Training data
  sampleLog: lazy(() => import('../src/augment/mine/sample.js'), 'sampleLog'),
  mineTemplates: lazy(() => import('../src/augment/mine/mine.js'), 'mineTemplates'),
  translateSets: lazy(() => import('../src/augment/template-sets.js'), 'translateSets'),
  augment: lazy(() => import('../src/augment/training-set.js'), 'buildTrainingSet'),
  sampleText: lazy(() => import('../src/augment/unlabelled/sample.js'), 'sampleText'),
  labelPart: lazy(() => import('../src/augment/unlabelled/label-part.js'), 'labelPart'),

  // Models
  trainModel: async (
    context: StepContext,
    request: Omit<ModelRequest, 'train'> & ({ train: string } | { data: { path: string } }),
  ) => {
    const { buildModel } = await import('../src/model/build.js');
    if ('train' in request) return buildModel(context, request);
    const { trainingSetFile } = await import('../src/augment/training-set.js');
    return buildModel(context, { ...request, train: trainingSetFile(request.data) });
  },
  buildEnsemble: lazy(() => import('../src/model/ensemble.js'), 'buildEnsemble'),
  scoreModel: async (
    context: StepContext,
    { model, train, files }: { model: { id: string }; train: string | undefined; files: string[] },
  ) => (await import('../src/model/scoring.js')).scoreModel(context, model, train, files),
  publishResult: lazy(() => import('./result.js'), 'publishResult'),

  // The embedding search
  checkCandidates: lazy(() => import('../src/embedding-search/checks.js'), 'checkCandidates'),
  findWinners: lazy(() => import('../src/embedding-search/winners.js'), 'findWinners'),
  enterCandidate: lazy(() => import('../src/embedding-search/candidates/feature-cache.js'), 'enterCandidate'),
  runEpisode: lazy(() => import('../src/embedding-search/episode.js'), 'runEpisode'),
  joinWinners: lazy(() => import('../src/embedding-search/winners.js'), 'joinWinners'),
  finishSearch: lazy(() => import('./search.js'), 'finishSearch'),

  // Refreshes
  followIndex: lazy(() => import('../src/wikidata/live/changes/follow-index.js'), 'followIndex'),
  readServed: lazy(() => import('../src/refresh/guard-result.js'), 'readServed'),
  scorePair: lazy(() => import('../src/model/scoring.js'), 'scorePair'),
  diffGazetteers: async (context: StepContext, { from, to }: { from: Gazetteer | undefined; to: Gazetteer }) =>
    (await import('../src/gazetteer/diff.js')).diffGazetteers(context, from, to),
  rule: lazy(() => import('../src/refresh/guard-result.js'), 'rule'),
  reportModel: lazy(() => import('./refresh.js'), 'reportModel'),
  finishRefresh: lazy(() => import('./refresh.js'), 'finishRefresh'),

  // The coverage report
  studyLanguage: lazy(() => import('./study.js'), 'studyLanguage'),
  studyNamesakes: lazy(() => import('../src/report/coverage/study.js'), 'studyNamesakes'),
  writeCoverageReport: lazy(() => import('../src/report/coverage/report.js'), 'writeCoverageReport'),
};

type Steps = typeof steps;

export interface StepCall {
  step: keyof Steps;
  home: string;
  input: unknown;
}

export type StepActivities = { [Name in keyof Steps]: (input: Parameters<Steps[Name]>[1]) => ReturnType<Steps[Name]> };

/** Every step as a function of its input alone. `run` decides where the step runs. */
export function bindSteps(run: (step: keyof Steps, input: unknown) => Promise<unknown>): StepActivities {
  const names = Object.keys(steps) as (keyof Steps)[];
  return Object.fromEntries(names.map((step) => [step, (input: unknown) => run(step, input)])) as StepActivities;
}
