import { Failure } from '../platform/errors.js';
import { findOnPath } from '../platform/native/cache.js';
import { findPart, howToGet, LIBTENSORFLOW, type NativePart, TEMPORAL_CLI } from '../platform/native/parts.js';
import { COMPILER_FIX, findCompiler, findTensorflowRuntime } from '../platform/native/tensorflow-runtime.js';
import { findTransformersRuntime } from '../platform/native/transformers-runtime.js';
import { count } from '../text/figures.js';
import { describeIndex } from '../wikidata/entity-index.js';
import { readSettings } from './settings.js';

export interface Check {
  name: string;
  /** A missing part needs nothing done now: it is set up when it is first needed. */
  state: 'ok' | 'missing' | 'broken';
  detail: string;
}

type Finding = Omit<Check, 'name'>;

function checkPart(part: NativePart): Finding {
  const found = findPart(part);
  if (found) return { state: 'ok', detail: found };
  if (findOnPath('micromamba')) return { state: 'missing', detail: 'installed from conda-forge on first use' };
  return part.archive
    ? { state: 'missing', detail: `downloaded from its makers on first use; or ${howToGet(part)}` }
    : { state: 'broken', detail: howToGet(part) };
}

function checkTensorflow(): Finding {
  const found = findTensorflowRuntime();
  if (found) return { state: 'ok', detail: found };
  return findCompiler()
    ? { state: 'missing', detail: 'installed and compiled on first use' }
    : { state: 'broken', detail: COMPILER_FIX };
}

function checkTransformers(): Finding {
  const found = findTransformersRuntime();
  return found
    ? { state: 'ok', detail: found }
    : { state: 'missing', detail: 'installed on first use; only a local translator needs it' };
}

function checkIndex(home: string): Finding {
  const index = describeIndex(home);
  if (!index) return { state: 'missing', detail: 'filled by "build --dump" or "wikidata import"' };
  return { state: 'ok', detail: `${count(index.kept)} items, in ${index.languages.join(', ')}` };
}

/** Looks at the native parts and the home folder, and changes nothing. */
export function examine(home: string): Check[] {
  const checks: Record<string, () => Finding> = {
    'Temporal CLI': () => checkPart(TEMPORAL_CLI),
    libtensorflow: () => checkPart(LIBTENSORFLOW),
    'TensorFlow.js': checkTensorflow,
    'transformers.js': checkTransformers,
    settings: () => ({ state: 'ok', detail: `preset ${readSettings(home).preset}, in ${home}` }),
    'entity index': () => checkIndex(home),
  };
  return Object.entries(checks).map(([name, check]) => {
    try {
      return { name, ...check() };
    } catch (error) {
      if (error instanceof Failure) return { name, state: 'broken', detail: error.message };
      throw error;
    }
  });
}
