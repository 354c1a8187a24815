import { mentionsOf } from '../../corpus/sentence.js';
import { chunks, mean, sum } from '../../platform/collections.js';
import { seededRandom } from '../../platform/random.js';
import type { Evaluation } from '../card.js';
import { type Dataset, heldOutFeatures, MAX_EVALUATED } from '../input/dataset.js';
import { crfScoresOf } from '../network/crf.js';
import { decode, type Decoding, macroF1, pathOf } from '../inference/decoding.js';
import { type WeightsFile, WORD_EMBEDDINGS } from '../pretrained/encoder-weights.js';
import { wordFeatures } from '../input/features.js';
import { weightRows } from '../input/partial-labels.js';
import type { Window } from '../input/windows.js';
import { noDropout, seededDropout } from '../network/layers.js';
import { type BatchTargets, GainNetwork } from '../network/gain.js';
import { type Loss, Parameters } from './parameters.js';
import { predict } from '../network/prediction.js';
import type { Schedule, Stage, Step } from './schedule.js';
import type { ResolvedSettings, TrainingSettings } from '../settings.js';
import { addedShapes, initialWeights } from '../shapes.js';
import { DEVICE, type Tensor } from '../network/tensorflow.js';
import type { Trainer } from './training-loop.js';
import { featuresIn, type WordFeatures } from '../input/batch.js';

/** The weights that the first stage trains. It leaves the encoder as it was. */
const ADAPTED = /^(?:gazetteer|adaptation)\./;

function isFrozen(name: string, { frozenLayers }: TrainingSettings): boolean {
  if (frozenLayers === null) return false;
  return name.startsWith('embeddings.') || Number(/^encoder\.layer\.(\d+)/.exec(name)?.[1]) < frozenLayers;
}

/** If `stored` is a model and not only an encoder, `isModel` takes its other weights too. */
export function initialParameters(
  { tags, config, settings, seed, ids }: Dataset,
  stored: WeightsFile,
  isModel = false,
): Parameters {
  const added = addedShapes(settings, { tags: tags.length, width: config.width });
  return new Parameters(
    new Map([
      ...stored.encoder(),
      [WORD_EMBEDDINGS, stored.wordEmbeddings(ids)],
      ...(isModel ? stored.tensors(added) : initialWeights(added, seed)),
    ]),
    (name) => !isFrozen(name, settings),
  );
}

function learningRateOf(name: string, settings: ResolvedSettings): number {
  // These weights are scores that are used directly, so they need larger steps than those of a matrix.
  if (/^(?:crf|fusion)\./.test(name)) return settings.crfLearningRate;
  return /^(?:embeddings|encoder)\./.test(name) ? settings.encoderLearningRate : settings.gazetteerLearningRate;
}

/** Takes one step of either stage. Its loss stays on the device. */
export function takeStep(
  { train, tags, config, settings, seed, toBatch }: Dataset,
  parameters: Parameters,
  step: Step,
): Tensor {
  const random = seededRandom(seed, step.stage, step.number);
  const dropout = seededDropout(settings.dropout, Math.floor(random() * 2 ** 31));
  const adapting = step.stage === 'adaptation';
  const isPartial = train.sentences[step.windows[0]!.sentence]!.tagWeights !== undefined;
  const totals = { sentences: step.windows.length, words: sum(step.windows.map(({ words }) => words.length)) };

  const featuresOf = (sentence: number): WordFeatures =>
    wordFeatures(train.matchesOf(sentence, random), train.sentences[sentence]!.tokens.length, tags);
  const tagWeightsOf = ({ sentence, start, end }: Window): number[][] =>
    weightRows(train.sentences[sentence]!.tagWeights!, start, end, tags);
  const losses = chunks(step.windows, settings.microBatchSize ?? settings.batchSize).map((windows): Loss => {
    const targets: BatchTargets = {
      ...settings,
      totals,
      gold: windows.map(({ sentence, start, end }) => pathOf(train.sentences[sentence]!.tags.slice(start, end), tags)),
      tagWeights: isPartial ? windows.map(tagWeightsOf) : undefined,
      matches: windows.map(({ sentence, start, end }) => featuresOf(sentence).slice(start, end)),
    };
    return (weights) => {
      const network = new GainNetwork(settings, toBatch(windows), config, weights, dropout);
      return adapting ? network.adaptationLoss(targets) : network.integrationLoss(targets);
    };
  });
  const learns = (name: string): boolean =>
    adapting ? ADAPTED.test(name) : !(isPartial && name.startsWith('adaptation.'));
  const names = [...parameters.trainable.keys()].filter(learns);
  return parameters.update(names, losses, {
    step: step.number,
    weightDecay: settings.weightDecay,
    learningRate: (name) => step.rateFactor * learningRateOf(name, settings),
  });
}

