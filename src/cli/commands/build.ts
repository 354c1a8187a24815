import type { Command } from 'commander';
import type { BuildPlan, BuildRequest, BuildResult } from '../../../activities/contracts/build.js';
import type { Planners } from '../../../activities/index.js';
import { BUILD_LANG } from '../../../workflows/names.js';
import { sum } from '../../platform/collections.js';
import { InputError, messageOf } from '../../platform/errors.js';
import { describeFetch } from '../../report/live-section.js';
import { planBuild } from '../../service/plans/build.js';
import { count, duration, percent } from '../../text/figures.js';
import { isTrack } from '../../text/languages.js';
import { buildRequestOf, withBuildOptions } from '../build-options.js';
import { checkCorpora } from '../corpus-options.js';
import { invocationOf, languagesOption } from '../invocation.js';
import { exitCodeOf } from '../program.js';
import { formatMeanings } from '../tables.js';
import { formatTable, log, warn } from '../terminal.js';
import { runAll, runOne, useWorkflowDevice, withRunOptions } from '../workflow-run.js';

function formatResult(result: BuildResult): string {
  const { gazetteer, live, coverage, data, text, model, scores, lookUp, tests, report, steps } = result;
  const corpora = [...(coverage ? [{ file: 'dev', coverage, scores, lookUp }] : []), ...tests].map((corpus) => [
    corpus.file,
    percent(corpus.coverage.coverage),
    percent(corpus.coverage.precision),
    ...(corpus.scores && corpus.lookUp ? [corpus.scores.macro.f1.toFixed(4), corpus.lookUp.macro.f1.toFixed(4)] : []),
  ]);
  const learned = text?.rounds.flatMap(({ sentences, isKept }) => (isKept ? sentences : [])) ?? [];
  const outputs = [
    ...(live ? [['Wikidata', describeFetch(live)]] : []),
    ['gazetteer', `${count(gazetteer.entries)} entries, version ${gazetteer.version}`],
    ...(data
      ? [['data', `${count(data.sentences)} sentences, ${count(data.generated)} of them generated: ${data.path}`]]
      : []),
    ...(text
      ? [
          [
            'text',
            `${count(sum(learned))} of its ${count(text.sample.kept)} usable sentences were labelled for training`,
          ],
        ]
      : []),
    ...(model ? [['model', model]] : []),
    ...(model && !scores ? [['score', 'none, as there is no dev set']] : []),
    ['report', report],
  ];
  return [
    ...(data ? [] : [formatMeanings(gazetteer)]),
    formatTable(steps.map(({ name, seconds, reused }) => [name, reused ? 'reused' : duration(seconds)])),
    ...(coverage
      ? [formatTable([['', 'coverage', 'precision', ...(scores ? ['macro-F1', 'by look-up'] : [])], ...corpora])]
      : []),
    formatTable(outputs, 2),
  ].join('\n\n');
}

function requestsOf(command: Command): BuildRequest[] {
  const request = buildRequestOf(command);
  const { lang: languages } = command.opts<{ lang: string[] }>();
  if (languages.length === 1) return [{ ...request, lang: languages[0]! }];
  if (request.train ?? request.dev ?? request.test ?? request.text)
    throw new InputError({
      cause: '--train, --dev, --test and --text are for one language, and several are named',
      fix: "put each one's <lang>_train.conll and <lang>_dev.conll in the home folder's corpora/",
    });
  return languages.map((lang) => ({
    ...request,
    lang,
    indexLanguages: languages.filter((language) => !isTrack(language)),
  }));
}

/** One language's failure stops no other. */
async function buildSeveral(command: Command, requests: BuildRequest[], planOf: Planners['planBuild']): Promise<void> {
  const outcomes = await runAll<BuildResult>(command, BUILD_LANG, requests, planOf);
  if (!outcomes) return;
  const languages: Record<string, BuildResult> = {};
  const failures: Record<string, string> = {};
  outcomes.forEach((outcome, index) => {
    const { lang } = requests[index]!;
    if (outcome.status === 'fulfilled') {
      languages[lang] = outcome.value;
      if (outcome.value.live) log(`${lang}: ${describeFetch(outcome.value.live)}`);
      return warn(outcome.value.warnings.map((text) => `${lang}: ${text}`));
    }
    log(`${lang} failed:`);
    failures[lang] = messageOf(outcome.reason);
    process.exitCode = exitCodeOf(outcome.reason);
  });
  const rows = Object.entries(languages).map(([lang, { gazetteer, coverage, scores }]) => [
    lang,
    gazetteer.version,
    count(gazetteer.entries),
    ...(coverage ? [percent(coverage.coverage), percent(coverage.precision)] : ['', '']),
    scores?.macro.f1.toFixed(4) ?? '',
  ]);
  const head = ['', 'version', 'entries', 'coverage', 'precision', requests[0]!.until ? '' : 'macro-F1'];
  await invocationOf(command).print({ languages, failures }, formatTable([head, ...rows], 2));
}

async function build(command: Command): Promise<void> {
  const requests = requestsOf(command);
  // Planning here refuses most bad input before a server is started.
  const plans = requests.map((request) => planBuild(invocationOf(command).home, request));
  for (const plan of plans) {
    if (plans.length === 1) await checkCorpora(command, plan);
    // A language's own workflow reports its bad corpus, and the other languages go on.
    else await checkCorpora(command, plan, `${plan.lang}: `).catch(() => undefined);
  }
  const { until, augment } = plans.find((plan) => !plan.until) ?? plans[0]!;
  // Before training, only the taggers of a query log use TensorFlow.
  if (!until || (until === 'augment' && augment.logs.length > 0)) useWorkflowDevice(command);
  const planOf = (request: unknown): BuildPlan => plans.find(({ lang }) => lang === (request as BuildRequest).lang)!;
  if (requests.length === 1) await runOne(command, BUILD_LANG, requests[0]!, formatResult, planOf);
  else await buildSeveral(command, requests, planOf);
}

export function addBuildCommand(program: Command): void {
  withRunOptions(withBuildOptions(program.command('build'), languagesOption().makeOptionMandatory()))
    .description('run the build-lang workflow: gazetteer, more data, a trained model and a report')
    .action((_, command: Command) => build(command));
}
