import { statSync } from 'node:fs';
import { readJsonDocuments } from '../corpus/raw-documents.js';
import { partsOf } from '../corpus/readers/span-values.js';
import { InputError } from '../platform/errors.js';
import { isObject } from '../platform/json-records.js';
import { idOf } from './links.js';

const SAMPLED_ENTITIES = 1000;

export interface Annotations {
  hasLabels: boolean;
  hasIds: boolean;
}

/** What a file's first entities have. Undefined for a pipe, which can be read only once. */
export async function annotationsOf(file: string, side: 'gold' | 'predicted'): Promise<Annotations | undefined> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
  const entities: unknown[] = [];
  try {
    for await (const { document } of stats.isFile() ? readJsonDocuments(file, '') : []) {
      if (!Array.isArray(document.entities) || entities.length >= SAMPLED_ENTITIES) break;
      entities.push(...(document.entities as unknown[]).slice(0, SAMPLED_ENTITIES));
    }
  } catch (error) {
    // It is a corpus in another format, or its reader will say what is wrong with it.
    if (!(error instanceof InputError)) throw error;
  }
  const ids = entities.filter(isObject).map((fields) => idOf(fields, side));
  return {
    hasLabels: entities.every((entity) => partsOf(entity).labels[0] != null),
    hasIds: ids.some((id) => (side === 'gold' ? id : id !== undefined)),
  };
}
