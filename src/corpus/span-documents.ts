// Documents whose spans are given, to be linked or to score linking. Unlike a corpus's, their spans need no label.
import { InputError, quote } from '../platform/errors.js';
import { isObject, type JsonObject } from '../platform/json-records.js';
import { displayName } from '../platform/lines.js';
import { tidyName } from '../text/names.js';
import type { OffsetUnit } from '../text/offsets.js';
import type { Extent } from '../text/tokens.js';
import { type RawDocument, readJsonDocuments } from './raw-documents.js';
import { extentOfValue, partsOf, placeSpans } from './readers/span-values.js';

const FIX = 'write one object a line, such as {"text": "Ilse ran", "entities": [{"start": 0, "end": 4}]}';

/** `start` and `end` are string indexes. */
export interface GivenSpan extends Extent {
  label: string | undefined;
  /** The entity as it was given, with its own offsets. */
  fields: JsonObject;
}

export interface SpanDocument {
  document: RawDocument;
  spans: GivenSpan[];
  line: number;
}

/** Refuses a document with no list of `entities`, and a span that is not a stretch of its text. */
export function spansIn(document: RawDocument, unit: OffsetUnit = 'utf16', file?: string, line?: number): GivenSpan[] {
  const { text, entities } = document;
  if (!Array.isArray(entities))
    throw new InputError({ file, line, cause: `the document has no ${quote('entities')} that is a list`, fix: FIX });
  const source = { file, tally: () => undefined };
  const written = entities.map((value: unknown) => {
    const extent = extentOfValue(value, source, line);
    if (extent.start === extent.end)
      throw new InputError({ file, line, cause: `${extent.start} to ${extent.end} is empty`, fix: FIX });
    const [label] = partsOf(value).labels;
    const fields = isObject(value) ? value : { start: extent.start, end: extent.end, label };
    return { ...extent, label: (typeof label === 'string' && tidyName(label)) || undefined, fields };
  });
  return placeSpans(text, written, unit, source, line);
}

export async function* readSpanDocuments(file: string, unit?: OffsetUnit): AsyncGenerator<SpanDocument> {
  for await (const { document, line } of readJsonDocuments(file, FIX))
    yield { document, line, spans: spansIn(document, unit, displayName(file), line) };
}
