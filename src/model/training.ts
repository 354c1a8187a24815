import { join } from 'node:path';
import { type Fold, holdOut, holdOutFold, type Parts } from '../corpus/held-out.js';
import { originalsOf } from '../corpus/provenance.js';
import { labelsOf, mentionsOf, type TaggedSentence } from '../corpus/sentence.js';
import { styleOf } from '../corpus/style.js';
import { bioTagSet, sameExtent, spansOf } from '../corpus/tags.js';
import type { Matcher } from '../gazetteer/matcher.js';
import { chunks, mean } from '../platform/collections.js';
import { hashValue, readJson, writeJson, writeWhole } from '../platform/files.js';
import type { OnProgress } from '../platform/progress.js';
import { spell } from '../text/tokens.js';
import { batchOf, passagesOf, vocabularyOf } from './batch.js';
import { type Calibration, fitCalibration } from './calibration.js';
import type { ModelCard } from './card.js';
import { CONFIG_FILE, readEncoderConfig } from './encoder-config.js';
import { WEIGHTS_FILE, WeightsFile, WORD_EMBEDDINGS } from './encoder-weights.js';
import { featureCount, matchThinner } from './features.js';
import { writeOutOfFold } from './out-of-fold.js';
import { Parameters } from './parameters.js';
import { type StoredTensor, writeSafetensors } from './safetensors.js';
import { Schedule } from './schedule.js';
import { resolveSettings, type TrainingSettings } from './settings.js';
import { addedShapes, initialWeights, LAMBDA } from './shapes.js';
import { loadTokenizer, TOKENIZER_FILE, tokenizerDefinition } from './sub-words.js';
import { DEVICE } from './tensorflow.js';
import { type Course, decodeHeldOut, isFrozen, pathOf, type Split } from './trainer.js';
import { bestOf, MOST_JUDGED, runSchedule } from './training-loop.js';

const HELD_OUT_SHARE = 0.05;
const MOST_OUT_OF_FOLD = 4000;
/** Not the run's own, so that all models of one corpus hold the same sentences out, and can be weighed on them. */
const SPLIT_SEED = 0;
const CURVE_POINTS = 60;

export interface TrainingJob {
  sentences: readonly TaggedSentence[];
  fold?: Fold | undefined;
  match: Matcher;
  encoderFolder: string;
  settings: TrainingSettings;
  seed: number;
  /** Receives all of a model's files but its card. */
  folder: string;
  /** Holds checkpoints. A job that finds its own there goes on from them. */
  scratch: string;
  onProgress: OnProgress;
}

function partsOf({ sentences, fold }: TrainingJob): Parts<TaggedSentence> {
  const few = Math.min(MOST_JUDGED, Math.ceil(HELD_OUT_SHARE * originalsOf(sentences).length));
  const { rest, heldOut } = fold ? holdOutFold(sentences, fold, SPLIT_SEED) : holdOut(sentences, few, SPLIT_SEED);
  // By hash, so that the first of them are a fair sample of a file that is sorted by language or domain.
  const ranked = heldOut.map((sentence) => ({ sentence, rank: hashValue(sentence.tokens) }));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return { rest, heldOut: ranked.slice(0, MOST_OUT_OF_FOLD).map(({ sentence }) => sentence) };
}

/** Stores the held-out sentences' tags, which weigh the model in an ensemble, and scales its scores by them. */
async function judgeHeldOut(course: Course, parameters: Parameters, folder: string): Promise<Calibration> {
  const { tags, heldOut } = course;
  const judged = decodeHeldOut(course, parameters, Infinity).map((decoding, index) => ({
    decoding,
    sentence: heldOut.sentences[index]!,
  }));
  await writeOutOfFold(
    folder,
    Object.fromEntries(
      judged.map(({ decoding, sentence }) => [
        hashValue(sentence.tokens),
        { gold: pathOf(sentence.tags, tags), predicted: decoding.path },
      ]),
    ),
  );
  return fitCalibration(
    judged.flatMap(({ decoding, sentence }) =>
      spansOf(decoding.path.map((tag) => tags[tag]!)).map((span) => ({
        probability: decoding.probability(span.start, span.end, decoding.path[span.start]!),
        isRight: mentionsOf(sentence).some((gold) => gold.label === span.label && sameExtent(gold, span)),
      })),
    ),
  );
}

/** The mean loss of each of a few equal stretches. */
function curveOf(losses: readonly number[]): number[] {
  return chunks(losses, Math.ceil(losses.length / CURVE_POINTS) || 1).map((own) => Number(mean(own).toPrecision(4)));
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

/** Trains one model, and keeps the weights that do best on a held-out part of the sentences. */
export async function trainNetwork(
  job: TrainingJob,
): Promise<Pick<ModelCard, 'labels' | 'style' | 'settings' | 'calibration' | 'training'>> {
  const { sentences, encoderFolder, seed, folder } = job;
  job.onProgress({ task: 'preparing the training data' });
  const [config, tokenizer] = [readEncoderConfig(encoderFolder), await loadTokenizer(encoderFolder)];
  const settings = resolveSettings(job.settings, config.layers);
  config.layers = Math.min(config.layers, settings.encoderLayers ?? Infinity);
  const originals = originalsOf(sentences);
  const [labels, style] = [labelsOf(sentences), styleOf(originals)];

  const splitOf = async (own: TaggedSentence[]): Promise<Split> => {
    const spelled = own.map(({ tokens }) => tokens.map((token) => spell(token, style)));
    const matches = own.map(({ tokens }) => job.match(tokens));
    return {
      sentences: own,
      passages: await passagesOf(spelled, tokenizer, config, settings.windowLength),
      matchesOf: settings.hideMatches ? matchThinner(own, matches) : (index) => matches[index]!,
    };
  };
  const parts = partsOf(job);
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
    const tags = course.tags.length;
    const added = initialWeights(
      addedShapes(settings, { tags, features: featureCount(tags), width: config.width }),
      seed,
    );
    parameters = new Parameters(
      new Map([...encoder, [WORD_EMBEDDINGS, pretrained.wordEmbeddings(ids)], ...added]),
      (name) => !isFrozen(name, settings),
    );
    const { evaluations, losses, seconds } = await runSchedule(course, schedule, parameters, job);
    const calibration = await judgeHeldOut(course, parameters, folder);
    const lambdas = parameters.weights.get(LAMBDA)?.values();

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
      settings,
      calibration,
      training: {
        device: DEVICE,
        ...sizes,
        evaluations,
        curves: { adaptation: curveOf(losses.adaptation), integration: curveOf(losses.integration) },
        ...(lambdas && { lambda: mean([...lambdas].map((own) => 1 / (1 + Math.exp(-own)))) }),
        chosenStep: bestOf(evaluations).step,
        seconds: Math.round(seconds),
      },
    };
  } finally {
    parameters?.dispose();
    pretrained.close();
  }
}
