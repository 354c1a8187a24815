// Matches the text through the library. Ready time counts from the start of the process.
import console from 'node:console';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { openGazetteer } from 'wikigain';
import { cpuSeconds, peakMebibytes } from './usage.js';

const folder = process.argv[2];
const gazetteer = openGazetteer({ folder });
const ready = process.uptime();

function scan(file) {
  const lines = readFileSync(join(folder, file), 'utf8').split('\n');
  const started = cpuSeconds();
  let matches = 0;
  for (const line of lines) matches += gazetteer.match(line).length;
  return { matches, seconds: cpuSeconds() - started };
}

scan('warm-up.txt');
console.log(JSON.stringify({ ready, ...scan('text.txt'), mebibytes: peakMebibytes() }));
