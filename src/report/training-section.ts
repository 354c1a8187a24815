import type { ModelSummary } from '../model/build.js';
import type { EnsembleCard, TrainingRecord } from '../model/card.js';
import { joinDataShares } from '../model/training-record.js';
import { nameOf } from '../model/ensemble.js';
import type { Scoring } from '../model/scoring.js';
import type { Artifact } from '../platform/artifacts.js';
import { mean, sum } from '../platform/collections.js';
import { count, duration, percent, points } from '../text/figures.js';
import { bar, type Html, html, table } from './html.js';
import { plot, type Point } from './plot.js';

/** A line for each fold. */
function curves(records: readonly TrainingRecord[]): Html {
  const lossesOf = (stage: 'adaptation' | 'integration'): Point[][] =>
    records
      .map((record) => {
        const losses = record.curves?.[stage] ?? [];
        return losses.map((loss, index): Point => [((index + 1) * record[`${stage}Steps`]) / losses.length, loss]);
      })
      .filter((line) => line.length > 0);
  const scores = records.map(({ evaluations }) => evaluations.map(({ step, f1 }): Point => [step, f1]));
  return html`<div class="plots">${plot('Adaptation loss', lossesOf('adaptation'))}${plot('Training loss', lossesOf('integration'))}${plot('Held-out macro-F1', scores)}</div>`;
}

/** Over all the folds. */
function dataSharesTable(records: readonly TrainingRecord[]): Html | false {
  const shares = Object.entries(joinDataShares(records));
  const rows = shares.map(([kind, share]) => [kind, bar(share, percent(share))]);
  return rows.length > 0 && table(['Data', 'Share of the training steps'], rows);
}

function methodsOf({ settings, training, ensemble }: ModelSummary): { name: string; records: TrainingRecord[] }[] {
  if (!ensemble) return [{ name: nameOf({ settings }), records: [training] }];
  return ensemble.methods
    .map(({ name }, index) => ({ name, records: ensemble.trainings[index]! }))
    .filter(({ records }) => records.length > 0);
}

export function relianceSection(summary: ModelSummary, { scores, withoutGazetteer }: Scoring): Html | false {
  if (!withoutGazetteer) return false;
  const row = (name: string, full: number, emptied = 0): (string | Html)[] => [
    name,
    bar(full, full.toFixed(3)),
    bar(emptied, emptied.toFixed(3)),
    points(full - emptied),
  ];
  const lambdas = methodsOf(summary).flatMap(({ name, records }) =>
    records[0]!.lambda === undefined ? [] : [[name, mean(records.map(({ lambda }) => lambda!)).toFixed(3)]],
  );
  return html`<h2>How much it leans on the gazetteer</h2>
    ${table(
      ['Dev F1', 'With its gazetteer', 'With it emptied', 'Gain, in points'],
      [
        ...Object.entries(scores.labels).map(([label, { f1 }]) => row(label, f1, withoutGazetteer.labels[label]?.f1)),
        row('Macro', scores.macro.f1, withoutGazetteer.macro.f1),
      ],
    )}
    <p>λ is the gazetteer network's share of a weighted sum. It starts at 0.5. ${lambdas.length === 0 && 'This model concatenates, and so has none.'}</p>
    ${lambdas.length > 0 && table(['Method', 'λ'], lambdas)}`;
}

export function votesTable({ methods, fittedOn }: Pick<EnsembleCard, 'methods' | 'fittedOn'>): Html {
  const rows = methods.map(({ name, members, outOfFoldF1, weight }) => [
    name,
    members.length,
    outOfFoldF1?.toFixed(3),
    bar(weight, weight.toFixed(3)),
  ]);
  return html`<p>The methods' votes were weighed on ${count(fittedOn)} training sentences, each tagged by models that did not learn from it.</p>
    ${table(['Method', 'Models', 'Out-of-fold macro-F1', 'Weight'], rows)}`;
}

export function trainingSection({ path, summary }: Artifact<ModelSummary>): Html {
  const method = ({ name, records }: ReturnType<typeof methodsOf>[number]): Html => {
    const [{ adaptationSteps, integrationSteps, heldOut, device }] = records as [TrainingRecord];
    const kept = `${records.length > 1 ? 'steps' : 'step'} ${records.map(({ chosenStep }) => count(chosenStep)).join('; ')}`;
    return html`<h3>${name}</h3>
      <p>${records.length > 1 && `${records.length} folds, each of `}${count(adaptationSteps)} steps of adaptation and ${count(integrationSteps)} of training, in
        ${duration(sum(records.map(({ seconds }) => seconds)))} on the ${device}.
        ${heldOut > 0 ? `Judged on ${count(heldOut)} held-out training sentences, the weights of ${kept} were kept.` : 'With no labelled sentences, there is no held-out score, and confidence scores are not calibrated.'}</p>
      ${curves(records)} ${dataSharesTable(records)}`;
  };
  return html`<h2>Training</h2>
    ${summary.ensemble && votesTable(summary.ensemble)} ${methodsOf(summary).map(method)}
    ${table(
      ['Source of its data', 'Terms', 'Sentences'],
      summary.sources.map(({ name, terms, sentences }) => [name, terms, count(sentences)]),
      2,
    )}
    <p>The model is in <code>${path}</code></p>`;
}
