import { type Breakdown, confusionRows } from '../evaluate/score.js';
import type { Scoring } from '../model/scoring.js';
import { count } from '../text/figures.js';
import { titleOf } from './findings.js';
import { bar, type Content, type Html, html, table } from './html.js';

const figure = (value: number | undefined): string => value?.toFixed(3) ?? '';

function scoreTables({ scores, lookUp }: Scoring): Html {
  const row = (
    name: Content,
    pick: (breakdown: Breakdown) => (Breakdown['macro'] & { gold?: number }) | undefined,
  ): Content[] => {
    const score = pick(scores)!;
    const unseen = scores.unseen && pick(scores.unseen);
    return [
      name,
      score.gold === undefined ? '' : count(score.gold),
      figure(score.precision),
      figure(score.recall),
      bar(score.f1, figure(score.f1)),
      figure(unseen?.f1),
      figure(pick(lookUp)?.f1),
    ];
  };
  const rows = [
    ...Object.keys(scores.labels).map((label) => row(label, ({ labels }) => labels[label])),
    row(html`<b>Macro</b>`, ({ macro }) => macro),
    row(html`<b>Micro</b>`, ({ micro }) => micro),
    row('Mention detection', ({ mentionDetection }) => mentionDetection),
  ];
  const domains = Object.entries(scores.domains).map(([domain, { micro, macro }]) => [
    domain,
    count(micro.gold),
    figure(macro.f1),
    figure(micro.f1),
  ]);
  const [confusionHead, ...confusion] = confusionRows(scores);
  return html`${table(['Label', 'Mentions', 'Precision', 'Recall', 'F1', 'F1, unseen', 'F1, look-up'], rows)}
    ${domains.length > 1 && table(['Domain', 'Mentions', 'Macro-F1', 'Micro-F1'], domains)}
    <details><summary>Confusion matrix</summary>${table(confusionHead!, confusion)}</details>`;
}

export function scoresSection(files: readonly string[], scorings: readonly Scoring[]): Html {
  return html`<h2>Scores</h2>
    <p>By conlleval's rules. "Unseen" counts only names that are no mention in the training set. "Look-up" tags the training mentions wherever they recur or, with no corpus, the gazetteer's matches.</p>
    ${scorings.map((scoring, index) => html`<h3>${titleOf(files, index)}</h3>${scoreTables(scoring)}`)}`;
}
