import { join } from 'node:path';
import type { DataSummary } from '../src/augment/summary.js';
import { trainingSetFile } from '../src/augment/training-set.js';
import { publish } from '../src/gazetteer/edits/apply-edits.js';
import { type Artifact, requireIntact, type StepContext } from '../src/platform/artifacts.js';
import { changePointer, recoveryWarnings } from '../src/platform/current.js';
import { rememberRequest } from '../src/refresh/remembered.js';
import type { Findings } from '../src/report/findings.js';
import { liveWarnings } from '../src/report/live-section.js';
import { buildReport } from '../src/report/report.js';
import type { Import } from '../src/wikidata/import.js';
import type { BuildRequest, BuildResult, BuildState, BuiltGazetteer } from './contracts/build.js';
import { searchOutcome } from './search.js';

export interface FinishedBuild extends BuildState {
  index: Import | undefined;
  request: BuildRequest;
}

/** The steps of a track's members are named after their languages. */
function gazetteerSteps(built: readonly BuiltGazetteer[], isTrack: boolean): (readonly [string, Artifact<unknown>])[] {
  if (!isTrack) return [['extract', built[0]!.extract]];
  return built.flatMap(({ extract, gazetteer }) => [
    [`extract ${gazetteer.summary.lang}`, extract] as const,
    [`gazetteer ${gazetteer.summary.lang}`, gazetteer] as const,
  ]);
}

/** Adds all the build's warnings to its findings, and the summaries of its live fetches by language. */
export function withWarnings(
  findings: Findings,
  built: readonly BuiltGazetteer[],
): Required<Pick<Findings, 'live'>> & Findings {
  const isTrack = findings.gazetteer.summary.members !== undefined;
  const live = Object.fromEntries(
    built.flatMap(({ gazetteer, live: summary }) => (summary ? [[gazetteer.summary.lang, summary]] : [])),
  );
  const empty = built.flatMap(({ gazetteer: { summary } }) => (summary.entries === 0 ? summary.lang : []));
  const warnings = [
    ...findings.warnings,
    ...(findings.gazetteer.summary.warnings ?? []),
    ...(empty.length > 0 ? [`Wikidata gave no names in ${empty.join(', ')} that fit the corpus`] : []),
    ...Object.entries(live).flatMap(([lang, liveSummary]) =>
      liveWarnings(liveSummary).map((text) => (isTrack ? `${lang}: ${text}` : text)),
    ),
    ...(findings.data?.summary.warnings ?? []),
  ];
  return { ...findings, live, warnings };
}

function dataResult(data: Artifact<DataSummary>): BuildResult['data'] {
  const { sentences, generated, kinds, steps } = data.summary;
  return { path: trainingSetFile(data), sentences, generated, kinds, steps };
}

/** Writes the report, publishes the gazetteer and the model as one version, and gathers what the build returns. */
export async function publishResult(
  context: StepContext,
  { index, built, findings, request }: FinishedBuild,
): Promise<BuildResult> {
  const complete = withWarnings(findings, built);
  const { files, gazetteer, coverage, data, text, model, search, scores, live, warnings } = complete;
  const isTrack = gazetteer.summary.members !== undefined;
  const report = await buildReport(context, complete);
  // A run that was resumed has the results of its earlier steps from Temporal, however old they are.
  for (const artifact of [gazetteer, model]) if (artifact) requireIntact(artifact.path);
  const recovery = recoveryWarnings(context.home, gazetteer.summary.lang);
  const published = await changePointer(context.home, gazetteer.summary.lang, (pointer) => {
    rememberRequest(pointer, request);
    return publish(context, pointer, { gazetteer, model: model?.id, report: report.id, by: 'build' });
  });

  const ensemble = model?.summary.ensemble;
  const steps = [
    ['index', index] as const,
    ...gazetteerSteps(built, isTrack),
    ...Object.entries({ gazetteer, coverage, data, model, scores, report }),
  ];
  return {
    gazetteer: { version: published.id, path: published.path, ...published.summary },
    live: live[gazetteer.summary.lang] ?? null,
    coverage: coverage.summary[0] ?? null,
    data: data ? dataResult(data) : null,
    text: text ? { sample: text.sample, rounds: text.rounds } : null,
    model: model?.path ?? null,
    training: model?.summary.training ?? null,
    ensemble: ensemble ? { methods: ensemble.methods, fittedOn: ensemble.fittedOn } : null,
    search: search ? searchOutcome(search) : null,
    sources: model?.summary.sources ?? null,
    scores: scores?.summary[0]!.scores ?? null,
    lookUp: scores?.summary[0]!.lookUp ?? null,
    withoutGazetteer: scores?.summary[0]!.withoutGazetteer ?? null,
    tests: files
      .map((file, position) => ({
        file: complete.tests?.[position - 1] ?? file,
        coverage: coverage.summary[position]!,
        ...scores?.summary[position],
      }))
      .slice(1),
    report: join(report.path, report.summary.file),
    steps: steps.flatMap(([name, step]) => (step ? [{ name, seconds: step.seconds, reused: step.reused }] : [])),
    warnings: [...warnings, ...recovery],
  };
}
