// Entity replacement beside augmenty's, and memory on query logs of growing size.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import process from 'node:process';
import { range } from '../dist/src/platform/collections.js';
import { writeWhole } from '../dist/src/platform/files.js';
import { seededRandom } from '../dist/src/platform/random.js';
import { count } from '../dist/src/text/figures.js';
import { exitWithUsage, measureNode, printTable, WIKIGAIN, withScratch } from './support/measure.js';

const LOG_ROWS = [1_000_000, 10_000_000];
const [dump, train] = process.argv.slice(2);
if (!train)
  exitWithUsage('[PYTHON=venv/bin/python] node bench/augment-speed.js DUMP EN_TRAIN\nPYTHON must have augmenty.');
const script = (name) => join(import.meta.dirname, 'augment', name);

/** In ORCAS's format. Most queries are distinct, and some recur very often. */
function* logOf(rows) {
  const random = seededRandom(1, 'log');
  for (const block of range(rows / 10_000)) {
    const ids = range(10_000).map(() => Math.floor(rows * random() ** 2));
    yield ids.map((id) => `${id}\tweather in town ${id.toString(36)}\tD${block}\thttp://${id}.example/\n`).join('');
  }
}

await withScratch(async (folder) => {
  const [home, corpus, names, out] = ['home', 'train.jsonl', 'names.json', 'out.conll'].map((name) =>
    join(folder, name),
  );
  const wikigain = (...args) => measureNode([WIKIGAIN, ...args, '--home', home, '--json']);
  await wikigain('wikidata', 'import', dump, '--langs', 'en');
  await wikigain('gazetteer', 'build', '--lang', 'en', '--train', train);
  await wikigain('corpus', 'convert', train, '--to', 'jsonl', '--out', corpus);

  const ours = JSON.parse((await measureNode([script('wikigain.js'), home, corpus, names])).stdout);
  const theirs = JSON.parse(execFileSync(process.env.PYTHON ?? 'python3', [script('augmenty_peer.py'), corpus, names]));
  const whole = await wikigain('augment', 'wiki', '--lang', 'en', '--train', train, '--out', out);
  const rate = ({ sentences, seconds }) => sentences / seconds;
  const runs = {
    wikigain: ours,
    augmenty: theirs,
    'augment wiki, start to end': { ...ours, seconds: whole.cpuSeconds },
  };
  printTable([
    ['', 'sentences', 'changed', 'CPU seconds', 'a second', "times augmenty's"],
    ...Object.entries(runs).map(([name, run]) => [
      name,
      count(run.sentences),
      count(run.changed),
      run.seconds.toFixed(2),
      count(Math.round(rate(run))),
      (rate(run) / rate(theirs)).toFixed(1),
    ]),
  ]);

  // The taggers see a sample of a fixed size, so a file of predictions stands in for them.
  const [log, predictions, rows] = [join(folder, 'orcas.tsv'), join(folder, 'predictions.jsonl'), []];
  const predicted = (id) => ({
    text: `weather in town ${id.toString(36)}`,
    ents: [{ start: 11, end: 15, label: 'LOC' }],
  });
  await writeWhole(
    predictions,
    range(100_000).map((id) => `${JSON.stringify(predicted(id))}\n`),
  );
  for (const size of LOG_ROWS) {
    await writeWhole(log, logOf(size));
    const { cpuSeconds, peakMiB } = await wikigain(
      'augment',
      'query',
      '--lang',
      'en',
      '--queries',
      log,
      '--predictions',
      predictions,
      '--out',
      out,
    );
    rows.push([count(size), cpuSeconds.toFixed(0), peakMiB.toFixed(0)]);
  }
  printTable([['rows of the log', 'CPU seconds', 'peak MiB'], ...rows]);
});
