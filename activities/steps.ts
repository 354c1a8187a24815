import { mineTemplates } from '../src/augment/mine/mine.js';
import { sampleLog } from '../src/augment/mine/sample.js';
import { translateSets } from '../src/augment/template-sets.js';
import { buildTrainingSet, trainingSetFile } from '../src/augment/training-set.js';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { joinCorpora, prepareSplits } from '../src/corpus/splits.js';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { buildCoverage } from '../src/gazetteer/coverage.js';
import type { GazetteerSummary } from '../src/gazetteer/store.js';
import { uniteGazetteers } from '../src/gazetteer/union.js';
import { buildModel, type ModelRequest, type ModelSummary } from '../src/model/build.js';
import { buildEnsemble } from '../src/model/ensemble.js';
import { scoreModel } from '../src/model/scoring.js';
import type { Artifact, StepContext } from '../src/platform/artifacts.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import type { BuildPlan } from '../workflows/contract.js';
import { crawlWikidata } from './crawl.js';
import { publishResult } from './result.js';

type Gazetteer = Artifact<GazetteerSummary>;

interface Corpus {
  train?: string;
  dev?: string;
  labels: string[];
  warnings: string[];
}

/** The work behind each activity. Each takes references and returns one. */
export const steps = {
  async prepareCorpus(context: StepContext, { train, dev, parts, test, seed }: BuildPlan): Promise<Corpus> {
    context.onProgress({ task: 'checking the corpus' });
    for (const file of test) await readTaggedCorpus(file);
    const joined = parts && (await joinCorpora(context, parts));
    if (joined) return prepareSplits(context, joined.train, dev ?? joined.dev, seed);
    if (train !== undefined) return prepareSplits(context, train, dev, seed);
    if (dev !== undefined) await readTaggedCorpus(dev);
    return {
      dev,
      labels: [],
      warnings: ['there is no training corpus, so the labels and their classes are the priors alone'],
    };
  },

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
    { model, train, files }: { model: Artifact<ModelSummary>; train: string; files: string[] },
  ) => scoreModel(context, model, train, files),

  publishResult,
};

export type Steps = typeof steps;
