import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, realpathSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { range } from '../src/platform/collections.js';
import { InputError } from '../src/platform/errors.js';
import { packageFile } from '../src/platform/home.js';
import { createIndex, describeIndex } from '../src/wikidata/entity-index.js';
import { importDump } from '../src/wikidata/import.js';
import { expectRefusal, result } from './support/command.js';
import { fileWith, folderWith, namesIn, newContext } from './support/files.js';
import { dumpOf, entity } from './support/wikidata.js';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, statfs: vi.fn(real.statfs) };
});
vi.mock('../src/wikidata/entity-index.js', { spy: true });
afterEach(() => void vi.unstubAllEnvs());

const dumpOfSize = (size) => dumpOf(range(size).map((id) => entity(id + 1, `name ${id}`)));
const [SMALL, LARGE] = [dumpOfSize(3000), dumpOfSize(70_000)];
const pathOf = (program) => spawnSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).stdout.trim();

describe.each(['bzip2', 'lbzip2', 'zstd', 'xz'])('a dump packed with %s', (program) => {
  const path = pathOf(program);
  const testIfInstalled = test.skipIf(!path);
  const packed = (text) => execFileSync(path, ['-c', '-1'], { input: text });
  const importWithOnlyIt = (content) => {
    const folder = folderWith();
    symlinkSync(path, join(folder, program));
    vi.stubEnv('PATH', folder);
    return importDump(newContext(), fileWith(content, '-a $(dump)'), ['en']);
  };

  testIfInstalled('is read through all its streams', async () => {
    const content = Buffer.concat([SMALL.slice(0, 1), SMALL.slice(1, 999), SMALL.slice(999)].map(packed));
    expect(await importWithOnlyIt(content)).toMatchObject({ read: 3000, kept: 3000 });
  });

  testIfInstalled('is refused when it is cut off or damaged', async () => {
    const whole = packed(SMALL);
    for (const content of [whole.subarray(0, -3), whole.subarray(0, 6), Buffer.from(whole).fill(7, 900, 999)]) {
      const error = await importWithOnlyIt(content).catch((error) => error);
      expect(error).toBeInstanceOf(InputError);
      expect(error.message).toMatch(/\(dump\):\d+: the (dump is cut off or damaged \(.+\)|entity is cut off)/);
    }
  });

  testIfInstalled('is read from a pipe', async () => {
    const options = { input: packed(SMALL) };
    expect(await result(folderWith(), ['wikidata', 'import', '-'], options)).toMatchObject({ kept: 3000 });
  });
});

test('a program that is missing is named', () =>
  expectRefusal(
    folderWith(),
    ['wikidata', 'import', fileWith('BZh91AY&SY', 'dump')],
    /dump: .* no lbzip2 or bzip2 program is on PATH\n.*install lbzip2/,
    { env: { PATH: folderWith() } },
  ));

test('a program that is killed is not taken for a bad dump', async () => {
  const folder = folderWith({ lbzip2: '#!/bin/sh\nkill -9 $$\n' });
  chmodSync(join(folder, 'lbzip2'), 0o755);
  vi.stubEnv('PATH', folder);
  await expect(importDump(newContext(), fileWith('BZh91AY&SY', 'dump'), ['en'])).rejects.toMatchObject({
    name: 'Failure',
    problem: { cause: 'lbzip2 was ended by SIGKILL' },
  });
});

test('a gzipped pipe that is cut off is refused with the line that it reached', () =>
  expectRefusal(folderWith(), ['wikidata', 'import', '-'], /standard input:3003: the dump is cut off or damaged/, {
    input: gzipSync(SMALL).subarray(0, -4),
  }));

const entitiesIn = (note) => parseInt(note.replace(',', ''));

/** A dump whose first entity can be spoilt without changing its size or time, to show that it is not parsed again. */
function largeDump() {
  const dump = fileWith('', 'dump');
  const save = (content) => {
    writeFileSync(dump, content);
    utimesSync(dump, 1, 1);
  };
  save(LARGE);
  return { dump, save, spoilStart: () => save(LARGE.replace(':', ';')) };
}

