import { type Breakdown, confusionRows } from '../evaluate/score.js';
import type { ModelSummary } from '../model/build.js';
import type { Scoring } from '../model/scoring.js';
import type { Artifact } from '../platform/artifacts.js';
import { count, duration } from '../text/figures.js';
import { titleOf } from './findings.js';
import { bar, type Content, type Html, html, table } from './html.js';

const figure = (value: number | undefined): string => value?.toFixed(3) ?? '';

function scoreTables({ scores, lookUp }: Scoring): Html {
  const row = (
    name: Content,
    pick: (breakdown: Breakdown) => (Breakdown['macro'] & { gold?: number }) | undefined,
  ): Content[] => {
    const own = pick(scores)!;
    const unseen = scores.unseen && pick(scores.unseen);
    return [
      name,
      own.gold === undefined ? '' : count(own.gold),
      figure(own.precision),
      figure(own.recall),
      bar(own.f1, figure(own.f1)),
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
    <p>By conlleval's rules. "Unseen" counts only names that are no mention in the training set. "Look-up" tags the training mentions wherever they recur.</p>
    ${scorings.map((scoring, index) => html`<h3>${titleOf(files, index)}</h3>${scoreTables(scoring)}`)}`;
}

export function trainingSection({ path, summary: { sources, settings, training } }: Artifact<ModelSummary>): Html {
  const rows = training.evaluations.map(({ step, loss, f1 }) => [
    `${count(step)}${step === training.chosenStep ? ' (kept)' : ''}`,
    loss.toFixed(2),
    bar(f1, figure(f1)),
  ]);
  return html`<h2>Training</h2>
    <p>${settings.encoder}: ${count(training.adaptationSteps)} steps of adaptation and ${count(training.integrationSteps)} of training, in
      ${duration(training.seconds)} on the ${training.device}. The weights were chosen on ${count(training.heldOut)} sentences held out of the training set.</p>
    ${table(['Step', 'Loss', 'Held-out macro-F1'], rows)}
    ${table(
      ['Source of its data', 'Terms', 'Sentences'],
      sources.map(({ name, terms, sentences }) => [name, terms, count(sentences)]),
      2,
    )}
    <p>The model is in <code>${path}</code></p>`;
}
