import { join } from 'node:path';
import { trainingSetFile } from '../src/augment/training-set.js';
import type { Artifact, StepContext } from '../src/platform/artifacts.js';
import { makeCurrent } from '../src/platform/home.js';
import type { Findings } from '../src/report/findings.js';
import { liveWarnings } from '../src/report/live-section.js';
import { buildReport } from '../src/report/report.js';
import type { Import } from '../src/wikidata/import.js';
import type { BuildResult } from '../workflows/contract.js';

interface Made {
  index: Import | undefined;
  extract: Artifact<unknown>;
  findings: Findings;
}

/** Writes the report, makes the model the language's current one, and gathers what the build returns. */
export async function publishResult(context: StepContext, { index, extract, findings }: Made): Promise<BuildResult> {
  const { files, live, gazetteer, coverage, data, model, scores } = findings;
  const warnings = [...findings.warnings, ...(live ? liveWarnings(live) : []), ...(data?.summary.warnings ?? [])];
  const report = await buildReport(context, { ...findings, warnings });
  await makeCurrent(context.home, gazetteer.summary.lang, { report: report.id, ...(model && { model: model.id }) });

  const made = Object.entries({ index, extract, gazetteer, coverage, data, model, scores, report });
  return {
    gazetteer: { version: gazetteer.id, path: gazetteer.path, ...gazetteer.summary },
    live: live ?? null,
    coverage: coverage.summary[0] ?? null,
    data: data
      ? { path: trainingSetFile(data), sentences: data.summary.sentences, generated: data.summary.generated }
      : null,
    model: model?.path ?? null,
    training: model?.summary.training ?? null,
    scores: scores?.summary[0]!.scores ?? null,
    lookUp: scores?.summary[0]!.lookUp ?? null,
    tests: files
      .map((file, place) => ({ file, coverage: coverage.summary[place]!, ...scores?.summary[place] }))
      .slice(1),
    report: join(report.path, report.summary.file),
    steps: made.flatMap(([name, step]) => (step ? [{ name, seconds: step.seconds, reused: step.reused }] : [])),
    warnings,
  };
}
