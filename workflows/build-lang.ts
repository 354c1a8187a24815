import { executeChild } from '@temporalio/workflow';
import type { Findings } from '../src/report/findings.js';
import type { buildData } from './build-data.js';
import type { buildGazetteer } from './build-gazetteer.js';
import { childId } from './children.js';
import { BUILD_DATA, BUILD_GAZETTEER, type BuildRequest, type BuildResult } from './contract.js';
import { cpu, gpu, wikidata } from './queues.js';
import { trainEnsemble } from './train-ensemble.js';

/** Each step returns at once if its artifact exists, which is how a second run reuses, and a broken one resumes. */
export async function buildLang(request: BuildRequest): Promise<BuildResult> {
  const plan = await cpu.planBuild(request);
  const { train, dev, labels, warnings } = await cpu.prepareCorpus(plan);
  const files = dev === undefined ? [] : [dev, ...plan.test];

  const index =
    plan.dump === undefined ? undefined : await wikidata.importDump({ dump: plan.dump, languages: plan.languages });
  const built = await Promise.all(
    plan.gazetteers.map((own) =>
      executeChild<typeof buildGazetteer>(BUILD_GAZETTEER, {
        args: [{ ...own, train: own.train ?? train }],
        workflowId: childId(own.lang),
      }),
    ),
  );
  const members = built.map((own) => own.gazetteer);
  const gazetteer = plan.gazetteers[0]!.isMember
    ? await cpu.uniteGazetteers({ lang: plan.lang, train, members })
    : members[0]!;
  const coverage = await cpu.measureCoverage({ gazetteer, files });
  const findings: Findings = { files, warnings, gazetteer, coverage };

  if (train && plan.until !== 'gazetteer') {
    const extracts = Object.fromEntries(built.map(({ extract }, place) => [plan.gazetteers[place]!.lang, extract]));
    const args = { plan, train, labels, reserved: files, gazetteer, extracts };
    findings.data = await executeChild<typeof buildData>(BUILD_DATA, { args: [args], workflowId: childId('data') });
  }
  if (train && findings.data && plan.until !== 'augment') {
    const order = { data: { path: findings.data.path }, gazetteer, seed: plan.seed };
    findings.model = await (plan.ensemble
      ? trainEnsemble(plan.ensemble, order)
      : gpu.trainModel({ ...order, settings: plan.training }));
    findings.scores = await gpu.scoreModel({ model: findings.model, train, files });
  }
  return cpu.publishResult({ index, built, findings });
}
