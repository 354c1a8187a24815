import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { hashValue, writeWhole } from '../platform/files.js';
import { count, percent } from '../text/figures.js';
import { dataSection } from './data-section.js';
import type { Findings } from './findings.js';
import { coverageSection, gazetteerSection } from './gazetteer-sections.js';
import { type Html, html, tile } from './html.js';
import { liveSection } from './live-section.js';
import { scoresSection } from './scores-section.js';
import { page } from './page.js';
import { leaningSection, trainingSection } from './training-section.js';

export interface ReportSummary {
  /** Within the artifact's folder. */
  file: string;
}

function headline({ gazetteer, coverage, scores }: Findings): Html {
  const [covered, scored] = [coverage.summary[0], scores?.summary[0]];
  return html`<div class="tiles">
    ${scored && [tile(scored.scores.macro.f1.toFixed(3), 'dev macro-F1'), tile(scored.lookUp.macro.f1.toFixed(3), 'by plain look-up')]}
    ${covered && [tile(percent(covered.coverage), 'dev coverage'), tile(percent(covered.precision), 'match precision')]}${tile(count(gazetteer.summary.entries), 'gazetteer entries')}
  </div>`;
}

function pageOf(findings: Findings): Html {
  const { files, warnings, live = {}, gazetteer, data, model, scores } = findings;
  return page(
    `wikigain: ${gazetteer.summary.lang}`,
    html`${headline(findings)} ${warnings.map((warning) => html`<p class="warning">${warning}</p>`)}
        ${scores && scoresSection(files, scores.summary)} ${model && scores && leaningSection(model.summary, scores.summary[0]!)}
        ${files.length > 0 && coverageSection(findings)} ${gazetteerSection(findings)}
        ${Object.entries(live).map(liveSection)} ${data && dataSection(data.summary)} ${model && trainingSection(model)}`,
  );
}

/** One HTML file that needs no other. It is named by its content, since writing it costs nothing. */
export function buildReport(context: StepContext, findings: Findings): Promise<Artifact<ReportSummary>> {
  const [file, { markup }] = ['report.html', pageOf(findings)];
  return produce(context, { kind: 'report', version: 1, inputs: hashValue(markup) }, async (folder) => {
    await writeWhole(join(folder, file), markup);
    return { file };
  });
}
