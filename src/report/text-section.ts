import { stepRows } from '../augment/summary.js';
import { count } from '../text/figures.js';
import { markedSentences } from './data-section.js';
import type { TextFindings } from './findings.js';
import { type Html, html, table } from './html.js';

export function textSection({ sample, rounds, samples }: TextFindings, lang: string): Html {
  const isScored = rounds[0]!.f1 !== null;
  const rows = rounds.map(({ sentences, f1, isKept, steps }, index) => [
    index === 0 ? 'first model' : `round ${index}`,
    index > 0 ? 'the model so far' : sentences > 0 ? 'the gazetteer' : '',
    count(sentences),
    count(steps),
    ...(isScored ? [f1!.toFixed(3), isKept ? 'yes' : 'no'] : []),
  ]);
  const head = ['Model', 'Text labelled by', 'Sentences of text', 'Steps'];
  return html`<h2>Learning from the text</h2>
    ${table(['Step', 'Dropped because', 'Dropped', 'Kept'], stepRows([sample]), 2)}
    ${table([...head, ...(isScored ? ['Held-out macro-F1', 'Kept'] : [])], rows, 2)}
    ${samples.length > 0 && html`<p>These labels are guesses, which no person has checked.</p> ${markedSentences(samples, lang)}`}`;
}
