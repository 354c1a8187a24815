// Breaks builds and refreshes of the sample, and checks that each ends as an unbroken one does.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { Buffer } from 'node:buffer';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { range } from '../dist/src/platform/collections.js';
import { packageFile } from '../dist/src/platform/home.js';
import { seededRandom } from '../dist/src/platform/random.js';
import { outcomeOf, watch } from './drill/watch.js';
import { exitWithUsage, print, withScratch } from './support/measure.js';
import { freePort, outputOf, startTemporal, startWikigain, wikigain } from './support/processes.js';

const number = (usual) => ({ type: 'string', default: String(usual) });
const { values } = parseArgs({
  options: { runs: number(30), seed: number(1), parallel: number(4), 'small-disk': { type: 'string' } },
});
const smallDisk = values['small-disk'];
if (smallDisk && statfsSync(smallDisk).blocks * statfsSync(smallDisk).bsize > 2 ** 28)
  exitWithUsage(
    'npm run drill -- [--runs N] [--seed N] [--parallel N] [--small-disk DIR]\nDIR is filled, so its disk must be under 256 MiB.',
  );

const LANG = 'en';
/** A step of the sample takes about this long, most of it to start its process. */
const STEP_MS = 1500;
const FREE_KIB = [0, 64, 160, 320, 640];

await withScratch(async (scratch) => {
  const [first, second] = ['first.json', 'second.json'].map((name) => join(scratch, name));
  const lines = readFileSync(packageFile('data/wikidata-sample.json'), 'utf8').split('\n');
  writeFileSync(first, lines.filter((line) => !/"(Hanoi|Grace Hopper|Bosch)"/.test(line)).join('\n'));
  writeFileSync(second, lines.join('\n'));
  const PHASES = {
    build: ['build', '--lang', LANG, '--dump', first, '--until', 'augment'],
    refresh: ['gazetteer', 'refresh', '--lang', LANG, '--dump', second],
  };

  /** Runs `work` in a new home, under a reader's eyes. */
  async function inNewHome(work, parent = scratch) {
    const home = mkdtempSync(join(parent, 'home-'));
    mkdirSync(join(home, 'corpora'));
    for (const part of ['train', 'dev'])
      cpSync(packageFile(`data/en_${part}.conll`), join(home, `corpora/en_${part}.conll`));
    const endWatch = watch(home, LANG);
    const what = await work(home).catch((error) => error);
    const { looks, faults } = endWatch();
    return {
      home,
      what,
      looks,
      faults: what instanceof Error ? [what.message, ...faults] : faults,
      outcome: outcomeOf(home, LANG),
    };
  }

  /** `fault` has the phase and the step at which its victim is killed, and how long into that step. */
  async function onCluster(home, fault) {
    const [port, state] = [await freePort(), join(home, 'state')];
    const address = ['--address', `127.0.0.1:${port}`];
    const starters = {
      Temporal: () => startTemporal(port, state),
      worker: () => startWikigain(home, ['worker', ...address]).prints('queues'),
    };
    const [parts, steps] = [{ Temporal: await starters.Temporal(), worker: await starters.worker() }, {}];
    const started = () => [...parts.worker.stderr.matchAll(/"step":"(\w+)".*"step started"/g)].map(([, name]) => name);
    let killed;
    try {
      for (const [phase, args] of Object.entries(PHASES)) {
        const [before, run] = [
          started().length,
          () => outputOf(startWikigain(home, [...args, '--no-workers', ...address])),
        ];
        let isOver = false;
        const command = run()
          .then(
            () => undefined,
            (error) => error,
          )
          .finally(() => (isOver = true));
        if (fault?.phase === phase) {
          while (!isOver && started().length <= before + fault.step) await sleep(10);
          // However late in its step, the fault comes before the workflow has ended.
          const [step, until] = [started().at(-1), Date.now() + fault.delay];
          while (Date.now() < until && !/"step finished"[^\n]*\n$/.test(parts.worker.stderr)) await sleep(5);
          if (isOver) throw (await command) ?? new Error('it ended before its fault');
          await parts[fault.victim].stop('SIGKILL');
          parts[fault.victim] = await starters[fault.victim]();
          killed = `kill -9 of ${fault.victim} in ${step} of ${phase}`;
        }
        // The command that waits may give up on a server that is gone. Given again, it joins the same workflow.
        const error = await command;
        if (error && (fault?.victim !== 'Temporal' || fault.phase !== phase)) throw error;
        if (error) await run();
        steps[phase] = started().length - before;
      }
    } finally {
      await Promise.all(Object.values(parts).map((own) => own.stop('SIGKILL')));
    }
    return killed ?? steps;
  }

  async function twiceAtOnce(home) {
    for (const args of Object.values(PHASES)) await Promise.all([wikigain(home, args), wikigain(home, args)]);
    return 'two builds at once, then two refreshes';
  }

  async function onFullDisk(home, freeKib) {
    const [ballast, refused] = [join(smallDisk, 'ballast'), []];
    for (const [phase, args] of Object.entries(PHASES)) {
      const { bavail, bsize } = statfsSync(smallDisk);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - 1024 * freeKib, 1));
      const starved = startWikigain(home, args);
      const code = await starved.ended.finally(() => rmSync(ballast));
      if (code === 0) continue;
      if (!/disk is full|room/.test(starved.stderr) || /^\s+at /m.test(starved.stderr))
        throw new Error(`unclear failure: ${starved.stderr}`);
      refused.push(phase);
      await wikigain(home, args);
    }
    return `${freeKib} KiB free, which stopped ${refused.join(' and ') || 'nothing'}`;
  }

  const unbroken = await inNewHome((home) => onCluster(home));
  if (unbroken.faults.length > 0 || unbroken.outcome.versions.length !== 2) throw new Error(JSON.stringify(unbroken));
  const tally = { runs: 0, failed: 0, looks: 0 };
  function judge(name, { home, what, looks, faults, outcome }) {
    if (!isDeepStrictEqual(outcome, unbroken.outcome))
      faults.push(`${JSON.stringify(outcome)} is not ${JSON.stringify(unbroken.outcome)}`);
    Object.assign(tally, {
      runs: tally.runs + 1,
      failed: tally.failed + Math.sign(faults.length),
      looks: tally.looks + looks,
    });
    print(`${name}: ${what}: ${faults.length > 0 ? `FAILED\n  ${faults.join('\n  ')}` : 'same'}`);
    rmSync(home, { recursive: true });
  }

  const kills = range(Number(values.runs)).map((place) => async () => {
    const seed = Number(values.seed) + place;
    const [random, phase] = [seededRandom(seed), seed % 4 < 2 ? 'build' : 'refresh'];
    const fault = {
      phase,
      victim: seed % 2 ? 'worker' : 'Temporal',
      step: Math.floor(random() * unbroken.what[phase]),
      delay: random() * STEP_MS,
    };
    judge(`seed ${seed}`, await inNewHome((home) => onCluster(home, fault)));
  });
  async function fillDisk() {
    for (const kib of smallDisk ? FREE_KIB : [])
      judge('full disk', await inNewHome((home) => onFullDisk(home, kib), smallDisk));
  }
  await new PQueue({ concurrency: Number(values.parallel) }).addAll([
    fillDisk,
    async () => judge('race', await inNewHome(twiceAtOnce)),
    ...kills,
  ]);
  if (!smallDisk) print('full disk: left out, as there is no --small-disk');
  print(
    `${tally.runs - tally.failed} of ${tally.runs} ended as the unbroken run did; readers looked ${tally.looks} times`,
  );
  process.exitCode = Math.sign(tally.failed);
});
