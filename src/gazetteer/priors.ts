import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../platform/home.js';
import { type Role, ROLES, type Type, typeOf } from './types.js';

export interface Priors {
  /** Types whose items are expected to have a label, before the corpus has had its say. */
  classes: { type: Type; label: string }[];
  /** Classes whose items are never entities, by the rule that drops them. */
  noise: Record<string, number[]>;
  /** Labels whose one-word names are mostly ordinary words, such as the film "It". */
  wordlike: string[];
}

type LabelPrior = { alsoCalled: string[]; wordlike?: boolean } & Partial<Record<Role, string[]>>;

const readMapping = <T>(name: string): Record<string, T> =>
  parse(readFileSync(packageFile('mappings', name), 'utf8')) as Record<string, T>;
const numberOf = (id: string): number => Number(id.slice(1));

/** The labels of a gazetteer that is built with no corpus. */
export const defaultLabels = (): string[] => Object.keys(readMapping('priors.yaml')).sort();

/** The priors in `mappings/`, under the names that a corpus gives its labels. */
export function loadPriors(labels: readonly string[]): Priors {
  const named = (wanted: string): string | undefined =>
    labels.find((label) => label.toLowerCase() === wanted.toLowerCase());
  const blocks = Object.entries(readMapping<LabelPrior>('priors.yaml')).flatMap(([name, prior]) => {
    const label = [name, ...prior.alsoCalled].map(named).find(Boolean);
    return label ? [{ label, prior }] : [];
  });
  const noise = Object.entries(readMapping<string[]>('noise.yaml'));
  return {
    classes: blocks.flatMap(({ label, prior }) =>
      (Object.keys(ROLES) as Role[]).flatMap((role) =>
        (prior[role] ?? []).map((id) => ({ type: typeOf(role, numberOf(id)), label })),
      ),
    ),
    noise: Object.fromEntries(noise.map(([rule, ids]) => [rule, ids.map(numberOf)])),
    wordlike: blocks.filter(({ prior }) => prior.wordlike).map(({ label }) => label),
  };
}
