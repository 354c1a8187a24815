import type { StepContext } from '../src/platform/artifacts.js';
import type { ReportRequest } from '../src/report/coverage/report.js';
import { studyCoverage } from '../src/report/coverage/study.js';
import type { StudyPlan } from './contracts/report.js';
import { prepareCorpus } from './corpus.js';

export async function studyLanguage(context: StepContext, study: StudyPlan): Promise<ReportRequest['studies'][number]> {
  const built = study.plan && (await prepareCorpus(context, study.plan));
  const named = 'corpus' in study ? study : undefined;
  const dev = (
    named ? await prepareCorpus(context, { dev: named.corpus, layout: named.layout, test: [], seed: 0 }) : built!
  ).dev!;
  const { path } = await studyCoverage(context, study.lang, dev, named?.train ?? built?.train);
  return { lang: study.lang, corpus: named?.corpus ?? dev, path };
}
