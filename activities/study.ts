import type { StepContext } from '../src/platform/artifacts.js';
import type { ReportOrder } from '../src/report/coverage/report.js';
import { studyCoverage } from '../src/report/coverage/study.js';
import type { StudyPlan } from '../workflows/upkeep-contract.js';
import { prepareCorpus } from './corpus.js';

export async function studyLanguage(context: StepContext, study: StudyPlan): Promise<ReportOrder['studies'][number]> {
  const corpus = 'corpus' in study ? study.corpus : (await prepareCorpus(context, study.plan)).dev!;
  return { lang: study.lang, corpus, path: (await studyCoverage(context, study.lang, corpus)).path };
}
