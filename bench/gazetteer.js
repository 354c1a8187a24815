// Builds a gazetteer for each corpus from one dump, and measures its coverage and precision.
import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import process from 'node:process';
import { formatConll } from '../dist/src/corpus/writers.js';
import { readTrainingCorpus } from '../dist/src/corpus/files.js';
import { chunks } from '../dist/src/platform/collections.js';
import { count } from '../dist/src/text/figures.js';
import { exitWithUsage, measureNode, printTable, WIKIGAIN, withScratch } from './support/measure.js';

const NONE = '-';
const [dump, ...triples] = process.argv.slice(2);
if (triples.length === 0 || triples.length % 3 !== 0)
  exitWithUsage(`node bench/gazetteer.js DUMP LANG TRAIN DEV [LANG TRAIN DEV]...
A TRAIN of - builds with no corpus. A DEV of - holds a tenth of TRAIN out, which is what to tune on.
WIKIGAIN_HOME, if set, gives the settings and keeps the index between runs.`);

async function holdOut(train, folder) {
  const sentences = await readTrainingCorpus(train);
  return ['train', 'dev'].map((part) => {
    const own = sentences.filter((_, place) => (place % 10 === 0) === (part === 'dev'));
    writeFileSync(join(folder, `${part}.conll`), own.map(formatConll).join(''));
    return join(folder, `${part}.conll`);
  });
}

await withScratch(async (folder) => {
  const home = process.env.WIKIGAIN_HOME ?? join(folder, 'home');
  const wikigain = async (...args) => {
    const { stdout, seconds } = await measureNode([WIKIGAIN, ...args, '--home', home, '--json']);
    return { ...JSON.parse(stdout), seconds };
  };
  await wikigain('wikidata', 'import', dump);
  const rows = [
    ['corpus', 'entries', 'seconds', 'coverage', 'precision', 'covered, and precision, by way of matching'],
  ];
  for (const [lang, ...files] of chunks(triples, 3)) {
    const [train, dev] = files[1] === NONE ? await holdOut(files[0], folder) : files;
    const built = await wikigain('gazetteer', 'build', '--lang', lang, ...(train === NONE ? [] : ['--train', train]));
    const { coverage, precision, how } = await wikigain('coverage', '--lang', lang, dev);
    rows.push([
      `${lang} ${train === NONE ? 'no corpus' : basename(dirname(files[0]))}`,
      count(built.entries),
      built.seconds.toFixed(0),
      coverage.toFixed(3),
      precision.toFixed(3),
      Object.entries(how)
        .map(([way, own]) => `${way} ${own.covered} ${own.precision.toFixed(2)}`)
        .join(', '),
    ]);
  }
  printTable(rows);
});
