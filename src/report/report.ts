import { readMistakes, type Scoring } from '../model/scoring.js';
import type { Artifact, StepContext } from '../platform/artifacts.js';
import { count, percent, points } from '../text/figures.js';
import { dataSection } from './data-section.js';
import type { Findings, SearchFindings } from './findings.js';
import { coverageSection, gazetteerSection } from './gazetteer-sections.js';
import { fileName, type Html, html, tile, warningsOf } from './html.js';
import { liveSection } from './live-section.js';
import { mistakesSection } from './mistakes.js';
import { scoresSection } from './scores-section.js';
import { searchSection } from './search-section.js';
import { type ReportSummary, storeReport } from './stored-report.js';
import { textSection } from './text-section.js';
import { relianceSection, trainingSection, votesTable } from './training-section.js';

export interface SearchReport extends Pick<Findings, 'files' | 'warnings'> {
  lang: string;
  found: SearchFindings;
}

function headline({ gazetteer, coverage, model, scores }: Findings): Html {
  const covered = coverage.summary[0];
  const scored = scores?.summary[0];
  return html`<div class="tiles">
    ${scored && [tile(scored.scores.macro.f1.toFixed(3), 'dev macro-F1'), tile(scored.lookUp.macro.f1.toFixed(3), 'by plain look-up')]}
    ${scored?.withoutGazetteer && tile(points(scored.scores.macro.f1 - scored.withoutGazetteer.macro.f1), 'F1 points from the gazetteer')}
    ${model && !scored && tile('no score', 'there is no dev set')}
    ${covered && [tile(percent(covered.coverage), 'dev coverage'), tile(percent(covered.precision), 'match precision')]}${tile(count(gazetteer.summary.entries), 'gazetteer entries')}
  </div>`;
}

function devMistakes(scores: Artifact<Scoring[]> | undefined, lang: string): Html | undefined {
  const mistakes = scores && readMistakes(scores);
  return mistakes && mistakesSection(mistakes, Object.keys(scores.summary[0]!.scores.labels), lang);
}

export function buildReport(context: StepContext, findings: Findings): Promise<Artifact<ReportSummary>> {
  const { files, warnings, live = {}, gazetteer, data, text, model, search, scores } = findings;
  const { lang } = gazetteer.summary;
  const [corpus] = files;
  return storeReport(context, {
    title: `wikigain: ${lang}`,
    subjects: [{ lang, version: gazetteer.id, model: model?.id, corpus }],
    body: html`<p>Gazetteer <code>${gazetteer.id}</code>${model && html` and model <code>${model.id}</code>`}${corpus ? html`, on ${fileName(corpus)}` : ', with no dev set'}.</p>
        ${headline(findings)} ${warningsOf(warnings)}
        ${scores && scoresSection(files, scores.summary)} ${model && scores && relianceSection(model.summary, scores.summary[0]!)}
        ${devMistakes(scores, lang)} ${files.length > 0 && coverageSection(findings)} ${gazetteerSection(findings)}
        ${Object.entries(live).map(liveSection)} ${data && dataSection(data.summary, lang)} ${text && textSection(text, lang)} ${model && trainingSection(model)}${search && searchSection(search)}`,
  });
}

export function buildSearchReport(context: StepContext, report: SearchReport): Promise<Artifact<ReportSummary>> {
  const { lang, files, warnings, found } = report;
  const { summary } = found.model;
  const { scores, lookUp } = found.scores.summary[0]!;
  return storeReport(context, {
    title: `wikigain: embedding search for ${lang}`,
    subjects: [],
    body: html`<div class="tiles">${tile(scores.macro.f1.toFixed(3), 'dev macro-F1')}${tile(lookUp.macro.f1.toFixed(3), 'by plain look-up')}${tile(count(summary.candidates.length), 'candidates')}${tile(count(summary.episodes.length), 'episodes')}</div>
        ${warningsOf(warnings)} ${searchSection(found)} <h2>The ensemble</h2> ${votesTable(summary)} ${scoresSection(files, found.scores.summary)}
        ${devMistakes(found.scores, lang)}`,
  });
}
