// Time and memory of the commands that stream a corpus or a document, at two sizes, and of `score` beside seqeval.
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { readTaggedCorpus } from '../dist/src/corpus/files.js';
import { mentionsOf } from '../dist/src/corpus/sentence.js';
import { range } from '../dist/src/platform/collections.js';
import { count } from '../dist/src/text/figures.js';
import { exitWithUsage, measureNode, printTable, WIKIGAIN, withScratch } from './support/measure.js';

const [corpus] = process.argv.slice(2);
if (!corpus) exitWithUsage('[PYTHON=venv/bin/python] node bench/corpus.js CONLL_FILE\nWith PYTHON, it needs seqeval.');

const SEQEVAL = `
import resource, sys
from seqeval.metrics import classification_report
def tags(file):
    blocks = open(file, encoding='utf8').read().split('\\n\\n')
    rows = [[row.split()[-1] for row in block.split('\\n') if row and not row.startswith('# id')] for block in blocks]
    return [row for row in rows if row]
classification_report(tags(sys.argv[1]), tags(sys.argv[1]))
print(resource.getrusage(0).ru_utime + resource.getrusage(0).ru_stime, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])`;

await withScratch(async (folder) => {
  const sentences = await readTaggedCorpus(corpus);
  const written = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const rows = [['', 'size', 'CPU seconds', 'peak MiB']];
  const measure = async (name, size, ...args) => {
    const output = openSync(join(folder, 'output'), 'w');
    const { cpuSeconds, peakMiB } = await measureNode([WIKIGAIN, '--home', folder, ...args], { output });
    closeSync(output);
    rows.push([name, size, cpuSeconds.toFixed(1), peakMiB.toFixed(0)]);
  };

  for (const times of [10, 30]) {
    const file = written('corpus.conll', `${readFileSync(corpus, 'utf8')}\n`.repeat(times));
    const size = `${count(times * sentences.length)} sentences`;
    await measure('corpus stats', size, 'corpus', 'stats', file);
    await measure('corpus convert --to spans', size, 'corpus', 'convert', file, '--to', 'spans');
    await measure('score', size, 'score', file, file);
    if (!process.env.PYTHON) continue;
    const [seconds, kib] = String(execFileSync(process.env.PYTHON, ['-c', SEQEVAL, file])).split(' ');
    rows.push(['seqeval', size, Number(seconds).toFixed(1), (kib / 1024).toFixed(0)]);
  }
  for (const labels of [1000, 10_000]) {
    const tagged = (shift) => range(labels).map((label) => `a B-L${(label + shift * (label % 2)) % labels}\n\n`);
    const files = [0, 1].map((shift) => written(`labels-${shift}`, tagged(shift).join('')));
    await measure('score', `${count(labels)} labels`, 'score', ...files);
  }

  const names = sentences.flatMap((own) =>
    mentionsOf(own).map(({ start, end }) => own.tokens.slice(start, end).join(' ')),
  );
  const list = written('names.jsonl', names.map((name) => JSON.stringify({ name, label: 'X' })).join('\n'));
  await measureNode([WIKIGAIN, '--home', folder, 'gazetteer', 'import', '--lang', 'en', list]);
  const prose = sentences.map(({ tokens }) => `${tokens.join(' ')}\n`).join('');
  for (const megabytes of [1, 10]) {
    const text = Buffer.from(prose.repeat(Math.ceil(1e7 / prose.length))).subarray(0, megabytes * 1e6);
    const document = written('document.txt', text.subarray(0, text.lastIndexOf('\n')));
    await measure('match --documents', `one of ${megabytes} MB`, 'match', '--lang', 'en', '--documents', document);
  }
  const catalogue = written(
    'catalogue.csv',
    range(100_000)
      .map((number) => `${names[number % names.length].replace(/[",]/g, '')} ${number}\n`)
      .join(''),
  );
  await measure(
    'gazetteer add --file',
    '100,000 names',
    'gazetteer',
    'add',
    '--lang',
    'en',
    '--label',
    'X',
    '--file',
    catalogue,
  );
  await measure('match, with them', 'one line', 'match', '--lang', 'en', written('line', names[0]));
  printTable(rows);
});
