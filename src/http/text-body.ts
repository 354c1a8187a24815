// The bodies of the routes that take text, and of their responses.
import { isUtf8 } from 'node:buffer';
import secureJson from 'secure-json-parse';
import { z } from 'zod';
import type { RawDocument } from '../corpus/raw-documents.js';
import { spansIn } from '../corpus/span-documents.js';
import { HOWS } from '../gazetteer/match/matcher.js';
import type { Gazetteer } from '../gazetteer/store/gazetteer.js';
import { linkSpans } from '../linking/entities.js';
import type { Pause } from '../linking/linker.js';
import { InputError } from '../platform/errors.js';
import { withLongNumbers } from '../platform/json-records.js';
import { OFFSET_UNITS, type OffsetUnit, toUnit } from '../text/offsets.js';
import type { Extent } from '../text/tokens.js';
import { HttpError } from './http-error.js';
import { LIMITS } from './settings.js';

export type TextRoute = '/match' | '/tag' | '/link' | '/explain';

export interface Body {
  lang?: string | undefined;
  text?: string | undefined;
  texts?: string[] | undefined;
  documents?: RawDocument[] | undefined;
  /** The spans of `text`, to be linked. */
  entities?: unknown[] | undefined;
  offsets?: OffsetUnit | undefined;
}

const LONGEST_ERROR = 1000;
const LONGEST_NAME = 250;

const lang = z.string().optional().describe('May be left out if the server has one language');
const offsets = z.enum(OFFSET_UNITS).optional().describe('What start and end count. The default is utf16');
const document = z.looseObject({ id: z.unknown().optional(), text: z.string() });

function bodySchema(maxTexts: number): z.ZodType<Body> {
  return z
    .strictObject({
      lang,
      text: z.string().optional(),
      texts: z.array(z.string()).max(maxTexts).optional().describe('A batch, in place of text'),
      documents: z.array(document).max(maxTexts).optional().describe('A batch whose other fields come back with it'),
      offsets,
    })
    .refine(
      ({ text, texts, documents }) => [text, texts, documents].filter((field) => field !== undefined).length === 1,
      'give "text" or "texts" or "documents", and only one of them',
    );
}

const givenSpans = z.array(z.unknown()).describe('Each has start and end, and may have a label');
const linkSchema: z.ZodType<Body> = z
  .strictObject({
    lang,
    text: z.string().optional(),
    entities: givenSpans.optional(),
    documents: z
      .array(document.extend({ entities: givenSpans }))
      .max(LIMITS.textsToMatch)
      .optional(),
    offsets,
  })
  .refine(
    ({ text, entities, documents }) => (documents ? text === undefined && !entities : text !== undefined && entities),
    'give "text" with "entities", or "documents"',
  );

export const BODY_SCHEMAS = {
  '/match': bodySchema(LIMITS.textsToMatch),
  '/tag': bodySchema(LIMITS.textsToTag),
  '/link': linkSchema,
  '/explain': z.strictObject({
    lang,
    text: z.string().min(1).max(LONGEST_NAME).describe('One name'),
  }) as z.ZodType<Body>,
};

function parseJson(bytes: Buffer): unknown {
  if (!isUtf8(bytes)) throw new HttpError(400, 'the body is not valid UTF-8');
  const text = bytes.toString();
  try {
    // The first parser refuses keys such as __proto__, but rounds a document's id of 64 bits.
    return withLongNumbers(text, secureJson.parse(text));
  } catch {
    throw new HttpError(400, 'the body is not valid JSON');
  }
}

export function parseBody(route: TextRoute, bytes: Buffer): Body {
  const { data, error } = BODY_SCHEMAS[route].safeParse(parseJson(bytes));
  if (data) return data;
  const tooBig = error.issues.filter(({ code }) => code === 'too_big');
  const issues = tooBig.length > 0 ? tooBig : error.issues;
  const message = issues.map(({ path, message }) => `body/${path.join('/')} ${message}`).join(', ');
  throw new HttpError(tooBig.length > 0 ? 413 : 400, message.slice(0, LONGEST_ERROR));
}

export const textsOf = ({ text, texts, documents }: Body): string[] =>
  texts ?? documents?.map((document) => document.text) ?? [text!];

const span = {
  start: z.int().describe('In the unit that was asked for'),
  end: z.int(),
  text: z.string(),
  label: z.string(),
  ids: z.array(z.string()).describe('Wikidata items, the likeliest first'),
};
const item = z
  .object({ id: z.string(), name: z.string(), description: z.string().nullable(), score: z.number() })
  .nullable()
  .describe('The one Wikidata item that it stands for, with the chance of that');
const warning = z.string().optional().describe('Why the latest version or edits are not served');
const errorBody = z.object({ error: z.string() });

/** A response has the spans of its one text, or `results` with those of each text. */
function responseSchema(head: z.ZodRawShape, spans: z.ZodRawShape): Record<string, z.ZodType> {
  const batch = z.object({ ...head, warning, results: z.array(z.looseObject(spans)) });
  return { 200: z.union([z.object({ ...head, warning, ...spans }), batch]), '4xx': errorBody, '5xx': errorBody };
}

export const RESPONSE_SCHEMAS = {
  '/match': responseSchema(
    { lang: z.string(), version: z.string().describe("The gazetteer's") },
    { matches: z.array(z.object({ ...span, how: z.enum(HOWS) })) },
  ),
  '/tag': responseSchema(
    {
      lang: z.string(),
      version: z.string().optional().describe('Of the gazetteer that the model read'),
      model: z.string(),
    },
    { entities: z.array(z.object({ ...span, score: z.number(), item })) },
  ),
  '/explain': {
    200: z.looseObject({ lang: z.string(), version: z.string(), warning, name: z.string(), kept: z.boolean() }),
    '4xx': errorBody,
    '5xx': errorBody,
  },
  '/link': responseSchema(
    { lang: z.string(), version: z.string().describe("The gazetteer's") },
    { entities: z.array(z.looseObject({ start: span.start, end: span.end, item })) },
  ),
};

/** `found` has the spans of each of the body's texts. */
export function resultsOf(body: Body, field: 'matches' | 'entities', found: Extent[][]): object {
  const results = textsOf(body).map((text, index) => ({
    ...body.documents?.[index],
    [field]: toUnit(text, found[index]!, body.offsets),
  }));
  return body.text === undefined ? { results } : results[0]!;
}

/** Every document is checked before any is linked. */
export async function linkedResultsOf(body: Body, gazetteer: Gazetteer, pause?: Pause): Promise<object> {
  const documents = body.documents ?? [{ text: body.text!, entities: body.entities }];
  const spans = documents.map((given, index) => {
    try {
      return spansIn(given, body.offsets);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new HttpError(400, `body/${body.documents ? `documents/${index}/` : ''}entities ${error.problem.cause}`);
    }
  });
  const results = [];
  for (const [index, { text }] of documents.entries()) {
    await pause?.();
    results.push({ ...body.documents?.[index], entities: await linkSpans(gazetteer, text, spans[index]!, pause) });
  }
  return body.documents ? { results } : results[0]!;
}