/** Decodes the first `count` held-out sentences. */
export function decodeHeldOut(dataset: Dataset, parameters: Parameters, count: number): Decoding[] {
  const { heldOut, config, settings, toBatch } = dataset;
  const features = heldOutFeatures(dataset, count);
  const logits = predict(
    heldOut.windows.filter(({ sentence }) => sentence < count),
    features.length,
    (group) =>
      new GainNetwork(settings, toBatch(group), config, parameters.read, noDropout).logits(featuresIn(group, features)),
  );
  const crf = settings.head === 'crf' ? crfScoresOf(parameters.read) : undefined;
  return logits.map((sentence) => decode(settings.head, sentence, crf));
}

export const evaluatedMentions = ({ heldOut }: Pick<Dataset, 'heldOut'>): number =>
  heldOut.sentences.slice(0, MAX_EVALUATED).flatMap(mentionsOf).length;

/**
 * The last that is not worse than the best by more than chance: two standard errors of a share of the held-out mentions.
 * With few mentions, the highest score is often an early one that was lucky.
 */
export function bestOf(evaluations: readonly Evaluation[], dataset: Pick<Dataset, 'heldOut'>): Evaluation {
  const threshold = Math.max(...evaluations.map(({ f1 }) => f1)) - 1 / Math.sqrt(evaluatedMentions(dataset));
  return evaluations.findLast(({ f1 }) => f1 >= threshold)!;
}

function heldOutF1(dataset: Dataset, parameters: Parameters): number {
  const paths = decodeHeldOut(dataset, parameters, MAX_EVALUATED).map(({ path }) => path);
  return macroF1(dataset.heldOut.sentences.slice(0, MAX_EVALUATED), paths, dataset.tags);
}

/** The two stages of the paper's section 3.3. */
export function gainTrainer(
  dataset: Dataset,
  { steps, evaluationInterval, after }: Schedule,
  parameters: Parameters,
): Trainer<{ losses: Record<Stage, number[]>; evaluations: Evaluation[] }> {
  const isScored = dataset.heldOut.sentences.length > 0;
  return {
    parameters,
    history: { losses: { adaptation: [], integration: [] }, evaluations: [] },
    keepsBest: isScored,
    nextStep({ done, losses, evaluations }) {
      const step = after(done);
      if (!step) return undefined;
      const { stage, number } = step;
      const isEvaluated =
        isScored && stage === 'integration' && (number % evaluationInterval === 0 || number === steps[stage]);
      function evaluate(): boolean {
        const loss = mean(losses.integration.slice(evaluations.at(-1)?.step));
        evaluations.push({ step: number, loss, f1: heldOutF1(dataset, parameters) });
        return bestOf(evaluations, dataset).step === number;
      }
      return {
        run() {
          if (number === 1) parameters.resetMoments();
          return takeStep(dataset, parameters, step);
        },
        onLoss: (loss) => losses[stage].push(loss),
        divergence: {
          cause: `the loss is not a number at ${stage} step ${number}`,
          fix: 'lower training.encoderLearningRate and the other learning rates, or training.alpha, in wikigain.yaml',
        },
        evaluate: isEvaluated && evaluate,
        forcesCheckpoint: isEvaluated,
        progress() {
          const task = `${stage === 'adaptation' ? 'adapting the gazetteer network' : 'training'} on the ${DEVICE}`;
          const f1 = evaluations.length > 0 ? `, held-out F1 ${evaluations.at(-1)!.f1.toFixed(3)}` : '';
          const note = losses[stage].length > 0 ? `loss ${mean(losses[stage].slice(-50)).toFixed(2)}${f1}` : undefined;
          return { task, done: number, total: steps[stage], note };
        },
      };
    },
  };
}
