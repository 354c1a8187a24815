import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { isGenerated } from '../corpus/provenance.js';
import { sameExtent, type Span } from '../corpus/tags.js';
import { featuresOf } from '../gazetteer/matcher.js';
import { getOrCreate, mean } from '../platform/collections.js';
import type { Random } from '../platform/random.js';
import type { WordFeatures } from './batch.js';

/** Matches with a label that the model lacks are left out. */
export function wordFeatures(matches: readonly Span[], length: number, tags: readonly string[]): WordFeatures {
  const known = matches.filter(({ label }) => tags.includes(`B-${label}`));
  return featuresOf(known, length).map((own) => own.map((tag) => tags.indexOf(tag)));
}

/**
 * Generated sentences take their names from the gazetteer, so it covers them all, and a model that saw only that
 * would trust it too far. This hides their names' matches until they are covered as often as real mentions are.
 */
export function matchThinner(
  sentences: readonly Sentence[],
  matches: readonly Span[][],
): (sentence: number, random: Random) => Span[] {
  const [real, generated] = [new Map<string, number[]>(), new Map<string, number[]>()];
  sentences.forEach((sentence, index) => {
    for (const mention of mentionsOf(sentence)) {
      const covered = matches[index]!.some((match) => match.label === mention.label && sameExtent(match, mention));
      getOrCreate(isGenerated(sentence) ? generated : real, mention.label, () => []).push(Number(covered));
    }
  });
  const keptShare = new Map(
    [...generated].map(([label, own]) => [label, mean(own) > 0 ? mean(real.get(label) ?? own) / mean(own) : 1]),
  );

  return (index, random) => {
    if (!isGenerated(sentences[index]!)) return matches[index]!;
    const hidden = mentionsOf(sentences[index]!).filter(({ label }) => random() >= keptShare.get(label)!);
    return matches[index]!.filter((match) => !hidden.some((mention) => sameExtent(match, mention)));
  };
}
