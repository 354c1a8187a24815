import { type DataSummary, type Sample, stepRows } from '../augment/summary.js';
import { labelsOf } from '../corpus/sentence.js';
import { spansOf } from '../corpus/tags.js';
import { count } from '../text/figures.js';
import { type Content, type Html, html, table } from './html.js';

const KINDS: Record<string, string> = {
  'data-wiki': "The corpus's sentences with other names in them.",
  'data-query': 'Templates of questions and searches, filled from the gazetteer.',
  'code-mixed': 'Sentences and queries with their names in another language.',
};

function markedSentence({ tokens, tags }: Sample, labels: readonly string[]): Html {
  const pieces: Content[] = [];
  let written = 0;
  for (const { start, end, label } of spansOf(tags)) {
    const hue = Math.round((360 * labels.indexOf(label)) / labels.length);
    // A name in another script must not reorder the words around it.
    pieces.push(
      tokens.slice(written, start).join(' '),
      html` <mark dir="auto" style="--hue: ${hue}">${tokens.slice(start, end).join(' ')}<small>${label}</small></mark> `,
    );
    written = end;
  }
  return html`<p class="sample" dir="auto">${pieces}${tokens.slice(written).join(' ')}</p>`;
}

export const markedSentences = (samples: readonly Sample[], labels = labelsOf(samples)): Html[] =>
  samples.map((sample) => markedSentence(sample, labels));

export function dataSection({ sentences, generated, kinds, samples, steps }: DataSummary): Html {
  const labels = labelsOf(Object.values(samples).flat());
  return html`<h2>Training data</h2>
    <p>${count(sentences - generated)} sentences from the corpus, and ${count(generated)} generated.</p>
    ${steps.length > 0 && table(['Step', 'Dropped because', 'Dropped', 'Kept'], stepRows(steps), 2)}
    ${Object.entries(samples).map(
      ([kind, kindSamples]) => html`<h3>${kind}: ${count(kinds[kind]!)}</h3>
        <p>${KINDS[kind]}</p>
        ${markedSentences(kindSamples, labels)}`,
    )}`;
}
