import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { BuildResult } from '../../workflows/contract.js';
import { packageFile } from '../platform/home.js';
import { findOnPath } from '../platform/native/cache.js';
import { findDevice } from '../platform/native/device.js';
import { examine } from '../service/doctor.js';
import { planBuild } from '../service/plan.js';
import { servedEndpoint } from '../service/serving.js';
import { readSettings } from '../service/settings.js';
import { count, duration, percent } from '../text/figures.js';
import { buildRequestOf, withBuildOptions } from './build-options.js';
import { addDeviceOption, interruption, type Invocation, invocationOf, useDevice, wholeNumber } from './invocation.js';
import { formatTable, log, showProgress, warn } from './terminal.js';

const INTERRUPTED = 130;

function formatResult({ gazetteer, coverage, data, model, scores, lookUp, tests, report, steps }: BuildResult): string {
  const corpora = [...(coverage ? [{ file: 'dev', coverage, scores, lookUp }] : []), ...tests].map((own) => [
    own.file,
    percent(own.coverage.coverage),
    percent(own.coverage.precision),
    ...(own.scores && own.lookUp ? [own.scores.macro.f1.toFixed(4), own.lookUp.macro.f1.toFixed(4)] : []),
  ]);
  const made = [
    ['gazetteer', `${count(gazetteer.entries)} entries, version ${gazetteer.version}`],
    ...(data
      ? [['data', `${count(data.sentences)} sentences, ${count(data.generated)} of them generated: ${data.path}`]]
      : []),
    ...(model ? [['model', model]] : []),
    ['report', report],
  ];
  return [
    formatTable(steps.map(({ name, seconds, reused }) => [name, reused ? 'reused' : duration(seconds)])),
    ...(coverage
      ? [formatTable([['', 'coverage', 'precision', ...(scores ? ['macro-F1', 'by look-up'] : [])], ...corpora])]
      : []),
    formatTable(made, 2),
  ].join('\n\n');
}

function useBuildDevice(invocation: Invocation): void {
  const { temporal, device } = readSettings(invocation.home);
  if (temporal.address || !servedEndpoint(invocation.home)) return void useDevice(invocation);
  const { choice } = findDevice(() => device);
  if (choice !== device) warn([`"wikigain serve" runs this build on its own device, so ${choice} is ignored`]);
}

async function build(command: Command): Promise<void> {
  const [invocation, request, signal] = [invocationOf(command), buildRequestOf(command), interruption()];
  // The workflow plans too. Doing it here first refuses most bad input before a server is started.
  const { until, augment } = planBuild(invocation.home, request);
  // Before training, only the taggers of a query log use TensorFlow.
  if (!until || (until === 'augment' && augment.logs.length > 0)) useBuildDevice(invocation);
  const { runBuild } = await import('../service/run-build.js');
  try {
    // Heartbeats already carry the time left.
    const result = await runBuild({ home: invocation.home, onProgress: showProgress }, request, signal);
    warn(result.warnings);
    await invocation.print(result, formatResult(result));
  } catch (error) {
    if (!signal.aborted) throw error;
    log('Stopped. The same command goes on from here.');
    process.exitCode = INTERRUPTED;
  }
}

async function serve({ port }: { port: number }, command: Command): Promise<void> {
  const [invocation, signal] = [invocationOf(command), interruption()];
  useDevice(invocation);
  const service = await import('../service/serve.js');
  await service.serve(invocation, {
    port,
    signal,
    onReady({ address, namespace }, server) {
      const absent = [
        findOnPath('temporal-workflow-start-build_lang') ? [] : packageFile('bin'),
        findOnPath('temporal') || !server ? [] : dirname(server.program),
      ].flat();
      const lines = [
        `Serving ${invocation.home} at ${address}${server ? `; watch it at http://127.0.0.1:${port + 1000}` : ''}`,
        'Start a build from another terminal:',
        ...(absent.length > 0 ? [`  export PATH='${absent.join(':').replaceAll("'", "'\\''")}':"$PATH"`] : []),
        `  temporal workflow start build-lang --lang <code>${address.endsWith('127.0.0.1:7233') ? '' : ` --address ${address}`}`,
      ];
      void invocation.print({ address, namespace }, lines.join('\n'));
    },
  });
}

async function doctor(command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const checks = examine(invocation.home);
  await invocation.print(
    { checks },
    formatTable(
      checks.map(({ name, state, detail }) => [name, state, detail]),
      3,
    ),
  );
  if (checks.some(({ state }) => state === 'broken')) process.exitCode = 1;
}

export function addServiceCommands(program: Command): void {
  addDeviceOption(program);
  withBuildOptions(program.command('build'))
    .description('run the build-lang workflow: gazetteer, more data, a trained model and a report')
    .action((_, command: Command) => build(command));
  program
    .command('serve')
    .description("run the workers, and Temporal's dev server unless a cluster is set")
    .option('--port <number>', "the dev server's port", wholeNumber(1, 64535), 7233)
    .action(serve);
  program
    .command('doctor')
    .description('say which native parts are there, how to get the others, and which device will be used')
    .action((_, command: Command) => doctor(command));
}
