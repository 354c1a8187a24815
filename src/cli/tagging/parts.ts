import { formatConll } from '../../corpus/conll.js';
import { streamCorpus } from '../../corpus/files.js';
import type { Sentence } from '../../corpus/sentence.js';
import { tagsOf } from '../../corpus/tags.js';
import { SENTENCES_AT_ONCE } from '../../model/scoring.js';
import type { Entity, ScoredSpan, Tagger } from '../../model/tagger.js';
import { chunks } from '../../platform/collections.js';
import { readLines } from '../../platform/lines.js';

/** As much of the input as is tagged at once. */
export type Part = { texts: string[] } | { sentences: Sentence[] };

export async function* partsOf(file: string, format: 'text' | 'conll'): AsyncGenerator<Part> {
  if (format === 'conll') {
    for await (const read of streamCorpus(file))
      for (const sentences of chunks(read, SENTENCES_AT_ONCE)) yield { sentences };
    return;
  }
  for await (const read of readLines(file))
    for (const lines of chunks(read, SENTENCES_AT_ONCE)) yield { texts: lines.map(({ text }) => text) };
}

function formatTagged(text: string, entities: readonly Entity[], json: boolean): string {
  if (json) return `${JSON.stringify({ text, entities })}\n`;
  const marked = entities.map(
    (entity, index) => `${text.slice(entities[index - 1]?.end ?? 0, entity.start)}[${entity.text}](${entity.label})`,
  );
  return `${marked.join('')}${text.slice(entities.at(-1)?.end ?? 0)}\n`;
}

/** In JSON, a sentence's text is its tokens with a space between them. */
function formatTaggedSentence(sentence: Sentence, spans: readonly ScoredSpan[], json: boolean): string {
  const { tokens } = sentence;
  if (!json) return formatConll({ ...sentence, tags: tagsOf(spans, tokens.length) });
  const entities = spans.map(({ start: first, end: after, ...rest }) => {
    const [text, end] = [tokens.slice(first, after).join(' '), tokens.slice(0, after).join(' ').length];
    return { start: end - text.length, end, text, ...rest };
  });
  return formatTagged(tokens.join(' '), entities, json);
}

/** What `tag` prints for it. */
export async function tagPart(tagger: Tagger, part: Part, json: boolean): Promise<string> {
  if ('texts' in part)
    return (await tagger.tagTexts(part.texts))
      .map((own, index) => formatTagged(part.texts[index]!, own, json))
      .join('');
  const spans = await tagger.tagTokens(part.sentences.map(({ tokens }) => tokens));
  return spans.map((own, index) => formatTaggedSentence(part.sentences[index]!, own, json)).join('');
}
