import { joinAcross, splitSentences } from '../../text/sentences.js';
import { type Extent, FINE_STYLE, tokenize } from '../../text/tokens.js';
import { checkDocumentSize, type Document, DOCUMENT_ID, type DocumentSpan } from '../document.js';
import type { Sentence } from '../sentence.js';
import { sameSpan, type Span, tagsOf } from '../tags.js';
import { attributesOf, type Source } from './reader.js';

const byPlace = (a: Span, b: Span): number => a.start - b.start || b.end - a.end;

/** A token has one tag, so of spans that overlap, the first and longest is kept. The spaces at its edges are not. */
function flatten(text: string, spans: readonly DocumentSpan[], tally: (what: string) => void): DocumentSpan[] {
  const trimmed = spans.flatMap((span) => {
    const words = text.slice(span.start, span.end).replace(/[\u200b\p{Cc}]/gu, ' ');
    const start = span.end - words.trimStart().length;
    const end = span.start + words.trimEnd().length;
    // An accent stays with its letter.
    if (start < span.end) return { ...span, start, end: end + /^\p{M}*/u.exec(text.slice(end, end + 8))![0].length };
    tally('mentions of no text are left out');
    return [];
  });
  const flat: DocumentSpan[] = [];
  for (const span of trimmed.sort(byPlace)) {
    const last = flat.at(-1);
    if (!last || span.start >= last.end) flat.push(span);
    else if (!sameSpan(span, last)) tally('spans that overlap an earlier or longer one get no tags');
  }
  return flat;
}

/** A corpus's token has no space or control character in it, though a tag of HTML may. */
function tokensOf(text: string, { start: from, end: to }: Extent): Extent[] {
  return tokenize(text.slice(from, to), FINE_STYLE).flatMap(({ text: token, start, end }) =>
    /^[<\p{Cc}]/u.test(token)
      ? Array.from(token.matchAll(/[^\s\u200b\p{Cc}]+/gu), ({ 0: word, index }) => ({
          start: from + start + index,
          end: from + start + index + word.length,
        }))
      : { start: from + start, end: from + end },
  );
}

/** Cuts the tokens that an edge of a span runs through, so that the span keeps its extent. */
function tagTokens(
  tokens: readonly Extent[],
  spans: readonly DocumentSpan[],
  onCut: () => void,
): [Extent[], Pick<Sentence, 'tags' | 'confidences'>] {
  const edges = spans.flatMap((span) => [span.start, span.end].map((offset) => ({ offset, span })));
  const pieces: Extent[] = [];
  const cutting = new Set<Span>();
  const piecesBefore: number[] = [];
  for (const token of tokens) {
    let { start } = token;
    for (let edge; (edge = edges[piecesBefore.length]) && edge.offset < token.end; piecesBefore.push(pieces.length)) {
      if (edge.offset > token.start) cutting.add(edge.span);
      if (edge.offset > start) pieces.push({ start, end: (start = edge.offset) });
    }
    pieces.push({ start, end: token.end });
  }
  cutting.forEach(onCut);
  const placeOf = (edge: number): number => piecesBefore[edge] ?? pieces.length;
  const placed = spans.map((span, index) => ({ ...span, start: placeOf(2 * index), end: placeOf(2 * index + 1) }));
  const whole = placed.filter(({ start, end }) => start < end);
  const tags = tagsOf(whole, pieces.length);
  if (whole.every(({ confidence }) => confidence === undefined)) return [pieces, { tags }];
  const confidences = new Array<number | undefined>(pieces.length).fill(undefined);
  for (const { start, end, confidence } of whole) confidences.fill(confidence, start, end);
  return [pieces, { tags, confidences }];
}

/**
 * Gives a text and its spans their sentences, tokens and tags. No sentence ends inside a span. `given` has each
 * sentence's tokens, from a format that has them.
 */
export function documentOfSpans(
  document: Omit<Document, 'sentences' | 'spans'> & { spans?: DocumentSpan[] | undefined },
  source: Source,
  line: number,
  given?: readonly Extent[][],
): Document {
  const { id, text, metadata } = document;
  checkDocumentSize(Buffer.byteLength(text), { file: source.file, line });
  const tally = (what: string): void => source.tally(what, line);
  const flat = flatten(text, document.spans ?? [], tally);
  const extents =
    given?.map((tokens) => ({ start: tokens[0]!.start, end: tokens.at(-1)!.end })) ?? splitSentences(text);
  const givenTokens = given?.flat();
  let nextSpan = 0;
  let nextToken = 0;

  const sentences = joinAcross(extents, flat).flatMap((extent): Sentence[] => {
    const firstSpan = nextSpan;
    const firstToken = nextToken;
    while ((flat[nextSpan]?.start ?? Infinity) < extent.end) nextSpan++;
    while ((givenTokens?.[nextToken]?.start ?? Infinity) < extent.end) nextToken++;
    const [pieces, tagged] = tagTokens(
      givenTokens?.slice(firstToken, nextToken) ?? tokensOf(text, extent),
      flat.slice(firstSpan, nextSpan),
      () => tally('spans begin or end inside a word, which is cut there'),
    );
    const tokens = pieces.map(({ start, end }) => text.slice(start, end));
    return tokens.length > 0 ? [{ tokens, ...(document.spans && tagged), attributes: {}, line }] : [];
  });

  const attributes = attributesOf({ [sentences.length > 1 ? DOCUMENT_ID : 'id']: id, ...metadata });
  // Scores are broken down by these.
  const inherited = attributesOf({ domain: metadata.domain, lang: metadata.lang });
  sentences.forEach((sentence, index) =>
    Object.assign(sentence, index === 0 ? { attributes, startsDocument: true } : { attributes: inherited }),
  );
  return {
    ...document,
    spans: document.spans?.map(({ start, end, label }) => ({ start, end, label })).sort(byPlace),
    sentences,
  };
}
