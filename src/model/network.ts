import { sum } from '../platform/collections.js';
import { seededRandom } from '../platform/random.js';
import { type Batch, subWordFeatures, type WordFeatures } from './batch.js';
import { crfLoss, crfShapes } from './crf.js';
import type { EncoderConfig } from './encoder-config.js';
import { linearShapes, type Shapes } from './encoder-weights.js';
import { encode } from './encoder.js';
import { gazetteerNetworkShapes, readFeatures } from './gazetteer-network.js';
import { type Dropout, linear, takeRows, type Weights } from './layers.js';
import { sizeOf, type StoredTensor } from './safetensors.js';
import { differentiable, type Tensor, tf } from './tensorflow.js';

/** The weights that GAIN adds to an encoder. */
export function gainShapes(tags: number, width: number): Shapes {
  return [
    ...gazetteerNetworkShapes(tags, width),
    ...linearShapes('adaptation.encoder', width, tags),
    ...linearShapes('adaptation.gazetteer', width, tags),
    ...linearShapes('classifier', 2 * width, tags),
    ...crfShapes(tags),
  ];
}

/** Uniform within 1 / √inputs, as PyTorch starts its layers. Biases and CRF scores start at zero. */
export function initialWeights(shapes: Shapes, seed: number): Map<string, StoredTensor> {
  const draw = (name: string, shape: number[]): Float32Array => {
    const [random, zeros] = [seededRandom(seed, 'weights', name), new Float32Array(sizeOf(shape))];
    return name.endsWith('.weight') ? zeros.map(() => (2 * random() - 1) / Math.sqrt(shape.at(-1)!)) : zeros;
  };
  return new Map(shapes.map(([name, shape]) => [name, { shape, values: () => draw(name, shape) }]));
}

/** KL(sg(a) ‖ b) + KL(sg(b) ‖ a) over rows of logits, weighted by `shares`. sg stops the gradient. */
export function symmetricDivergence(a: Tensor, b: Tensor, shares: Tensor): Tensor {
  return differentiable([a, b], () => {
    const gap = tf.mul(tf.sub(tf.softmax(a), tf.softmax(b)), shares);
    return {
      value: tf.sum(tf.mul(gap, tf.sub(tf.logSoftmax(a), tf.logSoftmax(b)))),
      saved: [gap],
      gradients: (dy, [gap]) => [tf.mul(gap, dy), tf.mul(gap, tf.neg(dy))],
    };
  });
}

/** GAIN on one batch. Every tensor here has a row for each of the batch's `wordStarts`. */
export class Network {
  constructor(
    private readonly batch: Batch,
    private readonly config: EncoderConfig,
    private readonly weights: Weights,
    private readonly dropout: Dropout,
  ) {}

  semantics(): Tensor {
    return takeRows(encode(this.batch, this.config, this.weights, this.dropout), this.batch.wordStarts);
  }

  /** Tag scores from the text and the gazetteer's matches. */
  emissions(matches: readonly WordFeatures[]): Tensor {
    return this.classify(this.semantics(), this.readGazetteer([matches]));
  }

  /** The first stage's loss: the paper's L1. */
  adaptationLoss(semantics: Tensor, gold: readonly number[][]): Tensor {
    return this.divergence(semantics, this.readGazetteer([asFeatures(gold)]), gold);
  }

  /** The second stage's loss: the paper's α L1 + L2. */
  integrationLoss(matches: readonly WordFeatures[], gold: readonly number[][], alpha: number): Tensor {
    const semantics = this.semantics();
    const [fromMatches, fromGold] = tf.split(this.readGazetteer([matches, asFeatures(gold)]), 2) as [Tensor, Tensor];
    const tagging = crfLoss(this.classify(semantics, fromMatches), gold, this.weights);
    return tf.add(tagging, tf.mul(this.divergence(semantics, fromGold, gold), alpha));
  }

  /** Runs several sets of features through the gazetteer network together, and stacks the results. */
  private readGazetteer(sets: (readonly WordFeatures[])[]): Tensor {
    const { batch } = this;
    const wanted = sets.flatMap((_, index) => batch.wordStarts.map((start) => start + index * batch.rows.length));
    return readFeatures(
      sets.flatMap((set) => subWordFeatures(batch, set)),
      sets.flatMap(() => batch.lengths),
      wanted,
      this.weights,
    );
  }

  private classify(semantics: Tensor, gazetteer: Tensor): Tensor {
    return linear(this.dropout(tf.concat([semantics, gazetteer], 1)), this.weights, 'classifier');
  }

  private divergence(semantics: Tensor, gazetteer: Tensor, gold: readonly number[][]): Tensor {
    const words = sum(gold.map((path) => path.length));
    const shares = this.batch.wordStarts.map((_, row) => [
      Math.floor(row / gold.length) < gold[row % gold.length]!.length ? 1 / words : 0,
    ]);
    const encoderLogits = linear(semantics, this.weights, 'adaptation.encoder');
    return symmetricDivergence(
      encoderLogits,
      linear(gazetteer, this.weights, 'adaptation.gazetteer'),
      tf.tensor2d(shares),
    );
  }
}

function asFeatures(gold: readonly number[][]): WordFeatures[] {
  return gold.map((path) => path.map((tag) => [tag]));
}
