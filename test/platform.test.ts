import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { fetchEncoder } from '../src/model/pretrained/hub.js';
import { memoized } from '../src/platform/collections.js';
import { produce } from '../src/platform/artifacts.js';
import { writeWhole } from '../src/platform/files.js';
import { splitLines } from '../src/platform/lines.js';
import { withTimeLeft } from '../src/platform/progress.js';
import { fileWith, folderWith, namesIn, newContext } from './support/files.js';
import { tinyEncoder } from './support/tiny-encoder.js';

// Retries need not wait here.
vi.mock('node:timers/promises', async (original) => {
  const real = await original();
  return { ...real, setTimeout: (ms) => real.setTimeout(Math.min(ms, 10)) };
});

const recipe = { kind: 'data', version: 1, inputs: { a: 1, b: 2 } };
afterEach(() => void vi.unstubAllEnvs());

test('an artifact is made once for its recipe, even when two ask together', async () => {
  const [context, make] = [newContext(), vi.fn(() => 'summary')];
  const [first, second] = await Promise.all([
    produce(context, recipe, make),
    produce(context, { ...recipe, inputs: { b: 2, a: 1 } }, make),
  ]);
  expect(make).toHaveBeenCalledOnce();
  expect(second).toEqual({ ...first, reused: true });
  expect((await produce(context, { ...recipe, version: 2 }, make)).id).not.toBe(first.id);
});

test('a step that fails publishes nothing, and its next attempt finds only its scratch files', async () => {
  const context = newContext();
  const failing = produce(context, recipe, (folder, scratch) => {
    writeFileSync(join(folder, 'half'), '');
    writeFileSync(join(scratch, 'checkpoint'), 'step 9');
    throw new Error('stopped');
  });
  await expect(failing).rejects.toThrow('stopped');
  expect(namesIn(context.home, 'artifacts')).toEqual([]);
  const { path, summary } = await produce(context, recipe, (_, scratch) =>
    readFileSync(join(scratch, 'checkpoint'), 'utf8'),
  );
  expect([summary, namesIn(path), namesIn(context.home, 'work')]).toEqual(['step 9', ['artifact.json'], []]);
});

test('an artifact from a later release is refused by its version', async () => {
  const context = newContext();
  const { path } = await produce(context, recipe, () => 0);
  writeFileSync(join(path, 'artifact.json'), '{"format": 2}');
  await expect(produce(context, recipe, () => 0)).rejects.toThrow(/has version 2, and this wikigain reads version 1/);
});

test('a write that fails leaves the old file', async () => {
  const file = fileWith('old');
  function* content() {
    yield 'new';
    throw new Error('stopped');
  }
  await expect(writeWhole(file, content())).rejects.toThrow('stopped');
  expect([readFileSync(file, 'utf8'), namesIn(dirname(file))]).toEqual(['old', ['input.conll']]);
});

test('lines do not depend on how the bytes arrive', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\n') })), async (chunks) => {
      const lines = [];
      for await (const batch of splitLines(
        chunks.map((text) => Buffer.from(text)),
        'file',
        1000,
      ))
        lines.push(...batch);
      expect(lines.map(String)).toEqual((chunks.join('').match(/.*\n|.+/g) ?? []).map((line) => line.trimEnd()));
    }),
  ));

test('the time left ignores work done before a resume', () => {
  const [seen, clock] = [[], [0, 0, 10_000]];
  const onProgress = withTimeLeft(
    ({ secondsLeft }) => seen.push(secondsLeft),
    () => clock.shift(),
  );
  for (const done of [50, 60]) onProgress({ task: 'training', done, total: 100 });
  expect(seen).toEqual([undefined, 40]);
});

test('an encoder is downloaded once, and a download that was cut short is not kept', async () => {
  const source = await tinyEncoder();
  let [requests, cutShort] = [0, true];
  const hub = createServer(({ url }, response) => {
    requests++;
    const name = url.replace('/us/tiny/resolve/main/', '');
    if (!namesIn(source).includes(name)) return response.writeHead(404).end();
    const bytes = readFileSync(join(source, name));
    response.writeHead(200, { 'content-length': bytes.length });
    if (cutShort && name === 'model.safetensors') response.write(bytes.subarray(0, 99), () => response.destroy());
    else response.end(bytes);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void hub.close());
  await once(hub, 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}`).stubEnv('WIKIGAIN_CACHE', folderWith());
  const fetch = (name) => fetchEncoder(name, () => {});

  await expect(fetch('us/absent')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/the hub has no config.json/),
  });
  await expect(fetch('us/tiny')).rejects.toThrow(/could not download/);
  cutShort = false;
  const folder = await fetch('us/tiny');
  expect(readFileSync(join(folder, 'model.safetensors'))).toEqual(readFileSync(join(source, 'model.safetensors')));
  const before = requests;
  expect([await fetch('us/tiny'), requests]).toEqual([folder, before]);
});

test('a full memo still answers for the keys that it has', () => {
  const computed = [];
  [1, 1, 2, 2, 1].forEach(memoized((key) => computed.push(key), 1));
  expect(computed).toEqual([1, 2, 1]);
});
