import { sum } from '../platform/collections.js';
import type { Naming } from '../wikidata/naming.js';
import { ruleAgainst, RULES } from './denoise.js';
import { chanceOf } from './logistic.js';
import type { Kind, Mapping } from './mapping.js';
import { cluesOf, type Prospect } from './name-clues.js';
import { NO_LABEL } from './overrides.js';
import { type Usage, type Usages, useCount } from './usage.js';

/** An item with less chance of a label than this is not worth weighing under it. */
const LEAST_CLASS_CHANCE = 0.05;
const PLAIN_CHANCE = 0.2;
/** The estimate from a name's clues weighs as much as this many of its uses. */
const CLUE_USES = 1.5;

/** What was learned from a corpus about names, as against classes. */
export interface NameKnowledge {
  scripts: string[];
  names: Usages;
  words: Usages;
  weights: number[];
  minChance: number;
}

/** A name under one label. */
export interface Verdict {
  label: string;
  /** Those of the items that fit the label, the most convincing first. */
  namings: Naming[];
  /** That a match of it is a mention with this label. */
  chance: number;
  /** What put it forward. */
  by: 'class' | 'corpus' | 'override';
  /** The de-noising rule that drops it. */
  rule?: string | undefined;
  /** Whether it would be dropped but for one training mention. */
  singleUse: boolean;
}

const isOpen = ({ noise, override }: Kind): boolean => !noise && !override;
const rank = ({ isLabel, isBorrowed, sitelinks }: Naming, chance: number): number =>
  chance + Number(isLabel) + Number(!isBorrowed) + Math.log1p(sitelinks) / 10;

/** A language that does not write Latin letters borrows English names by sound alone. */
export function usableNamings(all: readonly Naming[], { scripts }: NameKnowledge): readonly Naming[] {
  return scripts.includes('Latin') ? all : all.filter(({ isBorrowed }) => !isBorrowed);
}

/** A name under each label that its items' classes suggest. Noise and overridden items take no part. */
export function prospectsOf(mapping: Mapping, all: readonly Naming[]): Prospect[] {
  const { labels, priors } = mapping.basis;
  const open = all.map((naming) => ({ naming, kind: mapping.kindOf(naming.types) })).filter(({ kind }) => isOpen(kind));
  const best = labels.map((_, place) => open.reduce((most, { kind }) => Math.max(most, kind.chances[place]!), 0));
  const hasPlainSense = open.some(
    ({ naming, kind }) => naming.isLabel && kind.types.length > 0 && sum(kind.chances) < PLAIN_CHANCE,
  );
  const prospects: Prospect[] = [];
  labels.forEach((label, place) => {
    if (best[place]! < LEAST_CLASS_CHANCE) return;
    const fitting = open
      .filter(({ kind }) => kind.chances[place]! >= best[place]! / 3)
      .sort((a, b) => rank(b.naming, b.kind.chances[place]!) - rank(a.naming, a.kind.chances[place]!));
    const { chances } = fitting[0]!.kind;
    prospects.push({
      label,
      namings: fitting.map(({ naming }) => naming),
      chance: chances[place]!,
      entityChance: sum(chances),
      rival: best.reduce((most, chance, other) => (other === place ? most : Math.max(most, chance)), 0),
      hasPlainSense,
      wordlike: priors.wordlike.includes(label),
    });
  });
  return prospects;
}

/** Corrects the estimate from a name's clues by its own uses. One use alone may list a name, but never drops one. */
function weigh(estimate: number, label: string, usage: Usage | undefined, minChance: number): [number, boolean] {
  if (!usage) return [estimate, false];
  const [right, uses] = [usage.mentions[label] ?? 0, useCount(usage)];
  const after = (right: number, uses: number): number => {
    const chance = (right + CLUE_USES * estimate) / (uses + CLUE_USES);
    return uses === 1 ? Math.max(chance, estimate) : chance;
  };
  return [after(right, uses), right > 0 && after(right - 1, uses - 1) < minChance];
}

/** Decides a name's labels. The build and `gazetteer explain` both ask this, so they cannot disagree. */
export function judge(key: string, namings: readonly Naming[], mapping: Mapping, knowledge: NameKnowledge): Verdict[] {
  const { names, words, weights, scripts, minChance } = knowledge;
  const usage = names.get(key);
  const verdicts = new Map<string, Verdict>();
  const propose = (label: string, own: Naming[], estimate: number, by: Verdict['by']): void => {
    const [chance, singleUse] = weigh(estimate, label, usage, minChance);
    verdicts.set(label, { label, namings: own, chance, by, singleUse });
  };

  for (const prospect of prospectsOf(mapping, namings)) {
    const clues = cluesOf(prospect, mapping.basis.labels, words, usage);
    propose(prospect.label, prospect.namings, chanceOf(weights, clues), 'class');
  }
  if (usage && (namings.length === 0 || namings.some(({ types }) => isOpen(mapping.kindOf(types))))) {
    // An item of another kind is a namesake, so only one of unknown kind is named beside the corpus's label.
    const untyped = namings.filter(({ types }) => !types);
    for (const label of Object.keys(usage.mentions)) if (!verdicts.has(label)) propose(label, untyped, 0, 'corpus');
  }
  for (const naming of namings) {
    const label = mapping.kindOf(naming.types).override?.label ?? NO_LABEL;
    if (label === NO_LABEL) continue;
    const others = verdicts.get(label)?.namings ?? [];
    verdicts.set(label, { label, namings: [naming, ...others], chance: 1, by: 'override', singleUse: false });
  }

  if (verdicts.size === 0) return [];
  const rule = ruleAgainst(key, scripts, usage);
  for (const verdict of verdicts.values())
    verdict.rule = rule ?? (verdict.chance < minChance ? RULES.unlikely : undefined);
  return [...verdicts.values()];
}
