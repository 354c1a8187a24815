import { InputError } from '../platform/errors.js';
import { writeWhole } from '../platform/files.js';
import { displayName, type Line, readLines } from '../platform/lines.js';
import { keyOfTokens } from '../text/normal-form.js';
import { conllParser, formatConll } from './conll.js';
import { formatJsonl, parseJsonl } from './jsonl.js';
import type { Sentence, TaggedSentence } from './sentence.js';
import { TAG_FIX } from './tags.js';

export const FORMATTERS = { conll: formatConll, jsonl: formatJsonl };
export type CorpusFormat = keyof typeof FORMATTERS;

/** A file that is streamed shows its layout in this many lines. */
const SAMPLE_LINES = 10_000;

function parserFor(sample: readonly Line[], file: string): (lines: readonly Line[]) => Sentence[] {
  const name = displayName(file);
  const first = sample.find(({ text }) => text.trim())?.text ?? '';
  const isJson = /\.(?:jsonl?|ndjson)$/i.test(file) || /^\s*\{\s*"[^"]+"\s*:/.test(first);
  return isJson ? (lines) => parseJsonl(lines, name) : conllParser(sample, name);
}

/** The sentences of CoNLL or JSON Lines, whichever the file holds, some at a time. */
export async function* streamCorpus(file: string, linesAtOnce = SAMPLE_LINES): AsyncGenerator<Sentence[]> {
  let parse: ReturnType<typeof parserFor> | undefined;
  let [lines, sentences] = [[] as Line[], [] as Sentence[]];
  for await (const batch of readLines(file)) {
    for (const line of batch) lines.push(line);
    if (lines.length < linesAtOnce) continue;
    sentences = sentences.concat((parse ??= parserFor(lines, file))(lines));
    lines = [];
    // The last may have rows yet to come.
    yield sentences.splice(0, sentences.length - 1);
  }
  sentences = sentences.concat((parse ?? parserFor(lines, file))(lines));
  if (sentences.length === 0) {
    throw new InputError({
      file: displayName(file),
      cause: 'the file is empty: it has no sentences',
      fix: 'give a CoNLL or JSON Lines corpus',
    });
  }
  yield sentences;
}

export async function readCorpus(file: string): Promise<Sentence[]> {
  const parts: Sentence[][] = [];
  for await (const part of streamCorpus(file, Infinity)) parts.push(part);
  return parts.flat();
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
