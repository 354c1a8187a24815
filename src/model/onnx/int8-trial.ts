import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Int8Trial } from '../card.js';
import { GRAPH_DATA_FILE, GRAPH_FILE } from '../folder.js';
import { decode, type Decoding, macroF1 } from '../inference/decoding.js';
import { runGain } from '../inference/run-network.js';
import { type Dataset, heldOutFeatures } from '../input/dataset.js';
import { featureCount } from '../input/features.js';
import { gainRecipe } from './gain.js';
import { writeGraph } from './graph-file.js';
import { openNetwork } from './runtime.js';

/** In macro-F1. */
const MAX_LOSS = 0.003;

/** Writes a trained model's int8 graph, and keeps it if it tags the held-out sentences as well as the `exact` decodings. */
export async function tryInt8(folder: string, dataset: Dataset, exact: readonly Decoding[]): Promise<Int8Trial> {
  const { heldOut, tags, config, settings, tokenizer } = dataset;
  const recipe = gainRecipe(settings, config, tags.length);
  await writeGraph(folder, folder, recipe, 'int8');
  if (heldOut.sentences.length === 0) return { isDefault: true };
  const network = await openNetwork(folder, recipe, 'cpu');
  const input = { windows: heldOut.windows, sentences: heldOut.sentences.length };
  const matches = { features: heldOutFeatures(dataset), count: featureCount(tags.length) };
  const { logits, crf } = await runGain(network, tokenizer, input, matches).finally(() => network.dispose());

  const f1Of = (decodings: readonly Decoding[]): number =>
    macroF1(
      heldOut.sentences,
      decodings.map(({ path }) => path),
      tags,
    );
  const f1 = f1Of(logits.map((sentence) => decode(settings.head, sentence, crf)));
  const fp32F1 = f1Of(exact);
  const isDefault = f1 >= fp32F1 - MAX_LOSS;
  if (!isDefault) for (const name of [GRAPH_FILE, GRAPH_DATA_FILE]) await rm(join(folder, name));
  return { f1, fp32F1, isDefault };
}
