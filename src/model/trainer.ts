import type { TaggedSentence } from '../corpus/sentence.js';
import { type Span, spansOf, tagsOf } from '../corpus/tags.js';
import { score } from '../evaluate/score.js';
import { Failure } from '../platform/errors.js';
import { type Random, seededRandom } from '../platform/random.js';
import type { Batch, Passage, WordFeatures } from './batch.js';
import type { EncoderConfig } from './encoder-config.js';
import { wordFeatures } from './features.js';
import { seededDropout, type Weights } from './layers.js';
import { Network } from './network.js';
import type { Parameters } from './parameters.js';
import { predict } from './prediction.js';
import type { Step } from './schedule.js';
import type { TrainingSettings } from './settings.js';
import { tf } from './tensorflow.js';

/** The sentences of one split, ready for the network. */
export interface Split {
  sentences: TaggedSentence[];
  passages: Passage[];
  matchesOf(sentence: number, random: Random): Span[];
}

export interface Course {
  train: Split;
  heldOut: Split;
  tags: string[];
  config: EncoderConfig;
  settings: TrainingSettings;
  seed: number;
  toBatch(passages: readonly Passage[]): Batch;
}

/** The weights that the first stage trains. It leaves the encoder as it was. */
const ADAPTED = /^(?:gazetteer|adaptation)\./;

function isFrozen(name: string, { frozenLayers }: TrainingSettings): boolean {
  if (frozenLayers === null) return false;
  return name.startsWith('embeddings.') || Number(/^encoder\.layer\.(\d+)/.exec(name)?.[1]) < frozenLayers;
}

function learningRateOf(name: string, settings: TrainingSettings): number {
  if (name.startsWith('crf.')) return settings.crfLearningRate;
  return /^(?:embeddings|encoder)\./.test(name) ? settings.encoderLearningRate : settings.gazetteerLearningRate;
}

/** Takes one step of either stage, and returns its loss. */
export function takeStep(
  { train, tags, config, settings, seed, toBatch }: Course,
  parameters: Parameters,
  step: Step,
): number {
  const random = seededRandom(seed, step.stage, step.number);
  const dropout = seededDropout(settings.dropout, Math.floor(random() * 2 ** 31));
  const batch = toBatch(step.passages);
  const network = (weights: Weights): Network => new Network(batch, config, weights, dropout);
  // Read by spans, so that any scheme becomes BIO, and a window that opens inside a mention opens with B-.
  const gold = step.passages.map(({ sentence, start, end }) =>
    tagsOf(spansOf(train.sentences[sentence]!.tags.slice(start, end)), end - start).map((tag) => tags.indexOf(tag)),
  );
  const matches = step.passages.map(({ sentence, start, end }): WordFeatures =>
    wordFeatures(train.matchesOf(sentence, random), train.sentences[sentence]!.tokens.length, tags).slice(start, end),
  );

  const names = [...parameters.weights.keys()].filter((name) => !isFrozen(name, settings));
  const update = {
    step: step.number,
    weightDecay: settings.weightDecay,
    learningRate: (name: string) => step.rateFactor * learningRateOf(name, settings),
  };
  const loss = tf.tidy(() => {
    if (step.stage === 'integration') {
      return parameters
        .descend(names, (weights) => network(weights).integrationLoss(matches, gold, settings.alpha), update)
        .dataSync()[0]!;
    }
    const semantics = tf.tidy(() => network(parameters.read).semantics());
    const adapted = names.filter((name) => ADAPTED.test(name));
    return parameters
      .descend(adapted, (weights) => network(weights).adaptationLoss(semantics, gold), update)
      .dataSync()[0]!;
  });
  if (Number.isFinite(loss)) return loss;
  throw new Failure({
    cause: `the loss is not a number at ${step.stage} step ${step.number}`,
    fix: 'lower the learning rates under "training" in wikigain.yaml',
  });
}

export function heldOutF1({ heldOut, tags, config, toBatch }: Course, parameters: Parameters): number {
  const features = heldOut.sentences.map(({ tokens }, index) =>
    wordFeatures(
      heldOut.matchesOf(index, () => 0),
      tokens.length,
      tags,
    ),
  );
  const decodings = predict(heldOut.passages, features, config, (passages) => ({
    batch: toBatch(passages),
    weights: parameters.read,
  }));
  return score(
    heldOut.sentences,
    decodings.map((decoding) => decoding!.path.map((tag) => tags[tag]!)),
  ).macro.f1;
}
