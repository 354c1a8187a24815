import { type DataSummary, type Sample, stepRows } from '../augment/summary.js';
import { labelsOf } from '../corpus/sentence.js';
import { spansOf } from '../corpus/tags.js';
import { count } from '../text/figures.js';
import { type Html, html, table } from './html.js';
import { markedSentence } from './marks.js';

const KINDS: Record<string, string> = {
  'data-wiki': "The corpus's sentences with other names in them.",
  'data-query': 'Templates of questions and searches, filled from the gazetteer.',
  'code-mixed': 'Sentences and queries with their names in another language.',
};

export const markedSentences = (samples: readonly Sample[], lang: string, labels = labelsOf(samples)): Html[] =>
  samples.map(({ tokens, tags }) => markedSentence(tokens, spansOf(tags), labels, lang));

export function dataSection({ sentences, generated, kinds, samples, steps }: DataSummary, lang: string): Html {
  const labels = labelsOf(Object.values(samples).flat());
  return html`<h2>Training data</h2>
    <p>${count(sentences - generated)} sentences from the corpus, and ${count(generated)} generated.</p>
    ${steps.length > 0 && table(['Step', 'Dropped because', 'Dropped', 'Kept'], stepRows(steps), 2)}
    ${Object.entries(samples).map(
      ([kind, kindSamples]) => html`<h3>${kind}: ${count(kinds[kind]!)}</h3>
        <p>${KINDS[kind]}</p>
        ${markedSentences(kindSamples, lang, labels)}`,
    )}`;
}
