import type { RawDocument, RawInput } from '../../corpus/raw-documents.js';
import type { Sentence } from '../../corpus/sentence.js';
import { tagsOf } from '../../corpus/tags.js';
import { formatConll } from '../../corpus/writers.js';
import { SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import type { LinkingTagger } from '../../model/inference/linking-tagger.js';
import type { Entity, ScoredSpan } from '../../model/inference/tagger.js';
import { chunks } from '../../platform/collections.js';
import { formatJson } from '../../platform/json-records.js';
import { type OffsetUnit, toUnit } from '../../text/offsets.js';

/** Small files are gathered up to this many characters, since a model is faster on many sentences at once. */
const GATHERED_LENGTH = 2 ** 15;

/** As much of the input as is tagged at once. */
export type Part = { texts: string[] } | { documents: RawDocument[] } | { sentences: Sentence[] };

export interface Output {
  json: boolean;
  offsets?: OffsetUnit | undefined;
}

export async function* partsOfCorpus(batches: AsyncIterable<Sentence[]>): AsyncGenerator<Part> {
  for await (const read of batches) for (const sentences of chunks(read, SENTENCES_AT_ONCE)) yield { sentences };
}

/** `mayWait` is false for a pipe, whose writer may be waiting for the answer. */
export async function* partsOfText(inputs: AsyncIterable<RawInput>, mayWait: boolean): AsyncGenerator<Part> {
  let documents: RawDocument[] = [];
  let length = 0;
  for await (const input of inputs) {
    for (const texts of 'lines' in input ? chunks(input.lines, SENTENCES_AT_ONCE) : []) yield { texts };
    const read = 'documents' in input ? input.documents : [];
    for (const document of read) {
      documents.push(document);
      length += document.text.length;
      if (length < GATHERED_LENGTH && documents.length < SENTENCES_AT_ONCE && (mayWait || document !== read.at(-1)))
        continue;
      yield { documents };
      documents = [];
      length = 0;
    }
  }
  if (documents.length > 0) yield { documents };
}

function formatTagged(text: string, entities: Entity[], { json, offsets }: Output): string {
  if (json) return `${JSON.stringify({ text, entities: toUnit(text, entities, offsets) })}\n`;
  const marked = entities.map(
    (entity, index) => `${text.slice(entities[index - 1]?.end ?? 0, entity.start)}[${entity.text}](${entity.label})`,
  );
  return `${marked.join('')}${text.slice(entities.at(-1)?.end ?? 0)}\n`;
}

/** In JSON, a sentence's text is its tokens with a space between them. */
function formatTaggedSentence(sentence: Sentence, spans: readonly ScoredSpan[], output: Output): string {
  const { tokens } = sentence;
  if (!output.json) return formatConll({ ...sentence, tags: tagsOf(spans, tokens.length) });
  const entities = spans.map(({ start: first, end: after, ...rest }) => {
    const text = tokens.slice(first, after).join(' ');
    const end = tokens.slice(0, after).join(' ').length;
    return { start: end - text.length, end, text, ...rest };
  });
  return formatTagged(tokens.join(' '), entities, output);
}

/** Returns what `tag` prints for the part. */
export async function tagPart(tagger: LinkingTagger, part: Part, output: Output): Promise<string> {
  if ('texts' in part) {
    const found = await tagger.tagTexts(part.texts);
    return found.map((entities, index) => formatTagged(part.texts[index]!, entities, output)).join('');
  }
  if ('documents' in part) {
    const found = await tagger.tagTexts(part.documents.map(({ text }) => text));
    const tagged = part.documents.map((document, index) => ({
      ...document,
      entities: toUnit(document.text, found[index]!, output.offsets),
    }));
    return tagged.map((document) => `${formatJson(document)}\n`).join('');
  }
  const spans = await tagger.tagTokens(part.sentences.map(({ tokens }) => tokens));
  return spans.map((found, index) => formatTaggedSentence(part.sentences[index]!, found, output)).join('');
}
