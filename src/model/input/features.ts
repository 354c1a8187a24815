import { mentionsOf } from '../../corpus/sentence.js';
import { isGenerated, isQuery } from '../../corpus/provenance.js';
import { sameExtent, sameSpan } from '../../corpus/tags.js';
import { featuresOf, type How, type Match } from '../../gazetteer/match/matcher.js';
import { getOrCreate, mean, range } from '../../platform/collections.js';
import type { Random } from '../../platform/random.js';
import type { WordFeatures } from './batch.js';
import type { TrainingSentence } from './partial-labels.js';

/** Unlabelled text got its labels from its matches. With these all in view, a model would learn only to copy them. */
const HIDDEN_IN_TEXT = 0.7;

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
 * Gives a training sentence's matches, with some hidden at random. Queries take their names from the gazetteer, so a
 * model would learn that it covers every query. `hidesInQueries` hides them until they are covered as real mentions are.
 */
export function matchDropout(
  sentences: readonly TrainingSentence[],
  matches: readonly Match[][],
  hidesInQueries: boolean,
): (sentence: number, random: Random) => Match[] {
  function coverageIn(isCounted: (sentence: TrainingSentence) => boolean): Map<string, number> {
    const hits = new Map<string, number[]>();
    sentences.forEach((sentence, index) => {
      for (const mention of isCounted(sentence) ? mentionsOf(sentence) : [])
        getOrCreate(hits, mention.label, () => []).push(
          Number(matches[index]!.some((match) => sameSpan(match, mention))),
        );
    });
    return new Map([...hits].map(([label, all]) => [label, mean(all)]));
  }
  const real = coverageIn((sentence) => !isGenerated(sentence));
  const inQueries = coverageIn(isQuery);
  const keptShare = (label: string): number => (real.get(label) ?? Infinity) / inQueries.get(label)!;

  return (index, random) => {
    const sentence = sentences[index]!;
    if (sentence.tagWeights) {
      const hidden = mentionsOf(sentence).filter(() => random() < HIDDEN_IN_TEXT);
      return matches[index]!.filter(
        (match) => !hidden.some(({ start, end }) => match.start < end && start < match.end),
      );
    }
    if (!hidesInQueries || !isQuery(sentence)) return matches[index]!;
    const hidden = mentionsOf(sentence).filter(({ label }) => random() >= keptShare(label));
    return matches[index]!.filter((match) => !hidden.some((mention) => sameExtent(match, mention)));
  };
}
