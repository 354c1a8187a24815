// One task of bench/model.js. With `describe`, it prints the task's batches for the peer instead.
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { readTaggedCorpus } from '../../dist/src/corpus/files.js';
import { bioTagSet } from '../../dist/src/corpus/tags.js';
import { Gazetteer } from '../../dist/src/gazetteer/store/gazetteer.js';
import { subWordFeatures } from '../../dist/src/model/input/batch.js';
import { readCard } from '../../dist/src/model/card.js';
import { prepareDataset } from '../../dist/src/model/input/dataset.js';
import { WeightsFile } from '../../dist/src/model/pretrained/encoder-weights.js';
import { wordFeatures } from '../../dist/src/model/input/features.js';
import { gazetteerFor } from '../../dist/src/model/inference/gazetteer-choice.js';
import { scheduleOf } from '../../dist/src/model/training/schedule.js';
import { loadTokenizer } from '../../dist/src/model/input/sub-words.js';
import { initialParameters, takeStep } from '../../dist/src/model/training/gain-trainer.js';
import { pathOf } from '../../dist/src/model/inference/decoding.js';
import { mean, range, sum } from '../../dist/src/platform/collections.js';

const order = JSON.parse(process.argv[2]);
const { model } = order;
const card = readCard(model);
const settings = { ...card.settings, epochs: 1, maxSteps: null, minutes: null, adaptationEpochs: 0, ...order.settings };
if (`${settings.strategy} ${settings.head} ${settings.fusion}` !== 'gain crf concat')
  throw new Error('the peer is GAIN with a CRF and concatenation, and the model is not');
const tags = bioTagSet(card.labels);
const { match } = new Gazetteer(gazetteerFor(model, card.gazetteer.home).path);
const sentences = (await readTaggedCorpus(order.corpus)).slice(0, order.count);

function describe(window, own) {
  const [sentence, { start, end }] = [own[window.sentence], window];
  const gold = pathOf(sentence.tags.slice(start, end), tags);
  const matches = wordFeatures(match(sentence.tokens), sentence.tokens.length, tags).slice(start, end);
  return {
    words: window.words,
    gold,
    fromMatches: subWordFeatures(window, matches),
    fromGold: subWordFeatures(
      window,
      gold.map((tag) => [tag]),
    ),
  };
}

async function train() {
  const dataset = await prepareDataset({ sentences, match, encoderFolder: model, settings, seed: 1 });
  const schedule = scheduleOf(dataset);
  const steps = range(sum(Object.values(schedule.steps))).map((done) => schedule.after(done));
  if (order.describe) {
    const batches = steps.map(({ windows }) => windows.map((window) => describe(window, dataset.train.sentences)));
    return { batches, rateFactors: steps.map(({ rateFactor }) => rateFactor) };
  }
  const parameters = initialParameters(dataset, new WeightsFile(model, dataset.config));
  const started = performance.now();
  const losses = steps.map((step) => takeStep(dataset, parameters, step).arraySync());
  return { seconds: (performance.now() - started) / 1000, loss: mean(losses.slice(-10)) };
}

const result = await train();
const { opening, closing } = order.describe ? await loadTokenizer(model) : {};
process.stdout.write(JSON.stringify({ ...order, settings, opening, closing, ...result }));
