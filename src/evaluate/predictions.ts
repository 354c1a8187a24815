import { readCorpus, requireTags } from '../corpus/files.js';
import type { TaggedSentence } from '../corpus/sentence.js';
import { isTag } from '../corpus/tags.js';
import { InputError, quote } from '../platform/errors.js';
import { displayName } from '../platform/lines.js';

export interface Predictions {
  tags: string[][];
  warnings: string[];
}

const ALIGNMENT_FIX = 'predict one tag for each gold token, with the same sentences in the same order';

function checkAlignment(gold: readonly TaggedSentence[], predicted: readonly TaggedSentence[], file: string): void {
  predicted.forEach(({ tags, line }, index) => {
    const expected = gold[index];
    if (expected?.tags.length === tags.length) return;
    const cause = expected
      ? `sentence ${index + 1} has ${tags.length} tokens, and the gold one (line ${expected.line}) has ${expected.tags.length}`
      : `there are ${predicted.length} sentences, and gold has only ${gold.length}`;
    throw new InputError({ file, line, cause, fix: ALIGNMENT_FIX });
  });
  if (predicted.length < gold.length) {
    const cause = `the file ends after ${predicted.length} sentences, and gold has ${gold.length}`;
    throw new InputError({ file, line: predicted.at(-1)?.line, cause, fix: ALIGNMENT_FIX });
  }
}

function spellingWarnings(
  gold: readonly TaggedSentence[],
  predicted: readonly TaggedSentence[],
  file: string,
): string[] {
  const differences = predicted.flatMap(({ tokens, line }, index) =>
    tokens
      .map((token, place) => ({ token, expected: gold[index]!.tokens[place]!, line }))
      .filter(({ token, expected }) => token.normalize() !== expected.normalize()),
  );
  const first = differences[0];
  if (!first) return [];
  const example = `first ${quote(first.token)} for ${quote(first.expected)} in the sentence at line ${first.line}`;
  return [
    `${file}: ${differences.length} tokens are spelled differently from gold, ${example}; tags are scored by position`,
  ];
}

/** Reads a corpus, or a file of tags alone as MultiCoNER submissions are, and checks that it lines up with gold. */
export async function readPredictions(file: string, gold: readonly TaggedSentence[]): Promise<Predictions> {
  const sentences = await readCorpus(file);
  const tagsAlone = sentences.every(({ tokens, tags }) => !tags && tokens.every(isTag));
  const predicted = tagsAlone
    ? sentences.map((sentence) => ({ ...sentence, tags: sentence.tokens }))
    : requireTags(sentences, file);
  checkAlignment(gold, predicted, displayName(file));
  return {
    tags: predicted.map(({ tags }) => tags),
    warnings: tagsAlone ? [] : spellingWarnings(gold, predicted, displayName(file)),
  };
}
