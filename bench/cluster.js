// Builds several languages' gazetteers at once, by worker processes that share only a Temporal server and a folder.
import { join, resolve } from 'node:path';
import process from 'node:process';
import { count, percent } from '../dist/src/text/figures.js';
import { exitWithUsage, print, printTable, withScratch } from './support/measure.js';
import { freePort, startTemporal, startWikigain, wikigain } from './support/processes.js';

const [home, dump, languages = 'bn,de,en,es,fa,hi,ko,nl,ru,tr,zh'] = process.argv.slice(2);
if (!dump) exitWithUsage("node bench/cluster.js HOME DUMP [LANG,LANG...]\nThe corpora are those in HOME's corpora/.");
const HOSTS = { index: 'wikidata', first: 'cpu', second: 'cpu' };

await withScratch(async (scratch) => {
  const port = await freePort();
  const [server, address] = [await startTemporal(port, join(scratch, 'state')), ['--address', `127.0.0.1:${port}`]];
  const workers = Object.entries(HOSTS).map(([host, queue]) =>
    startWikigain(home, ['worker', '--queue', queue, '--slots', '1', ...address], { WIKIGAIN_HOST: host }),
  );
  const started = Date.now();
  const args = ['--lang', languages, '--dump', resolve(dump), '--until', 'gazetteer', '--no-workers', ...address];
  const built = await wikigain(home, ['build', ...args]);
  const seconds = (Date.now() - started) / 1000;
  const codes = await Promise.all(workers.map((own) => own.stop('SIGTERM')));
  await server.stop('SIGTERM');

  const steps = workers
    .flatMap(({ stderr }) => stderr.trim().split('\n'))
    .map((line) => JSON.parse(line))
    .filter(({ msg }) => msg === 'step finished');
  const hostOf = (name, lang) =>
    steps.find(({ step, workflowId }) => step === name && workflowId.startsWith(`build-lang-${lang}-`)).host;
  printTable([
    ['', 'extracted by', 'built by', 'entries', 'coverage', 'precision'],
    ...Object.entries(built.languages).map(([lang, { gazetteer, coverage }]) => [
      lang,
      hostOf('extractLanguage', lang),
      hostOf('buildGazetteer', lang),
      count(gazetteer.entries),
      ...(coverage ? [percent(coverage.coverage), percent(coverage.precision)] : []),
    ]),
  ]);
  print(`${seconds.toFixed(0)} s; after SIGTERM the workers ended with ${codes.join(', ')}`);
});
