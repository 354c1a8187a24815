import type { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import { getOrCreate, tally } from '../../platform/collections.js';
import { wordKey } from '../../text/normal-form.js';

/** For each label. */
const MAX_NAMES = 100_000;

/** For each of these words' keys, how many of each label's names have it, as people's names have "Josh". */
export function countNameWords(gazetteer: Gazetteer, keys: ReadonlySet<string>): Map<string, Map<string, number>> {
  const counts = new Map<string, Map<string, number>>();
  for (const label of gazetteer.labels) {
    for (const { name } of gazetteer.typicalEntries(label, MAX_NAMES))
      for (const key of name.split(/[\s-]/).map(wordKey))
        if (keys.has(key))
          tally(
            getOrCreate(counts, key, () => new Map<string, number>()),
            label,
          );
  }
  return counts;
}
