import { InputError } from '../platform/errors.js';
import { writeWhole } from '../platform/files.js';
import { displayName, type Line, readLines } from '../platform/lines.js';
import { keyOfTokens } from '../text/normal-form.js';
import { formatConll, parseConll } from './conll.js';
import { formatJsonl, parseJsonl } from './jsonl.js';
import type { Sentence, TaggedSentence } from './sentence.js';
import { TAG_FIX } from './tags.js';

export const FORMATTERS = { conll: formatConll, jsonl: formatJsonl };
export type CorpusFormat = keyof typeof FORMATTERS;

/** Reads CoNLL or JSON Lines, whichever the file holds. */
export async function readCorpus(file: string): Promise<Sentence[]> {
  const lines: Line[] = [];
  for await (const batch of readLines(file)) for (const line of batch) lines.push(line);
  const name = displayName(file);
  const first = lines.find(({ text }) => text.trim())?.text ?? '';
  const isJson = /\.(?:jsonl?|ndjson)$/i.test(file) || /^\s*\{\s*"[^"]+"\s*:/.test(first);
  const sentences = isJson ? parseJsonl(lines, name) : parseConll(lines, name);
  if (sentences.length === 0) {
    throw new InputError({
      file: name,
      cause: 'the file is empty: it has no sentences',
      fix: 'give a CoNLL or JSON Lines corpus',
    });
  }
  return sentences;
}

export function requireTags(sentences: Sentence[], file: string): TaggedSentence[] {
  const untagged = sentences.find(({ tags }) => !tags);
  if (!untagged) return sentences as TaggedSentence[];
  throw new InputError({
    file: displayName(file),
    line: untagged.line,
    cause: 'the sentences have no tags',
    fix: `${TAG_FIX}, in the last column`,
  });
}

export async function readTaggedCorpus(file: string): Promise<TaggedSentence[]> {
  return requireTags(await readCorpus(file), file);
}

export async function readTrainingCorpus(file: string): Promise<TaggedSentence[]> {
  const sentences = await readTaggedCorpus(file);
  if (sentences.some(({ tags }) => tags.some((tag) => tag !== 'O'))) return sentences;
  throw new InputError({
    file: displayName(file),
    cause: 'every tag is O, so there is nothing to learn',
    fix: 'give a corpus with entities in it',
  });
}

export function writeCorpus(file: string, sentences: readonly Sentence[], format: CorpusFormat): Promise<void> {
  return writeWhole(
    file,
    sentences.map((sentence) => FORMATTERS[format](sentence)),
  );
}

/** One each to learn from, to choose the weights by, and to score on. */
const FEWEST_SENTENCES = 3;

export function requireSize(sentences: TaggedSentence[], file: string): TaggedSentence[] {
  const distinct = new Set(sentences.map(({ tokens }) => keyOfTokens(tokens))).size;
  if (distinct >= FEWEST_SENTENCES) return sentences;
  const cause = `training needs ${FEWEST_SENTENCES} different sentences at the very least, and this has ${distinct}`;
  throw new InputError({
    file: displayName(file),
    cause,
    fix: 'give a larger corpus, with a blank line between sentences',
  });
}
