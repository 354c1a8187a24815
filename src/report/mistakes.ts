// A system's mistakes, in a build's report and on the page of `score --errors`.
import { MISTAKE_KINDS, type Mistake, type MistakeKind, type Mistakes } from '../evaluate/mistakes.js';
import type { Scores } from '../evaluate/score.js';
import { count } from '../text/figures.js';
import { fileName, type Html, html, table, tile } from './html.js';
import { markedSentence } from './marks.js';
import { page } from './page.js';
import { scoreTables } from './scores-section.js';

const OPEN_EXAMPLES = 5;

const KINDS: Record<MistakeKind, [title: string, meaning: string]> = {
  missed: ['Missed', 'The system found nothing at a gold mention.'],
  spurious: ['Spurious', 'The system found an entity where gold has none.'],
  'wrong label': ['Wrong label', 'The words are right, and the label is not.'],
  'wrong extent': ['Wrong extent', 'The spans overlap, but do not have the same words.'],
};

const anchorOf = (kind: MistakeKind): string => kind.replace(' ', '-');

function notesOf({ confidence, listedAs, line }: Mistake): string {
  return [
    confidence !== undefined && `confidence ${confidence.toFixed(2)}`,
    listedAs &&
      (listedAs.length > 0 ? `the gazetteer has the name as ${listedAs.join(', ')}` : 'the gazetteer lacks the name'),
    line !== undefined && `line ${line}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function mistakesSection(mistakes: Mistakes, labels: readonly string[], lang: string | undefined): Html {
  const example = (mistake: Mistake): Html =>
    html`<div class="mistake"><b>Gold</b>${markedSentence(mistake.tokens, mistake.gold, labels, lang)}<b>Predicted</b>${markedSentence(mistake.tokens, mistake.predicted, labels, lang)}<small>${notesOf(mistake)}</small></div>`;
  function section(kind: MistakeKind): Html {
    const { count: total, examples } = mistakes[kind];
    const more = examples.slice(OPEN_EXAMPLES);
    const rest = total > examples.length && `, of ${count(total)} in all`;
    return html`<section id="${anchorOf(kind)}"><h3>${KINDS[kind][0]}: ${count(total)}</h3><p>${KINDS[kind][1]}</p>
      ${examples.slice(0, OPEN_EXAMPLES).map(example)}
      ${more.length > 0 && html`<details><summary>${more.length} more${rest}</summary>${more.map(example)}</details>`}</section>`;
  }
  const hasGazetteer = mistakes.missed.listed !== undefined;
  const isRanked = Object.values(mistakes).some(({ examples }) => examples[0]?.confidence !== undefined);
  const rows = MISTAKE_KINDS.map((kind) => [
    html`<a href="#${anchorOf(kind)}">${KINDS[kind][0]}</a>`,
    count(mistakes[kind].count),
    ...(hasGazetteer ? [count(mistakes[kind].listed!)] : []),
  ]);
  return html`<h2>Mistakes</h2>
    <p>${isRanked ? 'The most confident come first.' : "The predictions have no scores, so the mistakes are in the file's order."}
      Each example marks only its own mistake.</p>
    ${table(['Kind', 'Mistakes', ...(hasGazetteer ? ['In the gazetteer'] : [])], rows)} ${MISTAKE_KINDS.map(section)}`;
}

export interface ScoredFiles {
  gold: string;
  predicted: string;
  /** That of the gazetteer which was asked, if one was. */
  lang: string | undefined;
  scores: Scores;
  mistakes: Mistakes;
}

export function mistakesPage({ gold, predicted, lang, scores, mistakes }: ScoredFiles): Html {
  const gazetteer = lang
    ? `The gazetteer is the current one of ${lang}.`
    : 'Give --lang to see which names a gazetteer has.';
  return page(
    'Mistakes',
    html`<p>${fileName(predicted)}, against ${fileName(gold)}. ${gazetteer}</p>
      <div class="tiles">${tile(scores.macro.f1.toFixed(3), 'macro-F1')}${tile(scores.micro.f1.toFixed(3), 'micro-F1')}${tile(count(scores.micro.gold), 'gold mentions')}</div>
      <h2>Scores</h2>${scoreTables({ scores })} ${mistakesSection(mistakes, Object.keys(scores.labels), undefined)}`,
    new Date().toISOString(),
  );
}
