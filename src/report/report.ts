import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { hashValue, writeWhole } from '../platform/files.js';
import { count, percent } from '../text/figures.js';
import { dataSection } from './data-section.js';
import type { Findings, SearchFindings } from './findings.js';
import { coverageSection, gazetteerSection } from './gazetteer-sections.js';
import { type Html, html, tile, warningsOf } from './html.js';
import { liveSection } from './live-section.js';
import { page } from './page.js';
import { scoresSection } from './scores-section.js';
import { searchSection } from './search-section.js';
import { textSection } from './text-section.js';
import { relianceSection, trainingSection, votesTable } from './training-section.js';

export interface ReportSummary {
  /** Within the artifact's folder. */
  file: string;
}

export interface SearchReport extends Pick<Findings, 'files' | 'warnings'> {
  lang: string;
  found: SearchFindings;
}

function headline({ gazetteer, coverage, model, scores }: Findings): Html {
  const covered = coverage.summary[0];
  const scored = scores?.summary[0];
  return html`<div class="tiles">
    ${scored && [tile(scored.scores.macro.f1.toFixed(3), 'dev macro-F1'), tile(scored.lookUp.macro.f1.toFixed(3), 'by plain look-up')]}
    ${model && !scored && tile('no score', 'there is no dev set')}
    ${covered && [tile(percent(covered.coverage), 'dev coverage'), tile(percent(covered.precision), 'match precision')]}${tile(count(gazetteer.summary.entries), 'gazetteer entries')}
  </div>`;
}

export function buildReport(context: StepContext, findings: Findings): Promise<Artifact<ReportSummary>> {
  const { files, warnings, live = {}, gazetteer, data, text, model, search, scores } = findings;
  return storePage(
    context,
    `wikigain: ${gazetteer.summary.lang}`,
    html`${headline(findings)} ${warningsOf(warnings)}
        ${scores && scoresSection(files, scores.summary)} ${model && scores && relianceSection(model.summary, scores.summary[0]!)}
        ${files.length > 0 && coverageSection(findings)} ${gazetteerSection(findings)}
        ${Object.entries(live).map(liveSection)} ${data && dataSection(data.summary)} ${text && textSection(text)} ${model && trainingSection(model)}${search && searchSection(search)}`,
  );
}

export function buildSearchReport(context: StepContext, report: SearchReport): Promise<Artifact<ReportSummary>> {
  const { lang, files, warnings, found } = report;
  const { summary } = found.model;
  const { scores, lookUp } = found.scores.summary[0]!;
  return storePage(
    context,
    `wikigain: embedding search for ${lang}`,
    html`<div class="tiles">${tile(scores.macro.f1.toFixed(3), 'dev macro-F1')}${tile(lookUp.macro.f1.toFixed(3), 'by plain look-up')}${tile(count(summary.candidates.length), 'candidates')}${tile(count(summary.episodes.length), 'episodes')}</div>
        ${warningsOf(warnings)} ${searchSection(found)} <h2>The ensemble</h2> ${votesTable(summary)} ${scoresSection(files, found.scores.summary)}`,
  );
}

/** One HTML file that needs no other. It is named by its content, since writing it costs nothing. */
function storePage(context: StepContext, title: string, body: Html): Promise<Artifact<ReportSummary>> {
  const { markup } = page(title, body);
  const file = 'report.html';
  return produce(context, { kind: 'report', version: 1, inputs: hashValue(markup) }, async (folder) => {
    await writeWhole(join(folder, file), markup);
    return { file };
  });
}
