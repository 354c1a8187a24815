// wikigain, pyahocorasick and spaCy's PhraseMatcher on the same names and text, each in a process of its own.
// Usage: [PYTHON=venv/bin/python] node bench/match.js [NAMES]
import { execFileSync } from 'node:child_process';
import console from 'node:console';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { formatTable } from '../dist/src/cli/terminal.js';
import { count } from '../dist/src/text/figures.js';

const names = Number(process.argv[2] ?? 4_400_000);
const python = process.env.PYTHON ?? 'python3';

function stop(message) {
  console.error(message);
  process.exit(2);
}

if (!Number.isInteger(names) || names < 1000) stop('give the number of names: a whole number from 1000');
try {
  execFileSync(python, ['-c', 'import ahocorasick, spacy'], { stdio: 'ignore' });
} catch {
  stop(`${python} lacks the peers: run "pip install pyahocorasick spacy", or set PYTHON to one that has them`);
}

const folder = mkdtempSync(join(tmpdir(), 'wikigain-bench-'));
function run(program, script, ...args) {
  console.error(`running ${[script, ...args].join(' ')}`);
  const path = join(import.meta.dirname, 'match', script);
  return JSON.parse(execFileSync(program, [path, folder, ...args], { stdio: ['ignore', 'pipe', 'inherit'] }));
}

try {
  const { megabytes } = run(process.execPath, 'generate.js', String(names));
  const packed = run(process.execPath, 'pack.js');
  const results = {
    wikigain: run(process.execPath, 'wikigain.js'),
    pyahocorasick: run(python, 'peers.py', 'pyahocorasick'),
    spaCy: run(python, 'peers.py', 'spacy'),
  };
  const rows = Object.entries(results).map(([tool, { ready, mebibytes, seconds, matches }]) => [
    tool,
    ready.toFixed(2),
    mebibytes.toFixed(0),
    (megabytes / seconds).toFixed(2),
    count(matches),
    (seconds / results.wikigain.seconds).toFixed(1),
  ]);
  console.log(
    `${count(names)} names, ${megabytes.toFixed(1)} MB of text; ${cpus()[0]?.model}, Node ${process.version}`,
  );
  console.log(
    `packed once, in ${packed.seconds.toFixed(1)} s of CPU and ${packed.mebibytes.toFixed(0)} MiB,`,
    `into a file of ${packed.fileMebibytes.toFixed(0)} MiB\n`,
  );
  console.log(formatTable([['', 'ready, s', 'peak MiB', 'MB/s of CPU', 'matches', "times wikigain's time"], ...rows]));
  console.log("\nThe peers' ready time is that of building their tables from the list of names.");
} finally {
  rmSync(folder, { recursive: true, force: true });
}
