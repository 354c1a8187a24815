import type { DataSummary } from '../src/augment/summary.js';
import type { TemplateSet } from '../src/augment/template-sets.js';
import type { DataRequest } from '../src/augment/generation.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { BuildPlan } from './contract.js';
import { cpu, gpu, wikidata } from './queues.js';

export interface DataPlan extends Pick<DataRequest, 'reserved' | 'gazetteer' | 'extracts'> {
  plan: BuildPlan;
  train: string;
  labels: string[];
}

/** A log with no taggers of its own is tagged by a first model, which has seen no queries. */
async function trainTagger(request: DataRequest & { train: string }, { training, seed }: BuildPlan): Promise<string> {
  const data = await cpu.augment({ ...request, settings: { ...request.settings, querySentences: 0 } });
  return (await gpu.trainModel({ data, gazetteer: request.gazetteer, settings: training, seed })).path;
}

/** The GAIN paper's section 4: the corpus with data-wiki, data-query and code-mixed sentences. */
export async function buildData({ plan, labels, extracts, ...given }: DataPlan): Promise<Artifact<DataSummary>> {
  const { augment: settings, seed } = plan;
  for (const lang of plan.mixedLanguages) extracts[lang] ??= await wikidata.extractLanguage(lang);
  const request = { ...given, extracts, templates: [], settings, seed };
  const targets = plan.gazetteers.map(({ lang }) => lang);

  const mined: TemplateSet[] = [];
  for (const { taggers, ...log } of settings.logs) {
    const queries = await cpu.sampleLog({ ...log, targets, settings, seed });
    const ownModel = !taggers && targets.includes(queries.summary.lang) ? await trainTagger(request, plan) : undefined;
    mined.push(await gpu.mineTemplates({ queries, taggers, ownModel, labels }));
  }
  const translated = await cpu.translateSets({ sets: mined, targets, settings });
  return cpu.augment({ ...request, templates: [...mined, ...translated] });
}
