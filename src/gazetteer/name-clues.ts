import { normalForm } from '../text/normal-form.js';
import { UNSPACED } from '../text/scripts.js';
import type { Naming } from '../wikidata/naming.js';
import { logit } from './logistic.js';
import type { Usage, Usages } from './usage.js';

const WORD = new RegExp(`${UNSPACED.source}|(?:(?!${UNSPACED.source})\\S)+`, 'gu');
/** An article or a preposition, most likely: "The Town", "In A". */
const SHORT_START = /^[a-z]{1,3} /i;
const ASCII = /^[ -~]*$/;

/** What is known of a name under one label, apart from how the corpus uses that very name. */
export interface Prospect {
  label: string;
  /** Of the items that fit the label, the most convincing first. The clues are those of the first. */
  namings: Naming[];
  /** Its item's chance of this label, and of any. */
  chance: number;
  entityChance: number;
  /** The best chance of another label among the name's items. */
  rival: number;
  /** Whether it also names an item that takes no label, as "film" does. */
  hasPlainSense: boolean;
  /** Whether the priors say that the label's one-word names are mostly ordinary words. */
  wordlike: boolean;
}

/**
 * Each clue's weight before a corpus corrects it, and so with none. They are rounded from a fit of the priors' names to
 * MultiCoNER's training sets in six languages.
 */
const STARTING_WEIGHTS = {
  always: 0,
  classChance: 0.5,
  labelAmongLabels: 0.1,
  behindRival: -1.9,
  alias: -1.1,
  oneWordAlias: 0,
  borrowed: -0.2,
  oneWordBorrowed: -0.7,
  qualified: -0.9,
  // Chosen, not fitted: most items in the fit had no record of their sitelinks.
  fame: 0.5,
  newness: -0.4,
  plainSense: -1.6,
  oneWord: -2.2,
  oneWordNewness: -0.3,
  leadingParticle: -1.6,
  oneWordWordlike: -0.6,
  veryShort: -1.7,
  length: 0.5,
  lowerCase: -1.6,
  oneWordLowerCase: 1.4,
  capitals: 1,
  meanAffinity: 0.2,
  bestAffinity: 0.2,
  lastAffinity: 0,
  labelOfWords: 0,
  firstPlainness: 0,
  leastPlainness: 0,
  veryPlainStart: -0.3,
};

/** The clues' weights, and then for each label its own lift, and that of its one-word names. */
export const startingWeights = (labels: readonly string[]): number[] => [
  ...Object.values(STARTING_WEIGHTS),
  ...labels.flatMap(() => [0, 0]),
];

/** Log ratios of a word's uses: with the label to all others; with it to other labels; with none to any. */
export type WordOdds = [affinity: number, amongLabels: number, plainness: number];
const UNKNOWN_WORD: WordOdds = [0, 0, 0];

/** The name's `own` uses are taken out, so that a name in the corpus looks as it would if it were not. */
export function oddsOf(usage: Usage | undefined, label: string, own?: Usage): WordOdds {
  if (!usage) return UNKNOWN_WORD;
  let [same, any, none] = [usage.mentions[label] ?? 0, usage.labelled, usage.unlabelled];
  if (own) {
    any = Math.max(0, any - own.labelled);
    same = Math.min(any, Math.max(0, same - (own.mentions[label] ?? 0)));
    none = Math.max(0, none - own.unlabelled);
    // Which label a partial use had is not kept, so it is taken out of all in proportion.
    const kept = Math.max(0, any - own.partial) / (any || 1);
    [same, any] = [same * kept, any * kept];
  }
  return [
    Math.log((same + 0.5) / (any - same + none + 0.5)),
    Math.log((same + 0.5) / (any - same + 0.5)),
    Math.log((none + 1) / (any + 1)),
  ];
}

function wordsOf({ text, key }: Naming): string[] {
  const words = (ASCII.test(text) ? text.split(' ') : (text.match(WORD) ?? [])).map(normalForm).filter(Boolean);
  return words.length > 0 ? words : [key];
}

/** The features from which a name's chance of being a right match is learned, in the order of STARTING_WEIGHTS. */
export function cluesOf(prospect: Prospect, labels: readonly string[], wordUsages: Usages, own?: Usage): number[] {
  const { label, chance, entityChance, rival, hasPlainSense, wordlike } = prospect;
  const naming = prospect.namings[0]!;
  const words = wordsOf(naming).map((word) => oddsOf(wordUsages.get(word), label, own));
  let [affinity, bestAffinity, amongLabels, leastPlainness] = [0, -Infinity, 0, Infinity];
  for (const odds of words) {
    affinity += odds[0];
    amongLabels += odds[1];
    bestAffinity = Math.max(bestAffinity, odds[0]);
    leastPlainness = Math.min(leastPlainness, odds[2]);
  }
  const [one, alias, borrowed] = [Number(words.length === 1), Number(!naming.isLabel), Number(naming.isBorrowed)];
  const lowerCase = Number(/^\p{Ll}/u.test(naming.text));
  // The best-known items got their ids first.
  const newness = Math.log10(naming.item) / 2 - 3;
  const clues: typeof STARTING_WEIGHTS = {
    always: 1,
    classChance: logit(chance),
    labelAmongLabels: logit(chance / (entityChance + 0.01)),
    behindRival: Math.max(0, rival - chance),
    alias,
    oneWordAlias: one * alias,
    borrowed,
    oneWordBorrowed: one * borrowed,
    qualified: Number(naming.wasQualified),
    // An alias such as AND, for Andorra, has no share in it.
    fame: alias ? 0 : Math.log1p(naming.sitelinks) / 2,
    newness,
    plainSense: Number(hasPlainSense),
    oneWord: one,
    oneWordNewness: one * newness,
    leadingParticle: Number(words.length === 2 && SHORT_START.test(naming.text)),
    oneWordWordlike: one * Number(wordlike),
    veryShort: Number(naming.key.length <= 3 && ASCII.test(naming.key)),
    length: Math.log(naming.key.length / 8),
    lowerCase,
    oneWordLowerCase: one * lowerCase,
    capitals: Number(/^[\p{Lu}.]+$/u.test(naming.text)),
    meanAffinity: affinity / words.length,
    bestAffinity,
    lastAffinity: words.at(-1)![0],
    labelOfWords: amongLabels / words.length,
    firstPlainness: words[0]![2],
    leastPlainness,
    veryPlainStart: Math.max(0, words[0]![2] - 2),
  };
  const features = Object.values(clues);
  for (const each of labels) features.push(Number(each === label), one * Number(each === label));
  return features;
}
