import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { holdOut } from '../corpus/held-out.js';
import { originalsOf } from '../corpus/provenance.js';
import { labelsOf, type TaggedSentence } from '../corpus/sentence.js';
import { styleOf } from '../corpus/style.js';
import { bioTagSet } from '../corpus/tags.js';
import type { Matcher } from '../gazetteer/matcher.js';
import { mean } from '../platform/collections.js';
import { readJson, writeJson, writeWhole } from '../platform/files.js';
import type { OnProgress } from '../platform/progress.js';
import { spell } from '../text/tokens.js';
import { batchOf, passagesOf, vocabularyOf } from './batch.js';
import type { Evaluation, ModelCard } from './card.js';
import { Checkpoints, type Position } from './checkpoint.js';
import { CONFIG_FILE, readEncoderConfig } from './encoder-config.js';
import { WEIGHTS_FILE, WeightsFile, WORD_EMBEDDINGS } from './encoder-weights.js';
import { matchThinner } from './features.js';
import { gainShapes, initialWeights } from './network.js';
import { Parameters } from './parameters.js';
import { type StoredTensor, writeSafetensors } from './safetensors.js';
import { Schedule } from './schedule.js';
import type { TrainingSettings } from './settings.js';
import { loadTokenizer, TOKENIZER_FILE, tokenizerDefinition } from './sub-words.js';
import { DEVICE } from './tensorflow.js';
import { type Course, heldOutF1, type Split, takeStep } from './trainer.js';

const HELD_OUT_SHARE = 0.05;
const MOST_HELD_OUT = 800;
/** Training is judged after each epoch, but at least this many times. */
const LEAST_EVALUATIONS = 6;

export interface TrainingJob {
  sentences: readonly TaggedSentence[];
  match: Matcher;
  encoderFolder: string;
  settings: TrainingSettings;
  seed: number;
  /** Receives the weights, the encoder's configuration and the tokenizer. */
  folder: string;
  /** Holds checkpoints. A job that finds its own there goes on from them. */
  scratch: string;
  onProgress: OnProgress;
}

/** The later of two equal scores, since it has trained for longer. */
function bestOf(evaluations: readonly Evaluation[]): Evaluation {
  return evaluations.reduce((best, evaluation) => (evaluation.f1 >= best.f1 ? evaluation : best));
}

async function runSchedule(
  course: Course,
  schedule: Schedule,
  parameters: Parameters,
  { scratch, onProgress }: TrainingJob,
): Promise<Position> {
  const checkpoints = new Checkpoints(scratch, parameters);
  const position = await checkpoints.resume();
  const interval = Math.min(schedule.stepsPerEpoch, Math.ceil(schedule.integrationSteps / LEAST_EVALUATIONS));
  const started = performance.now() - 1000 * position.seconds;

  while (position.done < schedule.steps) {
    const step = schedule.after(position.done);
    const adapting = step.stage === 'adaptation';
    if (step.number === 1) {
      parameters.resetMoments();
      position.losses = [];
    }
    position.losses.push(takeStep(course, parameters, step));
    position.done++;
    const loss = mean(position.losses.slice(-50));

    const judged = !adapting && (step.number % interval === 0 || position.done === schedule.steps);
    if (judged) {
      const evaluation = {
        step: step.number,
        loss: mean(position.losses.splice(0)),
        f1: heldOutF1(course, parameters),
      };
      position.evaluations.push(evaluation);
      if (bestOf(position.evaluations) === evaluation) await checkpoints.keepAsBest();
    }
    position.seconds = (performance.now() - started) / 1000;
    if (judged || checkpoints.isDue) await checkpoints.save(position);

    const f1 = position.evaluations.at(-1)?.f1;
    onProgress({
      task: `${adapting ? 'adapting the gazetteer network' : 'training'} on the ${DEVICE}`,
      done: step.number,
      total: adapting ? schedule.adaptationSteps : schedule.integrationSteps,
      note: `loss ${loss.toFixed(2)}${f1 === undefined ? '' : `, held-out F1 ${f1.toFixed(3)}`}`,
    });
    await breathe();
  }
  checkpoints.restoreBest();
  return position;
}

