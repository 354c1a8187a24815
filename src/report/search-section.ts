import type { SearchSummary } from '../embedding-search/winners.js';
import { count, duration } from '../text/figures.js';
import type { SearchFindings } from './findings.js';
import { bar, type Html, html, matrix, table } from './html.js';
import { plot, type Point } from './plot.js';

/** Before the controller has learned anything. */
const EVEN_CHANCE = 0.5;

function episodesTable({ candidates, episodes, best }: SearchSummary): Html {
  const rows = episodes.map((episode, index) => [
    best.includes(index + 1) ? html`<b>${index + 1}, rank ${best.indexOf(index + 1) + 1}</b>` : index + 1,
    ...candidates.map(({ name }) => episode.candidates.includes(name) && '✓'),
    episode.f1.toFixed(4),
    count(episode.steps),
    duration(episode.seconds),
  ]);
  return html`<div class="episodes">${matrix('Episodes', ['Episode', ...candidates.map(({ name }) => name), 'Held-out macro-F1', 'Steps', 'Time'], rows)}</div>`;
}

function candidatesTable({ candidates, episodes, best }: SearchSummary): Html {
  const rows = candidates.map(({ name, kind, width }, index) => {
    const chance = episodes.at(-1)!.probabilities[index]!;
    return [
      name,
      kind,
      episodes[best[0]! - 1]!.candidates.includes(name) ? 'yes' : 'no',
      count(width),
      bar(chance, chance.toFixed(2)),
    ];
  });
  return table(['Candidate', 'Kind', 'In the winner', 'Numbers a word', 'Last probability'], rows, 3);
}

export function searchSection({ model, scores, winner, allCandidates }: SearchFindings): Html {
  const { candidates, episodes } = model.summary;
  const compared = Object.entries({
    'All candidates': allCandidates,
    'The winner': winner,
    'The ensemble of the best': scores,
  });
  const chancesOf = (index: number): Point[] => [
    [0, EVEN_CHANCE],
    ...episodes.map(({ probabilities }, episode): Point => [episode + 1, probabilities[index]!]),
  ];
  return html`<h2>Embedding search</h2>
    <p>Each episode trained one concatenation, from the weights that the episode before left. They were ranked on a held-out part of the training set, and dev took no part.</p>
    ${table(
      ['Model', 'Dev macro-F1'],
      compared.map(([name, { summary }]) => [name, summary[0]!.scores.macro.f1.toFixed(4)]),
    )}
    ${candidatesTable(model.summary)}
    <h3>Episodes</h3>
    ${episodesTable(model.summary)}
    <h3>Each candidate's probability of being drawn</h3>
    <div class="plots">${candidates.map(({ name }, index) => plot(name, [chancesOf(index)], { unit: 'episode', top: 1 }))}</div>`;
}
