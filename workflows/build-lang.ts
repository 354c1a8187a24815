import { deprecatePatch, patched, upsertMemo } from '@temporalio/workflow';
import type { BuildRequest, BuildResult, LabelsMemo } from '../activities/contracts/build.js';
import { LABELS_MEMO } from './names.js';
import { cpu } from './queues.js';
import { fillIndex, makeGazetteer, makeModel } from './stages.js';

/** Each step returns at once if its artifact exists, so a second run reuses it and an interrupted run resumes. */
export async function buildLang(request: BuildRequest): Promise<BuildResult> {
  const plan = await cpu.planBuild(request);
  const corpus = await cpu.prepareCorpus(plan);
  const index = await fillIndex(plan);
  const state = await makeGazetteer(plan, corpus);
  const { labels, meanings, warnings } = state.findings.gazetteer.summary;
  if ((corpus.train ?? plan.text) && plan.until !== 'gazetteer' && patched('labels-memo'))
    upsertMemo({ [LABELS_MEMO]: { labels, meanings, warnings } satisfies LabelsMemo });
  const findings = await makeModel(plan, corpus, state);
  const result = await cpu.publishResult({ index, built: state.built, findings, request });
  // The histories of release 46d7931 carry this marker.
  deprecatePatch('end-run');
  await cpu.endRun();
  return result;
}