/** The whole embedding table, with the trained rows in their places, so that the model reads words that it never met. */
function withTrainedRows(whole: StoredTensor, trained: StoredTensor, ids: readonly number[]): StoredTensor {
  const width = whole.shape[1]!;
  const values = (): Float32Array => {
    const [table, rows] = [whole.values(), trained.values()];
    ids.forEach((id, row) => table.set(rows.subarray(row * width, (row + 1) * width), id * width));
    return table;
  };
  return { shape: whole.shape, values };
}

/** Trains GAIN's two stages, and keeps the weights that do best on a held-out part of the sentences. */
export async function trainGain(job: TrainingJob): Promise<Pick<ModelCard, 'labels' | 'style' | 'training'>> {
  const { sentences, encoderFolder, settings, seed, folder } = job;
  job.onProgress({ task: 'preparing the training data' });
  const [config, tokenizer] = [readEncoderConfig(encoderFolder), await loadTokenizer(encoderFolder)];
  config.layers = Math.min(config.layers, settings.encoderLayers ?? Infinity);
  const originals = originalsOf(sentences);
  const [labels, style] = [labelsOf(sentences), styleOf(originals)];

  const splitOf = async (own: TaggedSentence[]): Promise<Split> => ({
    sentences: own,
    passages: await passagesOf(
      own.map(({ tokens }) => tokens.map((token) => spell(token, style))),
      tokenizer,
      config,
      settings.windowLength,
    ),
    matchesOf: matchThinner(
      own,
      own.map(({ tokens }) => job.match(tokens)),
    ),
  });
  const parts = holdOut(sentences, Math.min(MOST_HELD_OUT, Math.ceil(HELD_OUT_SHARE * originals.length)), seed);
  const [train, heldOut] = [await splitOf(parts.rest), await splitOf(parts.heldOut)];
  const vocabulary = vocabularyOf([...train.passages, ...heldOut.passages], tokenizer);
  const course: Course = {
    train,
    heldOut,
    tags: bioTagSet(labels),
    config,
    settings,
    seed,
    toBatch: (passages) => batchOf(passages, tokenizer, vocabulary),
  };
  const schedule = new Schedule(train.passages, settings, seed);

  const pretrained = new WeightsFile(encoderFolder, config);
  let parameters: Parameters | undefined;
  try {
    const [encoder, ids] = [pretrained.encoder(), [...vocabulary.keys()]];
    const added = initialWeights(gainShapes(course.tags.length, config.width), seed);
    parameters = new Parameters(new Map([...encoder, [WORD_EMBEDDINGS, pretrained.wordEmbeddings(ids)], ...added]));
    const { evaluations, seconds } = await runSchedule(course, schedule, parameters, job);

    job.onProgress({ task: 'saving the model' });
    const table = withTrainedRows(encoder.get(WORD_EMBEDDINGS)!, parameters.weights.get(WORD_EMBEDDINGS)!, ids);
    await writeSafetensors(join(folder, WEIGHTS_FILE), new Map([...parameters.weights, [WORD_EMBEDDINGS, table]]), {
      format: 'pt',
    });
    await writeJson(join(folder, CONFIG_FILE), {
      ...readJson<object>(join(encoderFolder, CONFIG_FILE)),
      num_hidden_layers: config.layers,
    });
    await writeWhole(join(folder, TOKENIZER_FILE), tokenizerDefinition(encoderFolder));

    const { adaptationSteps, integrationSteps } = schedule;
    const sizes = { sentences: parts.rest.length, heldOut: parts.heldOut.length, adaptationSteps, integrationSteps };
    return {
      labels,
      style,
      training: {
        device: DEVICE,
        ...sizes,
        evaluations,
        chosenStep: bestOf(evaluations).step,
        seconds: Math.round(seconds),
      },
    };
  } finally {
    parameters?.dispose();
    pretrained.close();
  }
}
