import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../platform/home.js';

/** How an item stands to a class: by P31, or by P279. */
export const ROLES = ['instances', 'subclasses'] as const;
export type Role = (typeof ROLES)[number];

/** The labels of a gazetteer that has no corpus. */
export const DEFAULT_LABELS = ['CORP', 'CW', 'GRP', 'LOC', 'PER', 'PROD'];

export interface Priors {
  /** Classes whose items are expected to have a label, before the corpus has had its say. */
  classes: { role: Role; id: number; label: string }[];
  /** Classes whose items are never entities. */
  noise: number[];
}

type LabelPrior = { alsoCalled: string[] } & Partial<Record<Role, string[]>>;

const readMapping = (name: string): unknown => parse(readFileSync(packageFile('mappings', name), 'utf8'));
const numberOf = (id: string): number => Number(id.slice(1));

/** The priors in `mappings/`, under the names that a corpus gives its labels. */
export function loadPriors(labels: readonly string[]): Priors {
  const classes = Object.entries(readMapping('priors.yaml') as Record<string, LabelPrior>).flatMap(([name, prior]) => {
    const named = (wanted: string): string | undefined =>
      labels.find((label) => label.toLowerCase() === wanted.toLowerCase());
    const label = [name, ...prior.alsoCalled].map(named).find(Boolean);
    return label ? ROLES.flatMap((role) => (prior[role] ?? []).map((id) => ({ role, id: numberOf(id), label }))) : [];
  });
  return { classes, noise: (readMapping('noise.yaml') as string[]).map(numberOf) };
}
