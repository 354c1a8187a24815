import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { getOrCreate } from '../platform/collections.js';
import type { Extract } from '../wikidata/extract.js';
import { qid } from '../wikidata/item.js';
import { type Evidence, type Mapping, partsOf, type Type } from './mapping.js';

export const MAPPING_FILE = 'mapping.yaml';
const EXAMPLES = 3;

export interface MappedClass {
  id: string;
  name: string | undefined;
  role: string;
  label: string;
  chance: number;
  /** Distinct training mentions with this label that name one of its items. */
  mentions: number;
  examples: string[];
}

/** The mapped classes that the training mentions reached directly, best attested first. */
export function mappedClasses(
  mapping: Mapping,
  evidence: readonly Evidence[],
  extract: Extract,
  minChance: number,
): MappedClass[] {
  const attested = new Map<Type, Map<string, Map<string, string>>>();
  for (const { key, usage, items } of evidence) {
    for (const item of items) {
      for (const type of mapping.typesOf(item)) {
        for (const label of usage.mentions.keys()) {
          const names = getOrCreate(
            getOrCreate(attested, type, () => new Map<string, Map<string, string>>()),
            label,
            () => new Map<string, string>(),
          );
          names.set(key, item.names.find((name) => name.key === key)!.text);
        }
      }
    }
  }
  return [...attested]
    .flatMap(([type, byLabel]) =>
      [...byLabel].map(([label, names]) => {
        const [role, id] = partsOf(type);
        const chance = Number(mapping.chances([type])[mapping.labels.indexOf(label)]!.toFixed(3));
        return {
          id: qid(id),
          name: extract.className(id),
          role,
          label,
          chance,
          mentions: names.size,
          examples: [...names.values()].slice(0, EXAMPLES),
        };
      }),
    )
    .filter(({ chance }) => chance >= minChance)
    .sort((a, b) => b.mentions - a.mentions);
}

export function formatMapping(classes: readonly MappedClass[]): string {
  return `# What the corpus taught about Wikidata's classes. Classes that it never named follow their ancestors.\n${stringify({ format: 1, classes })}`;
}

/** A gazetteer that was imported from lists has no mapping. */
export function readMappedClasses(gazetteerFolder: string): MappedClass[] {
  const file = join(gazetteerFolder, MAPPING_FILE);
  return existsSync(file) ? (parse(readFileSync(file, 'utf8')) as { classes: MappedClass[] }).classes : [];
}
