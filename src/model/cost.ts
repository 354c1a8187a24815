// How long work takes on two cores. These are estimates, not the clock, so a seed gives one model on any machine.
import type { EncoderConfig } from './pretrained/encoder-config.js';
import type { TrainingSettings } from './settings.js';

// Fitted to bert-base and MiniLM on an AMD EPYC with AVX2.
const SECONDS_PER_PRODUCT = 1.7e-11;
const SECONDS_PER_ACTIVATION = 5e-8;
const SECONDS_PER_UPDATED_WEIGHT = 2.5e-9;
const SECONDS_PER_STEP = 0.06;
/** A layer that learns also computes the gradients of its inputs and of its weights. */
const PASSES_TO_LEARN = 3;

export interface Costs {
  /** Seconds to read this many sub-words. */
  reading(subWords: number): number;
  /** Seconds for a training step on this many. */
  step(subWords: number): number;
}

export function costsOf(
  { width, feedForwardWidth, layers }: EncoderConfig,
  { frozenLayers }: Pick<TrainingSettings, 'frozenLayers'>,
): Costs {
  const layerWeights = 4 * width ** 2 + 2 * width * feedForwardWidth;
  const layerPass = layerWeights * SECONDS_PER_PRODUCT + width * SECONDS_PER_ACTIVATION;
  const frozen = Math.min(layers, frozenLayers ?? 0);
  // The gazetteer network costs about half a layer.
  const learning = layers - frozen + 0.5;
  const update = SECONDS_PER_STEP + learning * layerWeights * SECONDS_PER_UPDATED_WEIGHT;
  return {
    reading: (subWords) => subWords * layers * layerPass,
    step: (subWords) => subWords * (frozen + PASSES_TO_LEARN * learning) * layerPass + update,
  };
}
