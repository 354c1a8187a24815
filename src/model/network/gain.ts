import { type Batch, subWordFeatures, type WordFeatures } from '../input/batch.js';
import type { EncoderConfig } from '../pretrained/encoder-config.js';
import { encode } from './encoder.js';
import { gazetteerNetwork } from './gazetteer-network.js';
import { type Dropout, linear, type Weights } from './layers.js';
import { crossEntropy, partialTaggingLoss, symmetricKl, taggingLoss, type Totals } from './losses.js';
import type { Method, ResolvedSettings } from '../settings.js';
import { LAMBDA } from '../shapes.js';
import { type Tensor, tf } from './tensorflow.js';

/** What a batch is trained towards. */
export interface BatchTargets extends Pick<ResolvedSettings, 'alpha' | 'anchor'> {
  matches: readonly WordFeatures[];
  gold: readonly number[][];
  /** [window][word][tag], if the labels are partial. */
  tagWeights?: readonly number[][][] | undefined;
  totals: Totals;
}

/** The network of the GAIN paper's section 3.3, on one batch. Every tensor here has a row for each word. */
export class GainNetwork {
  constructor(
    private readonly method: Method,
    private readonly batch: Batch,
    private readonly config: EncoderConfig,
    private readonly weights: Weights,
    private readonly dropout: Dropout,
  ) {}

  /** The encoder's output: the paper's e. */
  semantics(): Tensor {
    return encode(this.batch, this.config, this.weights, this.dropout);
  }

  /** The head's scores, from the text and the gazetteer's matches. */
  logits(matches: readonly WordFeatures[]): Tensor {
    const isBaseline = this.method.strategy === 'baseline';
    return this.classify(isBaseline ? this.semantics() : this.fuse(this.semantics(), this.readGazetteer([matches])));
  }

  /** The first stage's loss: L1, of equation 1. */
  adaptationLoss(targets: BatchTargets): Tensor {
    return this.divergence(this.semantics(), this.readGazetteer([asFeatures(targets.gold)]), targets);
  }

  /** The second stage's loss: α L1 + L2, of equation 3. The other strategies have L2 alone, as have partial labels. */
  integrationLoss(targets: BatchTargets): Tensor {
    const { matches, gold, tagWeights, totals, alpha } = targets;
    if (tagWeights) return partialTaggingLoss(this.method.head, this.logits(matches), tagWeights, this.weights, totals);
    const tagging = (logits: Tensor): Tensor => taggingLoss(this.method.head, logits, gold, this.weights, totals);
    if (this.method.strategy !== 'gain') return tagging(this.logits(matches));
    const semantics = this.semantics();
    const [fromMatches, fromGold] = tf.split(this.readGazetteer([matches, asFeatures(gold)]), 2) as [Tensor, Tensor];
    return tf.add(
      tagging(this.classify(this.fuse(semantics, fromMatches))),
      tf.mul(this.divergence(semantics, fromGold, targets), alpha),
    );
  }

  /** Runs several sets of features through the gazetteer network together, and stacks the results. */
  private readGazetteer(sets: (readonly WordFeatures[])[]): Tensor {
    const { windows, outputPositions } = this.batch;
    return gazetteerNetwork(
      sets.flatMap((set) => windows.map((window, index) => subWordFeatures(window, set[index]!))),
      sets.flatMap(() => outputPositions),
      this.weights,
    );
  }

  private fuse(semantics: Tensor, gazetteer: Tensor): Tensor {
    if (this.method.fusion === 'concat') return tf.concat([semantics, gazetteer], 1);
    return tf.add(semantics, tf.mul(tf.sub(gazetteer, semantics), tf.sigmoid(this.weights(LAMBDA))));
  }

  private classify(words: Tensor): Tensor {
    return linear(this.dropout(words), this.weights, 'classifier');
  }

  private divergence(semantics: Tensor, gazetteer: Tensor, { gold, totals, anchor }: BatchTargets): Tensor {
    const fromGold = linear(gazetteer, this.weights, 'adaptation.gazetteer');
    const divergence = symmetricKl(linear(semantics, this.weights, 'adaptation.encoder'), fromGold);
    const anchored = anchor > 0 ? tf.add(divergence, tf.mul(crossEntropy(fromGold, gold.flat()), anchor)) : divergence;
    return tf.div(anchored, totals.words);
  }
}

function asFeatures(gold: readonly number[][]): WordFeatures[] {
  return gold.map((path) => path.map((tag) => [tag]));
}
