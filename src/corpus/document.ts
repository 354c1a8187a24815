import { InputError, type Problem } from '../platform/errors.js';
import type { JsonObject } from '../platform/json-records.js';
import { UNSPACED } from '../text/scripts.js';
import type { Extent } from '../text/tokens.js';
import { isGenerated } from './provenance.js';
import type { Sentence } from './sentence.js';
import { type Span, spansOf } from './tags.js';

export const DOCUMENT_BYTES = 10 * 2 ** 20;
/** A longer run of tokenised sentences is read in parts of this many, so that memory stays bounded. */
const MAX_SENTENCES = 1000;
/** The attribute that names a sentence's document. */
export const DOCUMENT_ID = 'doc_id';
const DOCUMENT_IDS = [DOCUMENT_ID, 'document_id', 'docid'];
/** Any reader takes a blank line for a sentence's end. */
const BETWEEN_SENTENCES = '\n\n';

export interface DocumentSpan extends Span {
  /** That of the tagger which found it. */
  confidence?: number;
}

/** What every reader of corpora yields. A sentence that belongs to no document is one. */
export interface Document {
  /** As the file has it, if it has one. */
  id?: unknown;
  /** The file's own, or else the tokens written out. */
  text: string;
  /** The file's other fields. */
  metadata: JsonObject;
  /** String indexes into `text`, by their starts. They may overlap. Absent from an unlabelled document. */
  spans?: Span[] | undefined;
  sentences: Sentence[];
  /** Whether its spans are yet to be checked by an annotator. */
  isPredicted?: boolean;
}

export function checkDocumentSize(bytes: number, location: Pick<Problem, 'file' | 'line'>): void {
  if (bytes <= DOCUMENT_BYTES) return;
  const cause = `the document is longer than the limit of ${DOCUMENT_BYTES / 2 ** 20} MiB`;
  throw new InputError({ ...location, cause, fix: 'split it into several' });
}

export const documentIdOf = ({ attributes }: Sentence): string | undefined =>
  DOCUMENT_IDS.map((key) => attributes[key]).find(Boolean);

/** Where the tokens stand in a text, if it holds them and nothing else. */
function alignedWith(text: string, tokens: readonly string[]): Extent[] | undefined {
  const extents: Extent[] = [];
  let end = 0;
  for (const token of tokens) {
    const start = text.indexOf(token, end);
    if (start < 0 || text.slice(end, start).trim()) return undefined;
    extents.push({ start, end: (end = start + token.length) });
  }
  return text.slice(end).trim() ? undefined : extents;
}

const isUnspaced = (token: string): boolean => token.charCodeAt(0) > 0xdff && UNSPACED.test(token);

/** A sentence as its header has it, or else its tokens with spaces, in the scripts that have those. */
export function detokenize({ tokens, attributes }: Sentence): { text: string; extents: Extent[] } {
  const aligned = attributes.text && alignedWith(attributes.text, tokens);
  if (aligned) return { text: attributes.text!, extents: aligned };
  let text = '';
  const extents = tokens.map((token, index) => {
    if (index > 0 && !(isUnspaced(token) && isUnspaced(tokens[index - 1]!))) text += ' ';
    text += token;
    return { start: text.length - token.length, end: text.length };
  });
  return { text, extents };
}

export function documentOfTokens(sentences: Sentence[]): Document {
  const spans: Span[] = [];
  let text = '';
  for (const sentence of sentences) {
    if (text) text += BETWEEN_SENTENCES;
    const { text: sentenceText, extents } = detokenize(sentence);
    for (const { start, end, label } of spansOf(sentence.tags ?? []))
      spans.push({ start: text.length + extents[start]!.start, end: text.length + extents[end - 1]!.end, label });
    text += sentenceText;
  }
  const first = sentences[0]!;
  const { id, text: header, [DOCUMENT_ID]: documentId, ...attributes } = first.attributes;
  const shared = Object.entries(attributes).filter(([key, value]) =>
    sentences.every((sentence) => sentence.attributes[key] === value),
  );
  return {
    id: documentIdOf(first) ?? (sentences.length === 1 ? id : undefined),
    text,
    metadata: Object.fromEntries(shared),
    spans: first.tags && spans,
    sentences,
  };
}

/** Gathers tokenised sentences into documents, by their marks and ids. */
export class DocumentBuilder {
  private open: Sentence[] = [];
  private finished: Document[] = [];
  private isInDocument = false;
  private id: string | undefined;

  /** `isMarked` says that the file is known to hold documents, so that the first needs no mark. */
  constructor(private isMarked = false) {}

  add(sentence: Sentence): void {
    const id = documentIdOf(sentence);
    if (this.isMarked || (id !== undefined && id !== this.id)) sentence.startsDocument = true;
    this.isMarked = false;
    this.id = id ?? this.id;
    this.isInDocument = !isGenerated(sentence) && (this.isInDocument || sentence.startsDocument === true);
    if (!this.isInDocument || sentence.startsDocument || this.open.length === MAX_SENTENCES) this.close();
    this.open.push(sentence);
    if (!this.isInDocument) this.close();
  }

  close(): void {
    if (this.open.length > 0) this.finished.push(documentOfTokens(this.open));
    this.open = [];
  }

  /** Those that were finished since the last call. */
  take(): Document[] {
    return this.finished.splice(0);
  }
}

/** The sentences of each document, in a list that readers gave. */
export function groupByDocument<S extends Sentence>(sentences: readonly S[]): S[][] {
  const groups: S[][] = [];
  for (const sentence of sentences) {
    const last = groups.at(-1);
    if (last?.[0]!.startsDocument && !sentence.startsDocument) last.push(sentence);
    else groups.push([sentence]);
  }
  return groups;
}

/** The reverse. If any has several sentences, each is marked, so that none is taken for a part of the one before. */
export function ungroup<S extends Sentence>(groups: readonly (readonly S[])[]): S[] {
  const hasDocuments = groups.some((group) => group.length > 1);
  return groups.flatMap((group) =>
    group.map((sentence, index) =>
      hasDocuments && index === 0 && !sentence.startsDocument ? { ...sentence, startsDocument: true } : sentence,
    ),
  );
}
