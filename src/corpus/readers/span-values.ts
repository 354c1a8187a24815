import { quote } from '../../platform/errors.js';
import { formatJson, isObject } from '../../platform/json-records.js';
import { tidyName } from '../../text/names.js';
import { fromUnit, OFFSET_UNITS, type OffsetUnit } from '../../text/offsets.js';
import type { Extent } from '../../text/tokens.js';
import type { DocumentSpan } from '../document.js';
import type { Span } from '../tags.js';
import { inputError, type Source } from './reader.js';
import { badTagProblem } from './tag-values.js';

export const UNIT_NAMES: Record<OffsetUnit, string> = { utf16: 'UTF-16 units', codepoints: 'code points' };
const SPAN_FIX = 'write a span as {"start": 3, "end": 8, "label": "LOC"} or [3, 8, "LOC"], with the end excluded';
const INSIDE_WORD = /^(?:[\p{L}\p{N}]{2}|[\ud800-\udbff][\udc00-\udfff])$/u;

/** With the text that the file says it covers, if it says. */
interface WrittenExtent extends Extent {
  text?: string | undefined;
}

type WrittenSpan = WrittenExtent & DocumentSpan;

/** A request has no file. */
interface SpanSource {
  file?: string | undefined;
  tally(what: string, line: number): void;
}

export function partsOf(value: unknown): { start: unknown; end: unknown; labels: unknown[]; text?: unknown } {
  if (Array.isArray(value)) return { start: value[0], end: value[1], labels: [value[2]] };
  const fields = isObject(value) ? value : {};
  const label = fields.label ?? fields.labels ?? fields.type ?? fields.entity_group ?? fields.entity ?? fields.tag;
  return {
    start: fields.start ?? fields.start_offset,
    end: fields.end ?? fields.end_offset,
    labels: [label].flat(),
    text: fields.text,
  };
}

export function isSpanValue(value: unknown): boolean {
  const { start, end, labels } = partsOf(value);
  return start !== undefined && end !== undefined && labels[0] !== undefined;
}

export function extentOfValue(value: unknown, source: SpanSource, line: number | undefined): WrittenExtent {
  const { start, end, text } = partsOf(value);
  const [from, to] = [start, end].map((offset) => (typeof offset === 'string' && offset.trim() ? +offset : offset));
  if (!Number.isInteger(from) || !Number.isInteger(to))
    throw inputError(source, line, `${quote(formatJson(value) ?? '')} is not a span`, SPAN_FIX);
  return { start: from as number, end: to as number, text: typeof text === 'string' ? text : undefined };
}

function spansOfValue(value: unknown, source: Source, line: number): WrittenSpan[] {
  const extent = extentOfValue(value, source, line);
  const { labels } = partsOf(value);
  if (labels.length === 0) throw inputError(source, line, `${quote(formatJson(value))} has no label`, SPAN_FIX);
  const confidence = isObject(value) && typeof value.score === 'number' && { confidence: value.score };
  return labels.flatMap((given) => {
    const { tagNames } = source.layout;
    const name = typeof given === 'number' ? tagNames?.[given] : given;
    if (name === undefined && typeof given === 'number')
      throw inputError(source, line, ...badTagProblem(`${given}`, tagNames));
    const label = typeof name === 'string' ? tidyName(name) : '';
    if (!label) throw inputError(source, line, `${quote(formatJson(value))} has no label`, SPAN_FIX);
    return label === 'O' ? [] : { ...extent, label, ...confidence };
  });
}

const isWithin = (text: string, { start, end }: Extent): boolean => start >= 0 && start <= end && end <= text.length;

/** Label Studio writes a line break in a span's text as \n. */
const squeezed = (text: string): string =>
  text
    .replace(/\s|\\n/g, '')
    .normalize()
    .toLowerCase();

const covers = (text: string, span: WrittenExtent): boolean =>
  span.text === undefined || squeezed(span.text) === squeezed(text.slice(span.start, span.end));

/** How badly spans fit a text: by running past it or covering other words, and else by their edges. */
function alignmentPenalty(text: string, spans: readonly WrittenExtent[]): number {
  const isAwkward = (span: WrittenExtent): boolean =>
    /^\s|\s$/.test(text.slice(span.start, span.end)) ||
    [span.start, span.end].some((edge) => edge > 0 && INSIDE_WORD.test(text.slice(edge - 1, edge + 1)));
  const wrong = spans.filter((span) => !isWithin(text, span) || !covers(text, span)).length;
  return wrong * (spans.length + 1) + spans.filter(isAwkward).length;
}

/** Whether spans that fit a text badly would fit its list of tokens, which they then most likely count. */
export function seemToCountTokens(text: string, spans: readonly Span[], tokens: unknown): boolean {
  const isList = Array.isArray(tokens) && typeof tokens[0] === 'string';
  return isList && spans.every(({ end }) => end <= tokens.length) && alignmentPenalty(text, spans) > 0;
}

/**
 * A record's spans as string indexes. Scripts write any tool's format in their own language's unit, so a document whose
 * spans fit the other unit better is read in that.
 */
export function placeSpans<Written extends WrittenExtent>(
  text: string,
  written: Written[],
  unit: OffsetUnit,
  source: SpanSource,
  line: number | undefined,
): Omit<Written, 'text'>[] {
  const otherUnit = OFFSET_UNITS.find((candidate) => candidate !== unit)!;
  const usual = fromUnit(text, written, unit);
  const other = fromUnit(text, written, otherUnit);
  const spans = usual !== other && alignmentPenalty(text, other) < alignmentPenalty(text, usual) ? other : usual;
  if (spans !== usual) source.tally(`documents count in ${UNIT_NAMES[otherUnit]}, and are read so`, line ?? 0);
  return spans.map((span, index) => {
    const given = `${written[index]!.start} to ${written[index]!.end}`;
    if (!isWithin(text, span)) throw inputError(source, line, `${given} is not a stretch of the text`, SPAN_FIX);
    const { text: covered, ...placed } = span;
    if (covers(text, span)) return placed;
    const cause = `${given} covers ${quote(text.slice(span.start, span.end))}, and the span says ${quote(covered!)}`;
    throw inputError(source, line, cause, 'count from 0, with the end excluded, in the text as the file has it');
  });
}

export function readSpans(
  text: string,
  values: readonly unknown[],
  unit: OffsetUnit,
  source: Source,
  line: number,
): DocumentSpan[] {
  const written = values.flatMap((value) => spansOfValue(value, source, line));
  return placeSpans(text, written, unit, source, line);
}
