import { keyOfTokens } from '../text/normal-form.js';
import { type Span, spansOf } from './tags.js';

export interface Sentence {
  tokens: string[];
  /** As the file wrote them, in any scheme. Absent from an untagged file. */
  tags?: string[];
  /** For each token, a tagger's confidence in its span, where the file gives one. */
  confidences?: (number | undefined)[];
  /** For each token, the columns between it and its tag. */
  columns?: string[][];
  /** The header's `id`, `domain` and the like. */
  attributes: Record<string, string>;
  /** Whether it is a document's first. Those that follow belong to that document, up to the next that is. */
  startsDocument?: boolean;
  /** Where it starts in its file. */
  line?: number;
}

export interface TaggedSentence extends Sentence {
  tags: string[];
}

export interface Mention extends Span {
  /** The normal form of its text. */
  key: string;
}

export function mentionsOf({ tokens, tags = [] }: Sentence): Mention[] {
  return spansOf(tags).map((span) => ({ ...span, key: keyOfTokens(tokens.slice(span.start, span.end)) }));
}

export function labelsOf(sentences: readonly Pick<Sentence, 'tags'>[]): string[] {
  return [...new Set(sentences.flatMap(({ tags = [] }) => spansOf(tags).map(({ label }) => label)))].sort();
}

export function mentionKeys(sentences: readonly Sentence[]): Set<string> {
  return new Set(sentences.flatMap(mentionsOf).map(({ key }) => key));
}
