import { labelsMeantBy, readMappingsFile } from '../gazetteer/classes/priors.js';
import type { Gazetteer } from '../gazetteer/store/gazetteer.js';
import { getOrCreate, memoized, sum } from '../platform/collections.js';
import { hasCapital } from '../text/case.js';
import { qid } from '../wikidata/item.js';
import { type Candidate, candidatesOf } from './candidates.js';
import { ContextFit } from './context-fit.js';
import {
  type Antecedent,
  type Choice,
  FEATURE_NAMES,
  featuresOf,
  mayTakeLabel,
  type MentionFacts,
} from './features.js';
import { contextFinder, groupMentions, LongerNames, type Mention, type NameGroup } from './mentions.js';

export const LINKING_WEIGHTS_FILE = 'linking.yaml';
/** An item is given only if it is likelier than not, since a wrong id is worse than none. */
const MIN_SCORE = 0.5;
/** A less likely item has no bearing on the document's other names. */
const MIN_PLAUSIBLE = 0.1;
const NAMES_PER_SLICE = 50;
const CACHED_NAMES = 20_000;
const PERSONAL_NAME = /^(?:\p{Lu}[\p{L}\p{M}.'’-]* ){1,2}\p{Lu}[\p{L}\p{M}'’-]+$/u;

/** The Wikidata item that a mention stands for. */
export interface LinkedItem {
  id: string;
  name: string;
  description: string | null;
  /** The chance, from 0 to 1, that it is the right item. */
  score: number;
}

export interface WeighedName extends NameGroup {
  /** The likeliest first. What their chances leave is that of no item. */
  choices: (Pick<Choice, 'item'> & { features: number[]; chance: number })[];
}

export interface Link {
  item: LinkedItem | null;
  /** The ids of all its candidates, the likeliest first. */
  ranking: string[];
}

/** It is awaited between slices of the work, and may throw to stop it. */
export type Pause = () => Promise<void>;

const NO_LINK: Link = { item: null, ranking: [] };

function storedWeights(): number[] {
  const weights = readMappingsFile<number>(LINKING_WEIGHTS_FILE);
  return FEATURE_NAMES.map((name) => weights[name]!);
}

/** A multinomial logit. `none` is the odds of having no item. */
export function chancesOf(weights: readonly number[], choices: readonly (readonly number[])[], none = 1): number[] {
  const odds = choices.map((features) =>
    Math.exp(features.reduce((total, value, at) => total + value * weights[at]!, 0)),
  );
  const total = none + sum(odds);
  return odds.map((own) => own / total);
}

function linkOf({ choices }: WeighedName): Link {
  const ranking = choices.map(({ item }) => qid(item.id));
  const [best] = choices;
  if (!best || best.chance < MIN_SCORE) return { item: null, ranking };
  const { name, description } = best.item;
  return { item: { id: ranking[0]!, name, description, score: Number(best.chance.toFixed(4)) }, ranking };
}

/** Chooses one Wikidata item, or none, for each mention of a document. */
export class Linker {
  private readonly candidatesOf: (name: string) => Candidate[];
  private readonly labelsMeantBy: (label: string) => string[];

  constructor(
    private readonly gazetteer: Gazetteer,
    private readonly weights = storedWeights(),
  ) {
    this.candidatesOf = memoized((name: string) => candidatesOf(name, gazetteer), CACHED_NAMES);
    this.labelsMeantBy = memoized((label: string) => labelsMeantBy(label, gazetteer.labels), CACHED_NAMES);
  }

  async link(text: string, mentions: readonly Mention[], pause?: Pause): Promise<Link[]> {
    const links = mentions.map(() => NO_LINK);
    const byKey = new Map<string, LinkedItem>();
    const unlinked: WeighedName[] = [];
    let done = 0;
    for (const named of this.weigh(text, mentions)) {
      const link = linkOf(named);
      for (const member of named.members) links[member] = link;
      if (link.item) getOrCreate(byKey, named.key, () => link.item!);
      else unlinked.push(named);
      if (pause && ++done % NAMES_PER_SLICE === 0) await pause();
    }
    // A tagger may label a repeated name in two ways. It keeps its item, unless the other label suggests another.
    for (const { key, members, choices } of unlinked) {
      const item = byKey.get(key);
      if (item && !choices.some((choice) => choice.chance >= MIN_PLAUSIBLE && qid(choice.item.id) !== item.id))
        for (const member of members) links[member] = { ...links[member]!, item };
    }
    return links;
  }

  /** Each of the document's names, with the chances of its items. */
  *weigh(text: string, mentions: readonly Mention[]): Generator<WeighedName> {
    const { items, keyOf } = this.gazetteer;
    const longerNames = new LongerNames<WeighedName>();
    const linked = new Map<number, number>();
    const contextOf = contextFinder(text, mentions);
    const isCased = hasCapital(text.slice(1));
    for (const group of groupMentions(text, mentions, keyOf)) {
      const candidates = this.candidatesOf(group.name);
      const related = longerNames.of(group);
      const choices = new Map<number, Choice>(candidates.map((candidate) => [candidate.item.id, candidate]));
      for (const { item, chance } of related.flatMap(({ longer }) => longer.choices))
        if (chance >= MIN_PLAUSIBLE && !choices.has(item.id)) choices.set(item.id, { item });
      const labels = group.label === undefined ? [] : this.labelsMeantBy(group.label);
      const facts: MentionFacts = {
        ...group,
        labels,
        isPerson: this.meansPerson(group.label),
        isCased,
        linked,
        fit: items && choices.size > 0 ? new ContextFit(contextOf(group), group.words, items) : undefined,
        antecedents: related.map(({ longer, relation }): Antecedent => ({
          relation,
          isPersonal: this.isPersonal(longer),
          chances: new Map(longer.choices.map(({ item, chance }) => [item.id, chance])),
        })),
        candidates: candidates.filter((candidate) => mayTakeLabel(candidate, labels)),
      };
      const named = { ...group, choices: this.choose([...choices.values()], facts) };
      longerNames.add(named);
      const [best] = named.choices;
      if (best && best.chance > (linked.get(best.item.id) ?? MIN_PLAUSIBLE)) linked.set(best.item.id, best.chance);
      yield named;
    }
  }

  /** The user's items win, unless they were added under another label and one of Wikidata's convinces. */
  private choose(all: readonly Choice[], facts: MentionFacts): WeighedName['choices'] {
    const weighed = (choices: readonly Choice[], none?: number): WeighedName['choices'] => {
      const features = choices.map((choice) => featuresOf(choice, facts));
      return chancesOf(this.weights, features, none)
        .map((chance, index) => ({ item: choices[index]!.item, features: features[index]!, chance }))
        .sort((a, b) => b.chance - a.chance);
    };
    const added = all.filter(({ addedAs }) => addedAs?.length);
    const fitting = added.filter(({ addedAs }) => addedAs!.some((label) => facts.labels.includes(label)));
    if (fitting.length > 0) return weighed(fitting, 0);
    const choices = weighed(all.filter((choice) => !added.includes(choice)));
    const convinces = facts.labels.length > 0 && choices[0] && choices[0].chance >= MIN_SCORE;
    return added.length === 0 || convinces ? choices : weighed(added, 0);
  }

  private isPersonal({ name, label, choices: [best] }: WeighedName): boolean {
    if (best && best.chance >= MIN_SCORE) return best.item.kind.family === 'PER';
    return label === undefined ? PERSONAL_NAME.test(name) : this.meansPerson(label);
  }

  private meansPerson(label: string | undefined): boolean {
    return (
      label !== undefined && this.labelsMeantBy('PER').some((person) => this.labelsMeantBy(label).includes(person))
    );
  }
}

const linkers = new WeakMap<Gazetteer, Linker>();

export const linkerOf = (gazetteer: Gazetteer): Linker => getOrCreate(linkers, gazetteer, () => new Linker(gazetteer));
