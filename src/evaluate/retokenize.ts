import type { TaggedSentence } from '../corpus/sentence.js';

/** The characters of tokens without spaces, which are the same however a text was tokenised. */
export const lettersOf = (tokens: readonly string[]): string => tokens.join('').replace(/[\s\u200b\p{Cc}]/gu, '');

/** Each token's tag, by where the token ends among the characters that are no spaces. */
function tagsByEnd(
  sentences: readonly TaggedSentence[],
): { end: number; tag: string; confidence: number | undefined }[] {
  let end = 0;
  return sentences.flatMap(({ tokens, tags, confidences }) =>
    tokens.map((token, index) => ({
      end: (end += lettersOf([token]).length),
      // A sentence's first tag continues nothing.
      tag: index === 0 && sentences.length > 1 ? tags[0]!.replace(/^I-/, 'B-') : tags[index]!,
      confidence: confidences?.[index],
    })),
  );
}

/** A tag, for one of the pieces that its token is cut into. */
function tagOfPiece(tag: string, isFirst: boolean, isLast: boolean): string {
  if (tag === 'O' || (isFirst && isLast)) return tag;
  if (isFirst && /^[BSU]/.test(tag)) return `B${tag.slice(1)}`;
  return `${isLast && /^[ESLU]/.test(tag) ? 'E' : 'I'}${tag.slice(1)}`;
}

/** Two runs of sentences with the same characters, as one sentence with the token boundaries of both, and two taggings. */
export function retokenize(
  gold: readonly TaggedSentence[],
  predicted: readonly TaggedSentence[],
): [gold: TaggedSentence, predicted: string[], confidences: (number | undefined)[]] {
  const sides = [gold, predicted].map(tagsByEnd);
  const ends = [...new Set(sides.flat().map(({ end }) => end))].filter(Boolean).sort((a, b) => a - b);
  const letters = lettersOf(gold.flatMap(({ tokens }) => tokens));
  const [goldPieces, predictedPieces] = sides.map((tokens) => {
    let index = 0;
    return ends.map((end, piece) => {
      while (tokens[index]!.end < end) index++;
      const isFirst = (ends[piece - 1] ?? 0) === (tokens[index - 1]?.end ?? 0);
      return { ...tokens[index]!, tag: tagOfPiece(tokens[index]!.tag, isFirst, end === tokens[index]!.end) };
    });
  });
  const tokens = ends.map((end, piece) => letters.slice(ends[piece - 1] ?? 0, end));
  const { attributes, line, startsDocument } = gold[0]!;
  return [
    { tokens, tags: goldPieces!.map(({ tag }) => tag), attributes, line, startsDocument },
    predictedPieces!.map(({ tag }) => tag),
    predictedPieces!.map(({ confidence }) => confidence),
  ];
}
