// What each kind of generated data does to a model's F1, with a small encoder, an even mix and equal steps.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { readPack } from '../dist/src/augment/template-files.js';
import { formatConll } from '../dist/src/corpus/writers.js';
import { readTaggedCorpus } from '../dist/src/corpus/files.js';
import { mean, range } from '../dist/src/platform/collections.js';
import { seededRandom, shuffled } from '../dist/src/platform/random.js';
import { keyOfTokens } from '../dist/src/text/normal-form.js';
import { exitWithUsage, measureNode, print, WIKIGAIN, withScratch } from './support/measure.js';

const FIVE = ['de', 'en', 'hi', 'ko', 'tr'];
const NOTHING = { wikiMultiple: 0, querySentences: 0, mixShare: 0 };
const ARMS = {
  none: NOTHING,
  wiki: { querySentences: 0, mixShare: 0 },
  query: { wikiMultiple: 0, mixShare: 0 },
  both: { mixShare: 0 },
  mixed: { mixShare: 1 },
};

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { tune: { type: 'boolean' }, steps: { type: 'string' }, seeds: { type: 'string', default: '1,2,3' } },
});
const [dump, corpora, study, ...arms] = positionals;

const read = (name) => readTaggedCorpus(join(corpora, `${name}.conll`));
const isQuery = ({ attributes }) => attributes.domain === 'domain_adapt';
const marked = (sentences, lang) => sentences.map((own) => ({ ...own, attributes: { ...own.attributes, lang } }));
const inOrder = (sentences) => shuffled(sentences, seededRandom(0, 'study'));

/** A language's prose: a sample to train on, and other sentences to choose settings by. */
async function prose(lang, train, heldOut) {
  const all = marked(await read(`${lang}_train`), lang);
  const distinct = new Map(all.filter((own) => !isQuery(own)).map((own) => [keyOfTokens(own.tokens), own]));
  const order = inOrder([...distinct.values()]);
  const dev = await read(`${lang}_dev`);
  return { train: order.slice(0, train), heldOut: order.slice(train, train + heldOut), dev, test: all.filter(isQuery) };
}

const STUDIES = {
  async few() {
    const { train, heldOut, dev } = await prose('en', 500, 800);
    return { lang: 'en', steps: 250, train, tune: { heldOut }, report: { dev } };
  },
  async mix() {
    const all = inOrder(await read('mix_train'));
    const train = flags.tune ? all.slice(400) : all;
    return {
      lang: 'mix',
      steps: 400,
      train,
      tune: { heldOut: all.slice(0, 400) },
      report: { dev: await read('mix_dev') },
    };
  },
  async queries() {
    const parts = await Promise.all(FIVE.map((lang) => prose(lang, 600, 250)));
    const [train, heldOut, dev, test] = ['train', 'heldOut', 'dev', 'test'].map((name) =>
      parts.flatMap((own) => own[name]),
    );
    // The only other labelled queries are mix's training sentences, whose names are foreign.
    const mixTrain = inOrder(await read('mix_train')).slice(0, 600);
    return {
      lang: 'multi',
      languages: FIVE,
      steps: 600,
      train,
      tune: { heldOut, mixTrain },
      report: { dev, queries: test },
    };
  },
};

if (!STUDIES[study] || arms.length === 0)
  exitWithUsage(`node bench/augment-effect.js DUMP MULTICONER_FOLDER few|mix|queries ARM... [--seeds 1,2,3] [--steps N] [--tune]
An ARM is ${Object.keys(ARMS).join(', ')}, or augment settings as JSON. --tune scores on held-out training data alone.
WIKIGAIN_HOME, if set, keeps the gazetteers and models between runs.`);

/** Keeps every third template without an entity out of training, to see whether the model finds one there. */
async function holdPlainQueriesOut(home, languages) {
  const [templates, plain] = [{}, []];
  for (const lang of languages) {
    const pack = (await readPack(lang)).map(({ text }) => text);
    const heldOut = pack.filter((text) => !text.includes('{')).filter((_, place) => place % 3 === 0);
    templates[lang] = join(home, `${lang}.txt`);
    writeFileSync(templates[lang], pack.filter((text) => !heldOut.includes(text)).join('\n'));
    plain.push(...heldOut);
  }
  writeFileSync(join(home, 'plain.txt'), plain.join('\n'));
  return templates;
}

await withScratch(async (folder) => {
  const home = resolve(process.env.WIKIGAIN_HOME ?? join(folder, 'home'));
  mkdirSync(home, { recursive: true });
  const wikigain = async (...args) =>
    (await measureNode([WIKIGAIN, ...args, '--home', home, '--json'])).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const save = (name, sentences) => {
    writeFileSync(join(home, `${name}.conll`), sentences.map(formatConll).join(''));
    return join(home, `${name}.conll`);
  };
  const { lang, languages, steps, train, tune, report } = await STUDIES[study]();
  const [trainFile, scored] = [save('sample', train), Object.entries(flags.tune ? tune : report)];
  // Both modes keep the same sentences from being generated, so that they share their models.
  const reserved = save('reserved', Object.values({ ...tune, ...report }).flat());
  const templates = languages && (await holdPlainQueriesOut(home, languages));
  const training = {
    encoder: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
    corpusFirst: false,
    maxSteps: Number(flags.steps ?? steps),
    epochs: 1000,
    adaptationEpochs: 1000,
    maxAdaptationSteps: 30,
  };

  for (const arm of arms) {
    const augment = { templates, ...(ARMS[arm] ?? JSON.parse(arm)) };
    writeFileSync(join(home, 'wikigain.yaml'), JSON.stringify({ wikidata: { languages }, augment, training }));
    const rows = [];
    for (const seed of flags.seeds.split(',')) {
      const common = ['--lang', lang, '--seed', seed];
      const [{ data }] = await wikigain(
        'build',
        ...common,
        '--train',
        trainFile,
        '--dev',
        reserved,
        '--dump',
        dump,
        '--until',
        'augment',
      );
      const [model, figures] = [join(home, 'model'), []];
      for (const [name, sentences] of scored) {
        const [{ scores }] = await wikigain(
          'train',
          ...common,
          '--train',
          data.path,
          '--dev',
          save(name, sentences),
          '--out',
          model,
        );
        figures.push([name, scores.macro.f1]);
      }
      if (templates) {
        const tagged = await wikigain('tag', '--model', model, join(home, 'plain.txt'));
        figures.push([
          `entity in ${tagged.length} plain queries`,
          mean(tagged.map(({ entities }) => Number(entities.length > 0))),
        ]);
      }
      rows.push(figures);
      print(
        `${study} ${arm} seed ${seed} ${JSON.stringify(data.kinds)}: ${figures.map(([name, value]) => `${name} ${value.toFixed(4)}`).join(', ')}`,
      );
    }
    const means = range(rows[0].length).map(
      (place) => `${rows[0][place][0]} ${mean(rows.map((row) => row[place][1])).toFixed(4)}`,
    );
    if (rows.length > 1) print(`${study} ${arm} mean: ${means.join(', ')}`);
  }
});
