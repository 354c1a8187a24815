import type { Findings } from '../src/report/findings.js';
import type { BuildRequest, BuildResult } from './contract.js';
import { crawlLive, type Handover } from './live.js';
import { cpu, gpu, wikidata } from './queues.js';

/** Each step returns at once if its artifact exists, which is how a second run reuses, and a broken one resumes. */
export async function buildLang(request: BuildRequest, handover?: Handover): Promise<BuildResult> {
  const plan = handover?.plan ?? (await cpu.planBuild(request));
  const { train, dev, warnings } = await cpu.prepareCorpus(plan);
  const files = dev === undefined ? [] : [dev, ...plan.test];

  const index =
    plan.dump === undefined ? undefined : await wikidata.importDump({ dump: plan.dump, languages: plan.languages });
  const crawled = plan.live && (await crawlLive(request, plan, { live: plan.live, train, isContinued: !!handover }));
  const extract = crawled?.extract ?? (await wikidata.extractLanguage(plan.lang));
  const gazetteer = await cpu.buildGazetteer({ lang: plan.lang, train, extract, settings: plan.gazetteer });
  const coverage = await cpu.measureCoverage({ gazetteer, files });
  const findings: Findings = { files, warnings, live: crawled?.summary, gazetteer, coverage };

  if (train && plan.until !== 'gazetteer') findings.data = await cpu.augment({ train, gazetteer, seed: plan.seed });
  if (train && findings.data && plan.until !== 'augment') {
    findings.model = await gpu.trainModel({ data: findings.data, gazetteer, settings: plan.training, seed: plan.seed });
    findings.scores = await gpu.scoreModel({ model: findings.model, train, files });
  }
  return cpu.publishResult({ index, extract, findings });
}
