import { executeChild } from '@temporalio/workflow';
import type { BuildState } from '../activities/contracts/build.js';
import type { Corpus } from '../activities/contracts/corpus.js';
import type { RefreshPlan, RefreshRequest, RefreshResult } from '../activities/contracts/refresh.js';
import type { Followed } from '../src/wikidata/live/changes/follow-index.js';
import { childId } from './children.js';
import { makeReport } from './coverage-report.js';
import type { followChanges } from './follow-changes.js';
import { publishOrHold } from './guard.js';
import { FOLLOW_CHANGES } from './names.js';
import { cpu } from './queues.js';
import { fillIndex, makeGazetteer, makeModel } from './stages.js';

async function follow({ follow: live }: RefreshPlan): Promise<Followed | undefined> {
  return live && executeChild<typeof followChanges>(FOLLOW_CHANGES, { args: [live], workflowId: childId('changes') });
}

/** For an index that is older than the feed of changes. */
function fromLiveWikidata(plan: RefreshPlan): RefreshPlan {
  return { ...plan, gazetteers: plan.gazetteers.map((gazetteer) => ({ ...gazetteer, live: plan.follow })) };
}

async function retrain(plan: RefreshPlan, corpus: Corpus, state: BuildState): Promise<RefreshResult['model']> {
  const findings = await makeModel(plan, corpus, state);
  const { id, path } = findings.model!;
  const report = await cpu.reportModel({ ...state, findings });
  const candidate = { gazetteer: findings.gazetteer, model: id, report };
  const { served, warning, ...result } = await publishOrHold(plan, corpus, candidate);
  return { version: id, path, ...result };
}

export async function refreshGazetteer(request: RefreshRequest): Promise<RefreshResult> {
  const plan = await cpu.planRefresh(request);
  const corpus = await cpu.prepareCorpus(plan);
  const { lang } = plan;
  const { dev } = corpus;

  const index = await fillIndex(plan);
  const followed = await follow(plan);
  const state = await makeGazetteer(followed && 'tooOld' in followed ? fromLiveWikidata(plan) : plan, corpus);
  const { gazetteer } = state.findings;

  const { served, ...ruling } = await publishOrHold(plan, corpus, { gazetteer });
  const diff = await cpu.diffGazetteers({ from: served?.gazetteer, to: gazetteer });
  const isHeld = ruling.status === 'held';
  const model = plan.refresh.retrain && !isHeld ? await retrain(plan, corpus, state) : null;
  const hasReport = dev !== undefined && (served || !isHeld);
  const studies = hasReport ? [{ lang, corpus: dev, train: corpus.train }] : undefined;
  const report = studies && (await makeReport({ name: lang, studies, warnings: [] })).report;

  const result = await cpu.finishRefresh({ plan, index, followed, ...state, ruling, diff, model, report });
  await cpu.endRun();
  return result;
}
