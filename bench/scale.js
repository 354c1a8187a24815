// Times `gazetteer build` on a small and a large generated entity index, to show how it grows.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { packageFile } from '../dist/src/platform/home.js';
import { count } from '../dist/src/text/figures.js';
import { indexFile } from '../dist/src/wikidata/entity-index.js';
import { generateHome } from './support/generated-home.js';
import { exitWithUsage, measureNode, print, printTable, WIKIGAIN, withScratch } from './support/measure.js';

const [small = 2e6, large = 2e7] = process.argv.slice(2).map(Number);
if (![small, large].every((size) => Number.isInteger(size) && size >= 1000))
  exitWithUsage('node bench/scale.js [ITEMS, default 2000000] [MORE_ITEMS, default 20000000]');

await withScratch(async (folder) => {
  const [home, train, runs] = [join(folder, 'home'), join(folder, 'train.conll'), []];
  for (const size of [small, large]) {
    generateHome(home, train, size);
    const flags = ['--lang', 'en', '--train', train, '--home', home, '--json'];
    const run = await measureNode([WIKIGAIN, 'gazetteer', 'build', ...flags]);
    const { path, meanings } = JSON.parse(run.stdout);
    const opening = await measureNode([packageFile('bench/linking/open.js'), path, meanings.PER.examples[0]]);
    if (!JSON.parse(opening.stdout)) throw new Error('a well-known name got no item');
    runs.push({ ...run, opening, size, indexBytes: statSync(indexFile(home)).size });
    rmSync(home, { recursive: true });
  }
  printTable([
    ['items', 'index MB', 'entries', 'seconds', 'CPU seconds', 'peak MiB', 'seconds to open and link', 'MiB'],
    ...runs.map(({ size, indexBytes, stdout, seconds, cpuSeconds, peakMiB, opening }) => [
      count(size),
      (indexBytes / 1e6).toFixed(0),
      count(JSON.parse(stdout).entries),
      seconds.toFixed(1),
      cpuSeconds.toFixed(1),
      peakMiB.toFixed(0),
      opening.seconds.toFixed(2),
      opening.peakMiB.toFixed(0),
    ]),
  ]);
  const times = (key) => (runs[1][key] / runs[0][key]).toFixed(1);
  print(
    `${times('size')} times the items take ${times('seconds')} times the time and ${times('peakMiB')} times the memory`,
  );
  print('target for 20 million items: under 4096 MiB, and at most 12 times the time of 2 million');
});
