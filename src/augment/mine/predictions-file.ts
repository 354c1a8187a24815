import { z } from 'zod';
import { readTaggedCorpus } from '../../corpus/files.js';
import { type Span, spansOf } from '../../corpus/tags.js';
import { InputError, messageOf } from '../../platform/errors.js';
import { type Line, readLines } from '../../platform/lines.js';
import { normalForm } from '../../text/normal-form.js';

const FIX = `write a line for each query as spaCy's doc.to_json() does, such as {"text": "rome weather", "ents": [{"start": 0, "end": 4, "label": "GPE"}]}, or a CoNLL file`;

const spans = z
  .array(z.object({ start: z.int().nonnegative(), end: z.int().positive(), label: z.string().min(1) }))
  .optional();
const recordSchema = z.object({ text: z.string(), ents: spans, entities: spans });

/** Offsets are into the text's normal form, which is the same however the other system cased, cut and spaced it. */
interface Prediction {
  key: string;
  spans: Span[];
}

function predictionOf(
  pieces: ArrayLike<string> & { slice(start: number, end: number): string | string[] },
  own: readonly Span[],
): Prediction {
  const keyTo = (end: number): string => normalForm([pieces.slice(0, end)].flat().join(''));
  return {
    key: keyTo(pieces.length),
    spans: own.map(({ start, end, label }) => ({ start: keyTo(start).length, end: keyTo(end).length, label })),
  };
}

function parseRecord({ text: json, number: line }: Line, file: string): Prediction {
  let record: z.infer<typeof recordSchema>;
  try {
    record = recordSchema.parse(JSON.parse(json.trim()));
  } catch (error) {
    const issue = error instanceof z.ZodError && error.issues[0]!;
    throw new InputError({
      file,
      line,
      cause: issue
        ? `not a prediction (${[...issue.path, issue.message].join(': ')})`
        : `not valid JSON (${messageOf(error)})`,
      fix: FIX,
    });
  }
  // Python counts code points, and wikigain's own `tag` JavaScript string indexes.
  const [pieces, own] = record.entities ? [record.text, record.entities] : [[...record.text], record.ents ?? []];
  const outside = own.find(({ start, end }) => start >= end || end > pieces.length);
  if (outside)
    throw new InputError({
      file,
      line,
      cause: `${outside.start} to ${outside.end} is not a stretch of the text`,
      fix: FIX,
    });
  return predictionOf(pieces, own);
}

async function* readPredictions(file: string): AsyncGenerator<Prediction[]> {
  let isJson: boolean | undefined;
  for await (const batch of readLines(file)) {
    const lines = batch.filter(({ text }) => text.trim());
    isJson ??= lines[0] && /^\s*(?:\{\s*["']|\[\s*(?:\{|$))/.test(lines[0].text);
    if (isJson === false) break;
    yield lines.map((line) => parseRecord(line, file));
  }
  if (!isJson) yield (await readTaggedCorpus(file)).map(({ tokens, tags }) => predictionOf(tokens, spansOf(tags)));
}

/** A span without the spaces and punctuation at its edges, which the normal form lacks. */
function inText(text: string, { start, end, label }: Span): Span {
  const lengths = Array.from({ length: text.length + 1 }, (_, index) => normalForm(text.slice(0, index)).length);
  return {
    start: lengths.findLastIndex((length) => length <= start),
    end: lengths.findIndex((length) => length >= end),
    label,
  };
}

/** Another system's entities for each text that its file has, and all the labels that it gives. */
export async function predictionsFor(
  file: string,
  texts: readonly string[],
): Promise<{ labels: string[]; spans: (Span[] | undefined)[] }> {
  const [wanted, labels] = [
    new Map<string, Span[] | undefined>(texts.map((text) => [normalForm(text), undefined])),
    new Set<string>(),
  ];
  for await (const predictions of readPredictions(file)) {
    for (const { key, spans: own } of predictions) {
      for (const { label } of own) labels.add(label);
      if (wanted.has(key)) wanted.set(key, wanted.get(key) ?? own.filter(({ start, end }) => start < end));
    }
  }
  const found = texts.map((text) => wanted.get(normalForm(text))?.map((span) => inText(text, span)));
  if (texts.length === 0 || found.some(Boolean)) return { labels: [...labels], spans: found };
  throw new InputError({
    file,
    cause: "none of its texts is one of the log's queries",
    fix: 'run the other system on the same log',
  });
}
