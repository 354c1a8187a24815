import type { BuildPlan } from '../activities/contracts/build.js';
import type { DataRequest } from '../src/augment/generation.js';
import type { DataSummary } from '../src/augment/summary.js';
import type { Artifact } from '../src/platform/artifacts.js';
import { cpu, gpu, wikidata } from './queues.js';
import { gatherTemplates } from './templates.js';

export interface DataPlan extends Pick<DataRequest, 'train' | 'style' | 'reserved' | 'gazetteer' | 'extracts'> {
  plan: BuildPlan;
  labels: string[];
}

/** A log with no taggers of its own is tagged by a first model, which has seen no queries. */
async function trainTagger(request: DataRequest, { training, seed }: BuildPlan): Promise<string> {
  const data = await cpu.augment({ ...request, settings: { ...request.settings, querySentences: 0 } });
  return (await gpu.trainModel({ data, gazetteer: request.gazetteer, settings: training, seed })).path;
}

/** The GAIN paper's section 4: the corpus with data-wiki, data-query and code-mixed sentences. */
export async function buildData({ plan, labels, extracts, ...given }: DataPlan): Promise<Artifact<DataSummary>> {
  const { augment: settings, seed } = plan;
  for (const lang of plan.mixedLanguages) extracts[lang] ??= await wikidata.extractLanguage(lang);
  const request = { ...given, extracts, templates: [], settings, seed };
  const targets = plan.gazetteers.map(({ lang }) => lang);
  const defaultTagger = (lang: string): Promise<string> | undefined =>
    targets.includes(lang) && given.train ? trainTagger(request, plan) : undefined;
  const templates = await gatherTemplates({ cpu, gpu }, { targets, labels, settings, seed, defaultTagger });
  return cpu.augment({ ...request, templates });
}
