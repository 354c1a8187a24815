import { sum } from '../platform/collections.js';
import type { Naming } from '../wikidata/naming.js';
import { ruleAgainst, RULES } from './denoise.js';
import { chanceOf } from './logistic.js';
import type { Mapping } from './mapping.js';
import { cluesOf, type Prospect } from './name-clues.js';
import { NO_LABEL } from './overrides.js';
import { type Usage, type Usages, useCount } from './usage.js';

/** An item with less chance of a label than this is not worth weighing under it. */
export const LEAST_CLASS_CHANCE = 0.05;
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

/** For each label that a name's classes suggest, its items under that label. */
export function prospectsOf(mapping: Mapping, namings: readonly Naming[]): Map<string, Prospect[]> {
  const { labels, priors } = mapping.basis;
  const kinds = namings.map(({ types }) => mapping.kindOf(types));
  const best = labels.map((_, place) => kinds.reduce((most, { chances }) => Math.max(most, chances[place]!), 0));
  const prospects = new Map<string, Prospect[]>();
  labels.forEach((label, place) => {
    if (best[place]! < LEAST_CLASS_CHANCE) return;
    const rival = Math.max(0, ...best.filter((_, other) => other !== place));
    const wordlike = priors.wordlike.includes(label);
    const fitting = kinds.flatMap(({ chances }, index) =>
      chances[place]! >= Math.max(LEAST_CLASS_CHANCE, best[place]! / 3)
        ? { naming: namings[index]!, label, chance: chances[place]!, entityChance: sum(chances), rival, wordlike }
        : [],
    );
    prospects.set(label, fitting);
  });
  return prospects;
}

/** The namings whose labels are the mapping's to decide. */
export function openNamings(mapping: Mapping, namings: readonly Naming[]): Naming[] {
  return namings.filter(({ types }) => !mapping.kindOf(types).noise && !mapping.kindOf(types).override);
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
  const [usage, open] = [names.get(key), openNamings(mapping, namings)];
  const verdicts = new Map<string, Verdict>();
  const propose = (label: string, own: Naming[], estimate: number, by: Verdict['by']): void => {
    const [chance, singleUse] = weigh(estimate, label, usage, minChance);
    verdicts.set(label, { label, namings: own, chance, by, singleUse });
  };

  for (const [label, prospects] of prospectsOf(mapping, open)) {
    const scored = prospects
      .map((prospect) => ({ prospect, estimate: chanceOf(weights, cluesOf(prospect, mapping.basis.labels, words, usage)) }))
      .sort((a, b) => b.estimate - a.estimate);
    propose(label, scored.map(({ prospect }) => prospect.naming), scored[0]!.estimate, 'class');
  }
  if (usage && (open.length > 0 || namings.length === 0)) {
    // An item of another kind is a namesake, so only one of unknown kind is named beside the corpus's label.
    const untyped = open.filter(({ types }) => !types);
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
  for (const verdict of verdicts.values()) verdict.rule = rule ?? (verdict.chance < minChance ? RULES.unlikely : undefined);
  return [...verdicts.values()];
}
