import { count, percent } from '../../text/figures.js';
import { bar, type Content, fileLink, type Html, html, matrix, table, warningsOf } from '../html.js';
import { CSV_FILES } from './csv-files.js';
import { languageSection } from './language-section.js';
import { PAPER_LABELS } from './paper.js';
import type { CoverageReport, LanguageReport } from './study.js';

/** Our figure, with the paper's beneath it. */
function withPaper(
  ours: number | null | undefined,
  theirs: number | undefined,
  format: (value: number) => string,
): Content {
  return html`${typeof ours === 'number' && format(ours)}${theirs !== undefined && html`<small>${format(theirs)}</small>`}`;
}

function tableOne(languages: readonly LanguageReport[]): Html {
  const labels = PAPER_LABELS.filter((label) => languages.some((language) => language.labels[label]?.mentions));
  const rows = languages.map(({ lang, entries, coverage, paper, labels: figures }) => [
    html`${lang}<small>paper</small>`,
    html`<b>${withPaper(coverage, paper?.coverage, percent)}</b>`,
    withPaper(entries, paper?.entries, count),
    ...labels.map((label) => withPaper(figures[label]?.coverage, paper?.labels[label], percent)),
  ]);
  return matrix("Coverage beside the paper's", ['Language', 'Mean', 'Entries', ...labels], rows);
}

function overview(languages: readonly LanguageReport[]): Html {
  const rows = languages.map(({ lang, entries, coverage, precision }) => [
    html`<a href="#${lang}">${lang}</a>`,
    bar(coverage, percent(coverage)),
    bar(precision, percent(precision)),
    count(entries),
  ]);
  return table(['Language', 'Mean coverage', 'Precision', 'Entries'], rows);
}

export function coveragePage({ caveat, warnings, languages }: CoverageReport): { title: string; body: Html } {
  const isSeveral = languages.length > 1;
  const inPaper = languages.filter(({ paper }) => paper);
  return {
    title: `Gazetteer coverage${isSeveral ? '' : `: ${languages[0]!.lang}`}`,
    body: html`<nav aria-label="Files">${Object.keys(CSV_FILES).map(fileLink)}</nav> ${warningsOf(warnings)}
      <p>A mention is covered when the gazetteer matches its words with its label. Precision is the share of the
        leftmost-longest matches that are a mention with that label.</p>
      ${isSeveral && overview(languages)} ${languages.map(languageSection)}
      ${inPaper.length > 0 && html`<h2>Beside the GAIN paper's Table 1</h2> ${tableOne(inPaper)} <p>${caveat}</p>`}`,
  };
}
