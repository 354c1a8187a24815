import { type Breakdown, confusionRows, type Score } from '../evaluate/score.js';
import type { Scoring } from '../model/scoring.js';
import { count } from '../text/figures.js';
import { titleOf } from './findings.js';
import { bar, type Content, type Html, html, matrix, table, worstMarker } from './html.js';

const figure = (value: number | undefined): string => value?.toFixed(3) ?? '';

export function scoreTables({ scores, lookUp }: Pick<Scoring, 'scores'> & Partial<Scoring>): Html {
  const others = Object.entries({ 'F1, unseen': scores.unseen, 'F1, look-up': lookUp }).filter(([, other]) => other);
  const row = (name: Content, pick: (breakdown: Breakdown) => (Score & { gold?: number }) | undefined): Content[] => {
    const score = pick(scores)!;
    return [
      name,
      bar(score.f1, figure(score.f1)),
      figure(score.precision),
      figure(score.recall),
      score.gold === undefined ? '' : count(score.gold),
      ...others.map(([, other]) => figure(pick(other!)?.f1)),
    ];
  };
  const marked = worstMarker(
    Object.fromEntries(Object.entries(scores.labels).map(([label, { f1, gold }]) => [label, gold > 0 ? f1 : null])),
  );
  const rows = [
    ...Object.keys(scores.labels).map((label) => row(marked(label), ({ labels }) => labels[label])),
    row(html`<b>Macro</b>`, ({ macro }) => macro),
    row(html`<b>Micro</b>`, ({ micro }) => micro),
    row('Mention detection', ({ mentionDetection }) => mentionDetection),
  ];
  const domains = Object.entries(scores.domains).map(([domain, { micro, macro }]) => [
    domain,
    figure(macro.f1),
    figure(micro.f1),
    count(micro.gold),
  ]);
  const [confusionHead, ...confusion] = confusionRows(scores);
  return html`${table(['Label', 'F1', 'Precision', 'Recall', 'Mentions', ...others.map(([name]) => name)], rows)}
    ${domains.length > 1 && table(['Domain', 'Macro-F1', 'Micro-F1', 'Mentions'], domains)}
    <details><summary>Confusion matrix</summary>${matrix('Confusion matrix', confusionHead!, confusion)}</details>`;
}

export function scoresSection(files: readonly string[], scorings: readonly Scoring[]): Html {
  return html`<h2>Scores</h2>
    <p>By conlleval's rules. "Unseen" counts only names that are no mention in the training set. "Look-up" tags the training mentions wherever they recur or, with no corpus, the gazetteer's matches.</p>
    ${scorings.map((scoring, index) => html`<h3>${titleOf(files, index)}</h3>${scoreTables(scoring)}`)}`;
}
