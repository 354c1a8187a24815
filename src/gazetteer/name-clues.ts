import { mean, sum } from '../platform/collections.js';
import { normalForm } from '../text/normal-form.js';
import { UNSPACED } from '../text/scripts.js';
import type { Naming } from '../wikidata/naming.js';
import { logit } from './logistic.js';
import { mentionCount, type Usage, type Usages } from './usage.js';

const WORD = new RegExp(`${UNSPACED.source}|(?:(?!${UNSPACED.source})\\S)+`, 'gu');

/** What is known of a name under one label, apart from how the corpus uses that very name. */
export interface Prospect {
  naming: Naming;
  label: string;
  /** Its item's chance of this label, and of any. */
  chance: number;
  entityChance: number;
  /** The best chance of another label among the name's items. */
  rival: number;
  /** Whether the priors say that the label's one-word names are mostly ordinary words. */
  wordlike: boolean;
}

interface Facts extends Prospect {
  /** For each word, its uses in other names and phrases: with the label, with another, and with none. */
  words: { same: number; other: number; none: number }[];
  single: boolean;
}

const affinity = ({ same, other, none }: Facts['words'][number]): number => Math.log((same + 0.5) / (other + none + 0.5));
const plainness = ({ same, other, none }: Facts['words'][number]): number => Math.log((none + 1) / (same + other + 1));
const isLowerCase = ({ naming }: Facts): boolean => /^\p{Ll}/u.test(naming.text);

/** Each clue with the weight that it has before a corpus corrects it. */
const CLUES: [weight: number, clue: (facts: Facts) => number | boolean][] = [
  [0, () => 1],
  [0.8, ({ chance }) => logit(chance)],
  [0, ({ chance, entityChance }) => logit(chance / (entityChance + 0.01))],
  [-1, ({ chance, rival }) => Math.max(0, rival - chance)],
  [-0.7, ({ naming }) => !naming.isLabel],
  [-1.2, ({ naming, single }) => !naming.isLabel && single],
  [-0.3, ({ naming }) => naming.isBorrowed],
  [-0.5, ({ naming, single }) => naming.isBorrowed && single],
  [0, ({ naming }) => naming.wasQualified],
  [0, ({ naming }) => Math.log1p(naming.sitelinks) / 2],
  [-0.3, ({ single }) => single],
  [-2, ({ single, wordlike }) => single && wordlike],
  [-2, ({ naming }) => Buffer.byteLength(naming.key) <= 3],
  [0.3, ({ naming }) => Math.log(naming.key.length / 8)],
  [0, isLowerCase],
  [0, (facts) => isLowerCase(facts) && facts.single],
  [0, ({ naming }) => /^[\p{Lu}.]+$/u.test(naming.text)],
  [0.1, ({ words }) => mean(words.map(affinity))],
  [0.1, ({ words }) => Math.max(...words.map(affinity))],
  [0, ({ words }) => affinity(words.at(-1)!)],
  [0, ({ words }) => mean(words.map(({ same, other }) => Math.log((same + 0.5) / (other + 0.5))))],
  [-0.1, ({ words }) => plainness(words[0]!)],
  [-0.1, ({ words }) => Math.min(...words.map(plainness))],
  [0, ({ words }) => Math.max(0, plainness(words[0]!) - 2)],
];

/** The clues' weights, and then for each label its own lift, and that of its one-word names. */
export const startingWeights = (labels: readonly string[]): number[] => [
  ...CLUES.map(([weight]) => weight),
  ...labels.flatMap(() => [0, 0]),
];

/**
 * The features from which a name's chance of being a right match is learned. The name's `own` uses are taken out of its
 * words' counts, so that a name in the corpus looks as it would if it were not.
 */
export function cluesOf(prospect: Prospect, labels: readonly string[], wordUsages: Usages, own?: Usage): number[] {
  const { naming, label } = prospect;
  const keys = (naming.text.match(WORD) ?? []).map(normalForm).filter(Boolean);
  const less = (all = 0, part = 0): number => Math.max(0, all - part);
  const words = (keys.length > 0 ? keys : [naming.key]).map((key) => {
    const usage = wordUsages.get(key);
    if (!usage) return { same: 0, other: 0, none: 0 };
    const same = less(usage.mentions[label], own?.mentions[label]);
    const other = less(mentionCount(usage), sum([same, own ? mentionCount(own) : 0]));
    const none = less(usage.unlabelled, own?.unlabelled);
    // Which label a partial use had is not kept, so it is taken out of both in proportion.
    const kept = less(same + other, own?.partial) / (same + other || 1);
    return { same: same * kept, other: other * kept, none };
  });
  const facts: Facts = { ...prospect, words, single: words.length === 1 };
  const features = CLUES.map(([, clue]) => Number(clue(facts)));
  for (const each of labels) features.push(Number(each === label), Number(each === label && facts.single));
  return features;
}