test('an interrupted import goes on from its last commit, even after a wrong file was given', async () => {
  const [context, { dump, spoilStart }] = [newContext(), largeDump()];
  const onProgress = ({ note }) => expect(entitiesIn(note), 'interrupted').toBeLessThan(60_000);
  await expect(importDump({ ...context, onProgress }, dump, ['en'])).rejects.toThrow('interrupted');
  expect(describeIndex(context.home)).toBeUndefined();
  await expect(importDump(context, fileWith('not a dump'), ['en'])).rejects.toThrow(InputError);
  spoilStart();
  expect(await importDump(context, dump, ['en'])).toMatchObject({ read: 70_000, kept: 70_000 });
});

test('an error in the dump keeps what was committed', async () => {
  const [context, { dump, save, spoilStart }] = [newContext(), largeDump()];
  save(LARGE.replace(/]\n$/, '?\n'));
  await expect(importDump(context, dump, ['en'])).rejects.toThrow(/dump:70002: /);
  spoilStart();
  expect(await importDump(context, dump, ['en'])).toMatchObject({ read: 70_000, kept: 70_000 });
});

test("another dump's unfinished index is deleted", async () => {
  const context = newContext(folderWith({ 'index/importing-0': 'x', 'index/importing-0-journal': 'x' }));
  await importDump(context, fileWith(SMALL, 'dump'), ['en']);
  expect(namesIn(context.home, 'index')).toEqual(['entities.sqlite']);
});

test('a disk that fills up keeps what was committed', async () => {
  const [context, { dump, spoilStart }] = [newContext(), largeDump()];
  const onProgress = ({ note }) => {
    // SQLite reports this limit as it does a full disk. It is raised to the pages in use.
    if (entitiesIn(note) > 60_000) createIndex.mock.results.at(-1).value.pragma('max_page_count = 1');
  };
  await expect(importDump({ ...context, onProgress }, dump, ['en'])).rejects.toThrow(
    /index: the disk filled up .*\n.*make room.*goes on from its last commit/,
  );
  spoilStart();
  expect(await importDump(context, dump, ['en'])).toMatchObject({ read: 70_000, kept: 70_000 });
});

test('a dump whose index would not fit is refused at once, unless the check is off', async () => {
  const [context, dump] = [newContext(), fileWith(LARGE, 'dump')];
  await statfs.withImplementation(
    async () => ({ bavail: 25, bsize: 4096 }),
    async () => {
      await expect(importDump(context, dump, ['de'])).rejects.toThrow(
        /needs about 0\.\d MB, and the disk has 0\.1 MB free\n.*--langs de,en --no-disk-check/,
      );
      expect(namesIn(context.home, 'index')).toEqual([]);
      expect(await importDump(context, fileWith(SMALL, 'dump'), ['de'])).toMatchObject({ kept: 3000 });
      expect(await importDump(context, dump, ['de'], { checkDisk: false })).toMatchObject({ reused: false });
    },
  );
});

test('the disk check counts the sort of the names, less the old index that is gone by then', async () => {
  const dump = fileWith(SMALL, 'dump');
  const withRoom = (share) => statfs.mockResolvedValueOnce({ bavail: share * SMALL.length, bsize: 1 });
  const context = newContext();
  withRoom(0.065);
  await expect(importDump(context, dump, ['en'])).rejects.toThrow('with the temporary files');
  withRoom(0.075);
  expect(await importDump(context, dump, ['en'])).toMatchObject({ kept: 3000 });
  withRoom(0.045);
  expect(await importDump(context, dump, ['de'])).toMatchObject({ reused: false });
});

test.skipIf(process.platform !== 'linux')("a command keeps SQLite's temporary files in the home folder", () => {
  const home = realpathSync(folderWith());
  const script = `
    import { readdirSync, readlinkSync } from 'node:fs';
    import { createProgram } from './dist/src/cli/program.js';
    import { createDatabase } from './dist/src/platform/sqlite.js';
    const program = createProgram('test');
    program.command('spill').action(() => {
      const database = createDatabase(':memory:', 1, 'CREATE TEMP TABLE t AS SELECT zeroblob(3e7)');
      for (const fd of readdirSync('/proc/self/fd')) try { console.log(readlinkSync('/proc/self/fd/' + fd)) } catch {}
      database.close();
    });
    program.parse(['spill', '--home', process.argv[1]], { from: 'user' });`;
  const options = { cwd: packageFile(), encoding: 'utf8', env: { ...process.env, SQLITE_TMPDIR: '' } };
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script, home], options)).toContain(
    `${home}/etilqs_`,
  );
});
