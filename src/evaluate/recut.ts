import type { TaggedSentence } from '../corpus/sentence.js';

/** What is left of tokens however a text was cut. */
export const lettersOf = (tokens: readonly string[]): string => tokens.join('').replace(/[\s\u200b\p{Cc}]/gu, '');

/** Each token's tag, by where the token ends among the characters that are no spaces. */
function tagsByEnd(sentences: readonly TaggedSentence[]): { end: number; tag: string }[] {
  let end = 0;
  return sentences.flatMap(({ tokens, tags }) =>
    tokens.map((token, place) => ({
      end: (end += lettersOf([token]).length),
      // A sentence's first tag continues nothing.
      tag: place === 0 && sentences.length > 1 ? tags[0]!.replace(/^I-/, 'B-') : tags[place]!,
    })),
  );
}

/** A tag, for one of the pieces that its token is cut into. */
function tagOfPiece(tag: string, isFirst: boolean, isLast: boolean): string {
  if (tag === 'O' || (isFirst && isLast)) return tag;
  if (isFirst && /^[BSU]/.test(tag)) return `B${tag.slice(1)}`;
  return `${isLast && /^[ESLU]/.test(tag) ? 'E' : 'I'}${tag.slice(1)}`;
}

/** Two runs of sentences with the same characters, as one sentence that is cut wherever either is, and its two taggings. */
export function recut(
  gold: readonly TaggedSentence[],
  predicted: readonly TaggedSentence[],
): [gold: TaggedSentence, predicted: string[]] {
  const sides = [gold, predicted].map(tagsByEnd);
  const ends = [...new Set(sides.flat().map(({ end }) => end))].filter(Boolean).sort((a, b) => a - b);
  const letters = lettersOf(gold.flatMap(({ tokens }) => tokens));
  const [goldTags, predictedTags] = sides.map((tokens) => {
    let place = 0;
    return ends.map((end, piece) => {
      while (tokens[place]!.end < end) place++;
      const isFirst = (ends[piece - 1] ?? 0) === (tokens[place - 1]?.end ?? 0);
      return tagOfPiece(tokens[place]!.tag, isFirst, end === tokens[place]!.end);
    });
  });
  const tokens = ends.map((end, piece) => letters.slice(ends[piece - 1] ?? 0, end));
  return [{ tokens, tags: goldTags!, attributes: gold[0]!.attributes }, predictedTags!];
}
