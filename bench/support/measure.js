import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { formatTable } from '../../dist/src/cli/terminal.js';
import { packageFile } from '../../dist/src/platform/home.js';

export const WIKIGAIN = packageFile('bin/wikigain');

/**
 * Loaded into the measured process, which reports on itself through a fourth pipe as it exits.
 * On Linux, maxRSS starts from the parent's, so the peak is read from /proc.
 */
const REPORTER = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync, writeSync } from 'node:fs';
  import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => {
    const usage = process.resourceUsage();
    if (process.platform === 'linux') usage.maxRSS = parseInt(readFileSync('/proc/self/status', 'utf8').split('VmHWM:')[1]);
    writeSync(3, JSON.stringify(usage));
  });`)}`;

/**
 * Runs Node with `args`, and returns its wall and CPU seconds, its peak resident memory and what it printed.
 * `input` is a list of streams that lead to its standard input, and `output` a file descriptor for its standard output.
 */
export async function measureNode(args, { input = [[]], output = 'pipe' } = {}) {
  const started = process.hrtime.bigint();
  const child = spawn(process.execPath, ['--import', REPORTER, ...args], { stdio: ['pipe', output, 'pipe', 'pipe'] });
  const fed = pipeline(...input, child.stdin).catch((error) => error);
  const [[code, signal], stdout, stderr, report] = await Promise.all([
    once(child, 'close'),
    ...child.stdio.slice(1).map((stream) => stream && text(stream)),
  ]);
  const seconds = Number(process.hrtime.bigint() - started) / 1e9;
  if (code !== 0) throw new Error(`node ${args.join(' ')} ended with ${signal ?? code}:\n${stderr}`);
  if (await fed) throw await fed;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(report);
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMiB: maxRSS / 1024, stdout };
}

/** Lends `work` a folder under TMPDIR, which is deleted at the end, or on Ctrl-C. */
export async function withScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), 'wikigain-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  process.once('SIGINT', () => process.exit(130));
  return work(folder);
}

export const print = (line) => process.stdout.write(`${line}\n`);

export function printTable(rows) {
  print(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
  print(`${formatTable(rows)}\n`);
}

export function exitWithUsage(usage) {
  process.stderr.write(`usage: ${usage}\n`);
  process.exit(2);
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
