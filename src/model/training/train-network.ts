import { sigmoid } from '../../gazetteer/selection/logistic.js';
import { mean } from '../../platform/collections.js';
import type { ModelCard } from '../card.js';
import { type TrainingInput, prepareDataset } from '../input/dataset.js';
import { WeightsFile, WORD_EMBEDDINGS } from '../pretrained/encoder-weights.js';
import { tryInt8 } from '../onnx/int8-trial.js';
import { evaluateHeldOut } from '../out-of-fold.js';
import type { Parameters } from './parameters.js';
import type { StoredTensor } from '../pretrained/safetensors.js';
import { dataSharesOf, scheduleOf, type ScheduleOptions } from './schedule.js';
import { LAMBDA } from '../shapes.js';
import { DEVICE } from '../network/tensorflow.js';
import { bestOf, decodeHeldOut, evaluatedMentions, gainTrainer, initialParameters } from './gain-trainer.js';
import { runTraining, type TrainingRun } from './training-loop.js';
import { curveOf } from '../training-record.js';
import { copyEncoderFiles, writeWeights } from '../folder.js';

/** The whole embedding table, with the trained rows in their places, so that the model can read words that training lacked. */
function withTrainedRows(whole: StoredTensor, trained: StoredTensor, ids: readonly number[]): StoredTensor {
  const width = whole.shape[1]!;
  const values = (): Float32Array => {
    const table = whole.values();
    const rows = trained.values();
    ids.forEach((id, row) => table.set(rows.subarray(row * width, (row + 1) * width), id * width));
    return table;
  };
  return { shape: whole.shape, values };
}

/** Trains one model, keeps the weights that do best on the held-out sentences, and writes all its files but the card. */
export async function trainNetwork(
  job: TrainingInput & TrainingRun & ScheduleOptions,
): Promise<Pick<ModelCard, 'labels' | 'style' | 'settings' | 'calibration' | 'training' | 'int8'>> {
  const { encoderFolder, folder } = job;
  job.onProgress({ task: 'preparing the training data' });
  const dataset = await prepareDataset(job);
  const { train, heldOut, labels, style, config, settings, ids } = dataset;
  const schedule = scheduleOf(dataset, job);

  const pretrained = new WeightsFile(encoderFolder, config);
  let parameters: Parameters | undefined;
  try {
    parameters = initialParameters(dataset, pretrained, job.isContinued);
    const { evaluations, losses, seconds } = await runTraining(gainTrainer(dataset, schedule, parameters), job);
    const decodings = decodeHeldOut(dataset, parameters, Infinity);
    const calibration = await evaluateHeldOut(folder, heldOut.sentences, decodings, dataset.tags);
    const lambdas = parameters.weights.get(LAMBDA)?.values();

    job.onProgress({ task: 'saving the model' });
    const wholeTable = pretrained.encoder().get(WORD_EMBEDDINGS)!;
    const table = withTrainedRows(wholeTable, parameters.weights.get(WORD_EMBEDDINGS)!, ids);
    await writeWeights(folder, new Map<string, StoredTensor>([...parameters.weights, [WORD_EMBEDDINGS, table]]));
    await copyEncoderFiles(encoderFolder, folder, { num_hidden_layers: config.layers });
    job.onProgress({ task: 'trying the model in int8' });
    return {
      int8: await tryInt8(folder, dataset, decodings),
      labels,
      style,
      settings,
      calibration,
      training: {
        device: DEVICE,
        sentences: train.sentences.length,
        heldOut: heldOut.sentences.length,
        heldOutMentions: evaluatedMentions(dataset),
        adaptationSteps: schedule.steps.adaptation,
        integrationSteps: schedule.steps.integration,
        dataShares: dataSharesOf(schedule, train.sentences),
        evaluations,
        curves: { adaptation: curveOf(losses.adaptation), integration: curveOf(losses.integration) },
        ...(lambdas && { lambda: mean([...lambdas].map(sigmoid)) }),
        chosenStep: evaluations.length > 0 ? bestOf(evaluations, dataset).step : schedule.steps.integration,
        seconds: Math.round(seconds),
        plannedMinutes: Number(schedule.minutes.toPrecision(4)),
      },
    };
  } finally {
    parameters?.dispose();
    pretrained.close();
  }
}
