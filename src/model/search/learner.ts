import { score } from '../../evaluate/score.js';
import { range } from '../../platform/collections.js';
import { chainOf, crfLoss } from '../crf.js';
import { Decoding, pathOf } from '../decoding.js';
import { type Dropout, noDropout, seededDropout, type Weights } from '../layers.js';
import type { Parameters } from '../parameters.js';
import { predict } from '../prediction.js';
import { type Tensor, tf } from '../tensorflow.js';
import type { SearchCorpus } from './corpus.js';
import type { Embedding } from './embedding.js';
import type { Piece } from './pieces.js';
import { taskLogits } from './task-model.js';

export interface Judgement {
  /** Of the held-out sentences. */
  decodings: Decoding[];
  f1: number;
  loss: number;
}

/** The task model with one mask, on a corpus whose frozen candidates are cached. */
export class Learner {
  constructor(
    private readonly corpus: SearchCorpus,
    private readonly embeddings: readonly Embedding[],
    private readonly cached: (embedding: Embedding, pieces: readonly Piece[]) => Float32Array,
    private readonly parameters: Parameters,
  ) {}

  /** Gives the mean loss of a piece, which stays on the device. `step` is from 1. */
  takeStep(
    pieces: readonly Piece[],
    { step, rate, dropout, seed }: Record<'step' | 'rate' | 'dropout' | 'seed', number>,
  ): Tensor {
    const loss = (weights: Weights): Tensor =>
      tf.div(
        crfLoss(this.logits(pieces, weights, seededDropout(dropout, seed)), this.goldOf(pieces), weights),
        pieces.length,
      );
    return this.parameters.descend([...this.parameters.learning.keys()], [loss], {
      step,
      learningRate: () => rate,
      weightDecay: 0,
    });
  }

  judge(): Judgement {
    const [{ heldOut, pieces, tags }, { read }] = [this.corpus, this.parameters];
    let loss = 0;
    const rows = predict(
      pieces.filter(({ sentence }) => sentence < heldOut.length),
      heldOut.length,
      (group) => {
        const logits = this.logits(group, read, noDropout);
        loss += crfLoss(logits, this.goldOf(group), read).dataSync()[0]! / heldOut.length;
        return logits;
      },
    );
    const chain = tf.tidy(() => ({ ...chainOf(read) }));
    const decodings = range(heldOut.length).map((sentence) => new Decoding(rows[sentence]!, chain));
    const predicted = decodings.map(({ path }) => path.map((tag) => tags[tag]!));
    return { decodings, f1: score(heldOut, predicted).macro.f1, loss };
  }

  private logits(pieces: readonly Piece[], weights: Weights, dropout: Dropout): Tensor {
    return taskLogits(
      { pieces, embeddings: this.embeddings, valuesOf: (own) => this.cached(own, pieces) },
      weights,
      dropout,
    );
  }

  private goldOf(pieces: readonly Piece[]): number[][] {
    const { sentences, tags } = this.corpus;
    return pieces.map(({ sentence, start, end }) => pathOf(sentences[sentence]!.tags.slice(start, end), tags));
  }
}
