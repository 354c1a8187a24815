// Times `wikidata import` beside wikibase-dump-filter and bare gunzip, on a dump of full records that is repeated with
// fresh ids to the given unpacked size.
import { Buffer } from 'node:buffer';
import { appendFileSync, closeSync, createReadStream, existsSync, openSync, rmSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createGunzip, gzipSync } from 'node:zlib';
import { packageFile } from '../dist/src/platform/home.js';
import { splitLines } from '../dist/src/platform/lines.js';
import { nameCodes } from '../dist/src/text/languages.js';
import { indexFile } from '../dist/src/wikidata/entity-index.js';
import { withUnpacked } from '../dist/src/platform/unpack.js';
import { exitWithUsage, measureNode, print, printTable, WIKIGAIN, withScratch } from './support/measure.js';

const DUMP_FILTER = packageFile('node_modules/wikibase-dump-filter/bin/wikibase-dump-filter');
const MEMBER_BYTES = 2 ** 24;
/** The two short runs take turns, and the median of each counts: one run of a few seconds is mostly noise. */
const ROUNDS = 5;
const ID_MARK = '\0id';
/** Large chunks, as wikigain's are: Node's default of 16 KiB would be an easier peer. */
const GUNZIP = `
  const [fs, zlib] = [require('node:fs'), require('node:zlib')];
  fs.createReadStream(process.argv[1], { highWaterMark: 2 ** 20 }).pipe(zlib.createGunzip({ chunkSize: 2 ** 20 })).resume();`;

/** Each record as the text before and after the number in its id. */
function readRecords(sample) {
  return withUnpacked(sample, async ({ bytes }) => {
    const records = [];
    for await (const lines of splitLines(bytes, sample, Infinity)) {
      for (const line of lines.map((own) => own.toString().trim()).filter((own) => own.startsWith('{'))) {
        const entity = JSON.parse(line.replace(/,$/, ''));
        const [before, after] = JSON.stringify({ ...entity, id: ID_MARK }).split(JSON.stringify(ID_MARK));
        records.push([Buffer.from(`${before}"${entity.id[0]}`), Buffer.from(`"${after}`)]);
      }
    }
    return records;
  });
}

/** In many gzip members, as Wikidata's is. */
function writeDump(file, records, size) {
  let [bytes, entities] = [0, 0];
  const append = (parts) => appendFileSync(file, gzipSync(Buffer.concat(parts)));
  append([Buffer.from('[\n')]);
  while (bytes < size) {
    const parts = [];
    for (const end = Math.min(size, bytes + MEMBER_BYTES); bytes < end;) {
      const [before, after] = records[entities % records.length];
      const line = [Buffer.from(entities > 0 ? ',\n' : ''), before, Buffer.from(String(++entities)), after];
      parts.push(...line);
      bytes += line.reduce((sum, part) => sum + part.length, 0);
    }
    append(parts);
  }
  append([Buffer.from('\n]\n')]);
  return { bytes, entities };
}

/** It cannot unpack, so this process does that for it on another core. It cannot pick among the claims either. */
async function measureDumpFilter(dump, languages) {
  // It refuses a few rare variants, such as es-419.
  const codes = [...new Set(languages.flatMap(nameCodes))].filter((code) => /^[a-z]+(-[a-z]{2,6})?$/.test(code)).join();
  const flags = ['--quiet', '--languages', codes, '--keep', 'id,labels,aliases,claims,sitelinks'];
  const output = openSync(devNull, 'w');
  const input = [createReadStream(dump), createGunzip({ chunkSize: 2 ** 18 })];
  return measureNode([DUMP_FILTER, ...flags], { input, output }).finally(() => closeSync(output));
}

const [sample, gigabytes = 2] = process.argv.slice(2);
if (!existsSync(sample) || !(gigabytes > 0)) exitWithUsage('node bench/import.js DUMP_OF_FULL_RECORDS [GB, default 2]');

await withScratch(async (folder) => {
  const [dump, home] = [join(folder, 'dump.json.gz'), join(folder, 'home')];
  const { bytes, entities } = writeDump(dump, await readRecords(sample), gigabytes * 1e9);
  const megabytes = (size) => `${(size / 1e6).toFixed(1)} MB`;
  print(`${entities} entities: ${megabytes(bytes)}, gzipped to ${megabytes(statSync(dump).size)}`);

  const [gunzips, imports] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    rmSync(home, { recursive: true, force: true });
    gunzips.push(await measureNode(['--eval', GUNZIP, dump]));
    imports.push(await measureNode([WIKIGAIN, 'wikidata', 'import', dump, '--home', home, '--json']));
  }
  const [gunzip, wikigain] = [gunzips, imports].map((runs) => runs.sort((a, b) => a.seconds - b.seconds)[ROUNDS >> 1]);
  const { read, kept, languages } = JSON.parse(wikigain.stdout);
  if (read !== entities) throw new Error(`wikigain read ${read} of ${entities} entities`);
  const filter = await measureDumpFilter(dump, languages);

  const runs = { wikigain, 'wikibase-dump-filter': filter, 'bare gunzip': gunzip };
  printTable([
    ['', 'seconds', 'CPU seconds', 'MB/s', 'peak MiB'],
    ...Object.entries(runs).map(([name, { seconds, cpuSeconds, peakMiB }]) => [
      name,
      seconds.toFixed(1),
      cpuSeconds.toFixed(1),
      (bytes / 1e6 / seconds).toFixed(0),
      peakMiB.toFixed(0),
    ]),
  ]);
  print(`the index: ${kept} items in ${languages.length} languages, ${megabytes(statSync(indexFile(home)).size)}`);
  print(`${(filter.seconds / wikigain.seconds).toFixed(1)} times wikibase-dump-filter's speed (target: 8 or more)`);
  print(`${(wikigain.seconds / gunzip.seconds).toFixed(2)} times bare gunzip's time (target: 2 or less)`);
});
