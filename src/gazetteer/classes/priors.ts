import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../../platform/home.js';
import { normalForm } from '../../text/normal-form.js';
import { itemNumber } from '../../wikidata/item.js';
import { type Role, ROLES, type Type, typeOf } from './types.js';

/** The items of one block of the priors, such as people. */
export interface Family {
  /** The block's name, such as PER. */
  name: string;
  types: Type[];
  /** The corpus's broad label for them, if it has one. */
  label?: string | undefined;
}

export interface Priors {
  families: Family[];
  /** Classes whose members everybody knows by name. */
  wellKnown: Type[];
  /** Types whose items are expected to have a label, before the corpus is used. */
  classes: { type: Type; label: string }[];
  /** Classes whose items are never entities, by the rule that drops them. */
  noise: Record<string, number[]>;
  /** Labels whose one-word names are mostly ordinary words, such as the film "It". */
  wordlike: string[];
}

type Classes = Partial<Record<Role, string[]>>;
type LabelPrior = { alsoCalled: string[]; wordlike?: boolean; wellKnown?: string[] } & Classes;

export const readMappingsFile = <T>(name: string): Record<string, T> =>
  parse(readFileSync(packageFile('mappings', name), 'utf8'), { merge: true }) as Record<string, T>;
/** The labels of a gazetteer that is built with no corpus. */
export const defaultLabels = (): string[] => Object.keys(readMappingsFile('priors.yaml')).sort();

const findLabel = (labels: readonly string[], wanted: string): string | undefined =>
  labels.find((label) => label === wanted) ?? labels.find((label) => normalForm(label) === normalForm(wanted));

/** A corpus's labels that another scheme's label can mean: ORG is CORP or GRP, and PER is person. */
export function labelsMeantBy(foreign: string, labels: readonly string[]): string[] {
  const same = findLabel(labels, foreign);
  if (same) return [same];
  const meant = Object.entries(readMappingsFile<LabelPrior>('priors.yaml'))
    .map(([name, { alsoCalled }]) => [name, ...alsoCalled])
    .filter((names) => findLabel(names, foreign))
    .flatMap((names) => names.map((name) => findLabel(labels, name)).find(Boolean) ?? []);
  return [...new Set(meant)];
}

const typesOf = (classes: Classes): Type[] =>
  (Object.keys(ROLES) as Role[]).flatMap((role) => (classes[role] ?? []).map((id) => typeOf(role, itemNumber(id))));

/** The types that stand for each of the six labels, and for each kind that a template's slot may ask for. */
export function slotTypes(): Map<string, { types: Type[]; except: Type[] }> {
  const blocks = ['priors.yaml', 'kinds.yaml'].flatMap((file) =>
    Object.entries(readMappingsFile<Classes & { except?: Classes }>(file)),
  );
  return new Map(blocks.map(([name, block]) => [name, { types: typesOf(block), except: typesOf(block.except ?? {}) }]));
}

/** The priors in `mappings/`, under the names that a corpus gives its labels. `defined` labels mean what the user says. */
export function loadPriors(labels: readonly string[], defined: readonly string[] = []): Priors {
  const open = labels.filter((label) => !defined.includes(label));
  const blocks = Object.entries(readMappingsFile<LabelPrior>('priors.yaml')).map(([name, prior]) => {
    const names = [name, ...prior.alsoCalled].flatMap((alias) => [alias, `other${alias}`, `${alias}other`]);
    return { name, prior, label: names.map((name) => findLabel(open, name)).find(Boolean) };
  });
  const noise = Object.entries(readMappingsFile<string[]>('noise.yaml'));
  return {
    classes: blocks.flatMap(({ label, prior }) => (label ? typesOf(prior).map((type) => ({ type, label })) : [])),
    noise: Object.fromEntries(noise.map(([rule, ids]) => [rule, ids.map(itemNumber)])),
    wordlike: blocks.flatMap(({ label, prior }) => (label && prior.wordlike ? label : [])),
    families: blocks.map(({ name, prior, label }) => ({ name, label, types: typesOf(prior) })),
    wellKnown: blocks.flatMap(({ prior }) => typesOf({ instances: prior.wellKnown ?? [] })),
  };
}

/** Whether a label takes a whole block of the priors, as PER does. Any other needs evidence for each item. */
export const isBroad = (label: string, { families }: Priors): boolean =>
  families.some((family) => family.label === label);
