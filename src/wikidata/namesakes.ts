import type { OnProgress } from '../platform/progress.js';
import { plainName } from '../text/names.js';
import { normalForm } from '../text/normal-form.js';
import { allItems, openIndex } from './entity-index.js';

/** An item that has a name, and a language that it has it in. */
export interface Namesake {
  item: number;
  code: string;
}

/** The first item with each of these keys, in any of the index's languages. It reads the whole index, so ask once. */
export function findNamesakes(
  home: string,
  keys: ReadonlySet<string>,
  total: number,
  onProgress: OnProgress,
): Map<string, Namesake> {
  const [index, found] = [openIndex(home), new Map<string, Namesake>()];
  try {
    let done = 0;
    for (const { id, names } of allItems(index)) {
      if (done++ % 10_000 === 0) onProgress({ task: 'looking for the misses in other languages', done, total });
      let last;
      for (const code in names) {
        for (const name of names[code]!) {
          // Many languages share a name, and the normal form is what takes the time.
          const key = name && name !== last ? normalForm(plainName((last = name))) : '';
          if (keys.has(key) && !found.has(key)) found.set(key, { item: id, code });
        }
      }
    }
    return found;
  } finally {
    index.close();
  }
}
