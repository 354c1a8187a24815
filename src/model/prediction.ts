import type { Batch, Passage, WordFeatures } from './batch.js';
import { chainOf } from './crf.js';
import { Decoding } from './decoding.js';
import type { EncoderConfig } from './encoder-config.js';
import { noDropout, type Weights } from './layers.js';
import { Network } from './network.js';
import { tf } from './tensorflow.js';

const SUB_WORDS_PER_BATCH = 1024;

/** Called inside `tf.tidy`, so it may make tensors. */
export type Prepare = (passages: readonly Passage[]) => { batch: Batch; weights: Weights };

/** Passages of like length together, since padding costs as much as text. */
export function groupByLength(passages: readonly Passage[]): Passage[][] {
  const groups: Passage[][] = [];
  for (const passage of [...passages].sort((a, b) => a.length - b.length)) {
    const last = groups.at(-1);
    if (last && (last.length + 1) * passage.length <= SUB_WORDS_PER_BATCH) last.push(passage);
    else groups.push([passage]);
  }
  return groups;
}

/** Decodes each sentence whole, from the scores of its windows. One with no words has no decoding. */
export function predict(
  passages: readonly Passage[],
  features: readonly WordFeatures[],
  config: EncoderConfig,
  prepare: Prepare,
): (Decoding | undefined)[] {
  const emissions = features.map((): number[][] => []);
  let chain: ReturnType<typeof chainOf> | undefined;
  for (const group of groupByLength(passages)) {
    const scores = tf.tidy(() => {
      const { batch, weights } = prepare(group);
      chain ??= chainOf(weights);
      return new Network(batch, config, weights, noDropout).emissions(
        group.map(({ sentence, start, end }) => features[sentence]!.slice(start, end)),
      );
    });
    const rows = scores.arraySync() as number[][];
    scores.dispose();
    group.forEach(({ sentence, start, ownStart, ownEnd }, place) => {
      for (let word = ownStart; word < ownEnd; word++)
        emissions[sentence]![word] = rows[(word - start) * group.length + place]!;
    });
  }
  return emissions.map((own) => (own.length > 0 ? new Decoding(own, chain!) : undefined));
}
