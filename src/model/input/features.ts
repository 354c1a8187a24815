import { mentionsOf } from '../../corpus/sentence.js';
import { isGenerated } from '../../corpus/provenance.js';
import { sameExtent, sameSpan } from '../../corpus/tags.js';
import { featuresOf, type How, type Match } from '../../gazetteer/match/matcher.js';
import { getOrCreate, mean, range } from '../../platform/collections.js';
import type { Random } from '../../platform/random.js';
import type { WordFeatures } from './batch.js';
import type { TrainingSentence } from './partial-labels.js';

/** Unlabelled text got its labels from its matches. With these all in view, a model would learn only to copy them. */
const HIDDEN_IN_TEXT = Number(process.env.X_HIDE ?? 0.6);

/** Matches found in these ways are less sure than the others, and are marked as such. */
const MARKED: readonly How[] = ['inflection', 'sound'];

/** One feature for each tag, and for each kind in `MARKED` one more for each B- and I- tag. */
export const featureCount = (tags: number): number => tags + MARKED.length * (tags - 1);

export const multiHot = (active: readonly number[], width: number): number[] =>
  range(width).map((feature) => Number(active.includes(feature)));

/** A tag is marked where no unmarked match gives it too. Matches with a label that the model lacks are left out. */
export function wordFeatures(matches: readonly Match[], length: number, tags: readonly string[]): WordFeatures {
  const tagsFrom = (subset: readonly Match[]): number[][] =>
    featuresOf(subset, length).map((active) => active.map((tag) => tags.indexOf(tag)));
  const known = matches.filter(({ label }) => tags.includes(`B-${label}`));
  const all = tagsFrom(known);
  const unmarked = known.filter(({ how }) => !MARKED.includes(how));
  if (unmarked.length === known.length) return all;
  const sure = tagsFrom(unmarked);
  const marked = MARKED.map((mark) => tagsFrom(known.filter(({ how }) => how === mark)));
  return all.map((active, word) => [
    ...active,
    ...marked.flatMap((words, mark) =>
      words[word]!.filter((tag) => tag > 0 && !sure[word]!.includes(tag)).map(
        (tag) => tag + (mark + 1) * (tags.length - 1),
      ),
    ),
  ]);
}

/**
 * Generated sentences take their names from the gazetteer, so it covers them all, and a model that saw only that
 * would trust it too far. This hides their names' matches until they are covered as often as real mentions are.
 */
export function matchDropout(
  sentences: readonly TrainingSentence[],
  matches: readonly Match[][],
  hidesGenerated: boolean,
): (sentence: number, random: Random) => Match[] {
  const real = new Map<string, number[]>();
  const generated = new Map<string, number[]>();
  sentences.forEach((sentence, index) => {
    for (const mention of sentence.tagWeights ? [] : mentionsOf(sentence)) {
      const covered = matches[index]!.some((match) => sameSpan(match, mention));
      getOrCreate(isGenerated(sentence) ? generated : real, mention.label, () => []).push(Number(covered));
    }
  });
  const keptShare = new Map(
    [...generated].map(([label, hits]) => [label, mean(hits) > 0 ? mean(real.get(label) ?? hits) / mean(hits) : 1]),
  );

  return (index, random) => {
    if (sentences[index]!.tagWeights) {
      const hidden = mentionsOf(sentences[index]!).filter(() => random() < HIDDEN_IN_TEXT);
      return matches[index]!.filter((match) => !hidden.some(({ start, end }) => match.start < end && start < match.end));
    }
    if (!hidesGenerated || process.env.X_NOGEN || !isGenerated(sentences[index]!)) return matches[index]!;
    const hidden = mentionsOf(sentences[index]!).filter(({ label }) => random() >= keptShare.get(label)!);
    return matches[index]!.filter((match) => !hidden.some((mention) => sameExtent(match, mention)));
  };
}
