// What unlabelled text adds. A corpus is cut into a few labelled sentences and text with its tags removed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { readTaggedCorpus, writeCorpus } from '../dist/src/corpus/files.js';
import { mean } from '../dist/src/platform/collections.js';
import { seededRandom, shuffled } from '../dist/src/platform/random.js';
import { exitWithUsage, measureNode, print, WIKIGAIN, withScratch } from './support/measure.js';

const HELD_OUT = 1500;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    labelled: { type: 'string', default: '500' },
    seeds: { type: 'string', default: '1,2,3' },
    training: { type: 'string', default: '{}' },
    'no-text': { type: 'boolean' },
  },
});
const [dump, lang, corpus, dev] = positionals;
if (!corpus)
  exitWithUsage(`node bench/self-training.js DUMP LANG CORPUS [DEV] [--labelled N] [--seeds 1,2,3] [--training JSON] [--no-text]
Without DEV, it scores on ${HELD_OUT} sentences of CORPUS, which shape neither the gazetteer nor the model.
WIKIGAIN_HOME, if set, keeps the gazetteers and models between runs.`);

await withScratch(async (scratch) => {
  const home = resolve(process.env.WIKIGAIN_HOME ?? scratch);
  const [train, heldOut, text] = ['few.conll', 'held-out.conll', 'text.txt'].map((name) => join(home, name));
  const all = shuffled(await readTaggedCorpus(corpus), seededRandom(0, 'tune'));
  const end = HELD_OUT + Number(flags.labelled);
  const unlabelled = [...all.slice(end), ...(dev ? all.slice(0, HELD_OUT) : [])];
  mkdirSync(home, { recursive: true });
  await writeCorpus(heldOut, all.slice(0, HELD_OUT), 'conll');
  await writeCorpus(train, all.slice(HELD_OUT, end), 'conll');
  writeFileSync(text, unlabelled.map(({ tokens }) => `${tokens.join(' ')}\n`).join(''));
  const settings = { wikidata: { languages: [lang, 'en'] }, training: JSON.parse(flags.training) };

  const labels = end > HELD_OUT ? ['--train', train] : [];
  const arms = {
    ...(labels.length > 0 && {
      alone: { args: labels, augment: { wikiMultiple: 0, querySentences: 0 } },
      'with generated data': { args: labels },
    }),
    ...(!flags['no-text'] && { 'with text': { args: [...labels, '--text', text] } }),
  };
  const scores = new Map(Object.keys(arms).map((arm) => [arm, []]));
  for (const seed of flags.seeds.split(',')) {
    for (const [arm, { args, augment }] of Object.entries(arms)) {
      writeFileSync(join(home, 'wikigain.yaml'), JSON.stringify({ ...settings, augment }));
      const common = ['--home', home, '--lang', lang, '--dump', dump, '--dev', dev ?? heldOut, '--seed', seed];
      const result = JSON.parse((await measureNode([WIKIGAIN, 'build', ...common, ...args, '--json'])).stdout);
      const figures = ({ macro, micro }) => `macro-F1 ${macro.f1.toFixed(4)}, micro-F1 ${micro.f1.toFixed(4)}`;
      const rounds = result.text?.rounds.map(({ sentences, isKept }) => `${sentences}${isKept ? '' : ' (dropped)'}`);
      const texts = rounds ? `; sentences of text ${rounds.join(', ')}` : '';
      print(`${arm}, seed ${seed}: ${figures(result.scores)}; look-up ${figures(result.lookUp)}${texts}`);
      scores.get(arm).push(result.scores.macro.f1);
    }
  }
  for (const [arm, f1] of scores) print(`${arm}: mean macro-F1 ${mean(f1).toFixed(4)}`);
});
