import type { BuildPlan } from '../workflows/contract.js';
import { toTemporal } from './failures.js';
import { runStep } from './run-step.js';
import type { Steps } from './steps.js';

type StepActivities = { [Name in keyof Steps]: (input: Parameters<Steps[Name]>[1]) => ReturnType<Steps[Name]> };

export interface Activities extends StepActivities {
  planBuild(request: unknown): Promise<BuildPlan>;
}

export function createActivities(home: string, planBuild: (request: unknown) => BuildPlan): Activities {
  const activity = <Name extends keyof Steps>(step: Name): StepActivities[Name] =>
    ((input: unknown) => runStep({ step, home, input })) as StepActivities[Name];
  return {
    planBuild: (request) =>
      Promise.resolve(request)
        .then(planBuild)
        .catch((error: unknown) => Promise.reject(toTemporal(error))),
    prepareCorpus: activity('prepareCorpus'),
    importDump: activity('importDump'),
    crawlWikidata: activity('crawlWikidata'),
    extractLanguage: activity('extractLanguage'),
    buildGazetteer: activity('buildGazetteer'),
    uniteGazetteers: activity('uniteGazetteers'),
    measureCoverage: activity('measureCoverage'),
    sampleLog: activity('sampleLog'),
    mineTemplates: activity('mineTemplates'),
    translateSets: activity('translateSets'),
    augment: activity('augment'),
    trainModel: activity('trainModel'),
    buildEnsemble: activity('buildEnsemble'),
    scoreModel: activity('scoreModel'),
    publishResult: activity('publishResult'),
  };
}
