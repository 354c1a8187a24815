import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { clearInterval, setInterval } from 'node:timers';
import { openGazetteer } from '../../dist/src/index.js';
import { MANIFEST } from '../../dist/src/platform/artifacts.js';
import { readCurrent } from '../../dist/src/platform/current.js';
import { namesIn } from '../../dist/src/platform/files.js';
import { listVersions } from '../../dist/src/refresh/versions.js';

const LOOK_INTERVAL_MS = 50;

function hashOf(folder, isWanted = () => true) {
  const hash = createHash('sha256');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (own) => own.isFile() && isWanted(own.name),
  );
  for (const file of files.map((own) => join(own.parentPath, own.name)).sort()) hash.update(readFileSync(file));
  return hash.digest('hex');
}

const foldersOf = (home, kind) => namesIn(join(home, 'artifacts', kind)).map((id) => join(home, 'artifacts', kind, id));

/** What must be the same after a fault: the versions, and every byte of the gazetteers and the data but for their timings. */
export function outcomeOf(home, lang) {
  const contents = (kind) => foldersOf(home, kind).map((folder) => hashOf(folder, (name) => name !== MANIFEST));
  const versions = listVersions(home, lang).map(({ version, state, entries }) => ({ version, state, entries }));
  return { versions, gazetteers: contents('gazetteer'), data: contents('data') };
}

/**
 * Reads a home as its users would while it is written. An artifact that changes after it was first seen was partial
 * then. The returned function ends the watch, and gives its count of looks and all that was wrong.
 */
export function watch(home, lang) {
  const [firstSeen, faults] = [new Map(), []];
  let looks = 0;
  function look() {
    looks++;
    try {
      for (const folder of namesIn(join(home, 'artifacts')).flatMap((kind) => foldersOf(home, kind)))
        if (!firstSeen.has(folder)) firstSeen.set(folder, hashOf(folder));
      if (readCurrent(home, lang).gazetteer) openGazetteer({ home, lang }).close();
    } catch (error) {
      faults.push(error.message);
    }
  }
  const timer = setInterval(look, LOOK_INTERVAL_MS);
  return () => {
    clearInterval(timer);
    look();
    for (const [folder, hash] of firstSeen) if (hashOf(folder) !== hash) faults.push(`${folder} was seen unfinished`);
    return { looks, faults };
  };
}
