// Writes names.tsv, warm-up.txt and text.txt. Words are made of syllables, and their frequencies follow Zipf's law.
import console from 'node:console';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { writeWhole } from '../../dist/src/platform/files.js';
import { seededRandom } from '../../dist/src/platform/random.js';

const [folder, total] = [process.argv[2], Number(process.argv[3])];
const LABELS = ['PER', 'LOC', 'GRP', 'CORP', 'PROD', 'CW'];
const [WARM_UP, TEXT] = [1e6, 1e7];
/** Of a sentence's words, the share that start a listed name, and the share that are a stray word of some name. */
const [LISTED, STRAY] = [0.06, 0.04];
const ONSETS = 'b br c ch d f g gr h j k l m n p pr r s sh st t th tr v w z'.split(' ');
const CODAS = ['', '', '', '', ...'n r l s m t nd ck ng'.split(' ')];

const random = seededRandom(1, 'match benchmark');
const pick = (items) => items[Math.floor(random() * items.length)];
const zipf = (items) => items[Math.floor((items.length + 1) ** random()) - 1];
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const wordOf = (syllables) => times(syllables, () => pick(ONSETS) + pick('aaeeiou') + pick(CODAS)).join('');

const common = times(50_000, (rank) => wordOf(rank < 500 ? 1 : pick([2, 2, 3])));
const proper = times(Math.ceil(total / 3), () => {
  const word = capital(wordOf(pick([2, 2, 3])));
  return random() < 0.05 ? word.replace(/[eou]/, (vowel) => ({ e: 'é', o: 'ö', u: 'ü' })[vowel]) : word;
});
const SHAPES = [
  () => pick(proper),
  () => `${zipf(proper)} ${pick(proper)}`,
  () => `${zipf(proper)} ${zipf(proper)}`,
  () => `${zipf(proper)} ${zipf(proper)} ${pick(proper)}`,
  () => `${pick(proper)} ${capital(zipf(common))}`,
  () => capital(times(pick([3, 4, 5]), () => zipf(common)).join(' ')),
];
const distinct = new Set();
while (distinct.size < total) distinct.add(pick(SHAPES)());
const names = [...distinct];

function* listed() {
  for (let start = 0; start < total; start += 10_000)
    yield names
      .slice(start, start + 10_000)
      .map((name) => `${name}\t${pick(LABELS)}\t${1 + Math.floor(random() * 1e8)}\n`)
      .join('');
}

function phrase() {
  const lot = random();
  // Names are drawn evenly, the worst case for every cache.
  const words = lot < LISTED ? pick(names) : lot < LISTED + STRAY ? zipf(proper) : zipf(common);
  const mark = random();
  return mark < 0.07 ? `${words},` : mark < 0.08 ? `(${words})` : mark < 0.09 ? `"${words}"` : words;
}

function* sentences(length) {
  for (let left = length; left > 0;) {
    const sentence = `${capital(times(8 + Math.floor(random() * 24), phrase).join(' '))}.\n`;
    left -= sentence.length;
    yield sentence;
  }
}

await writeWhole(join(folder, 'names.tsv'), listed());
await writeWhole(join(folder, 'warm-up.txt'), sentences(WARM_UP));
await writeWhole(join(folder, 'text.txt'), sentences(TEXT));
console.log(JSON.stringify({ megabytes: statSync(join(folder, 'text.txt')).size / 1e6 }));
