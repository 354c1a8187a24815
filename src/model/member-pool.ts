import { totalmem } from 'node:os';
import { join } from 'node:path';
import { bioTagSet } from '../corpus/tags.js';
import { sum } from '../platform/collections.js';
import { hashFile } from '../platform/files.js';
import { spell } from '../text/tokens.js';
import type { WordFeatures } from './batch.js';
import type { Member } from './card.js';
import { chainOf } from './crf.js';
import type { Chain, Logits } from './decoding.js';
import { type EncoderConfig, readEncoderConfig } from './encoder-config.js';
import { encoderShapes, type Shapes, WORD_EMBEDDINGS } from './encoder-weights.js';
import { featureCount } from './features.js';
import { noDropout } from './layers.js';
import { LoadedWeights } from './loaded-weights.js';
import { Network } from './network.js';
import { featuresIn } from './prediction.js';
import { sizeOf } from './safetensors.js';
import { addedShapes } from './shapes.js';
import { loadTokenizer, type SubWordTokenizer, TOKENIZER_FILE } from './sub-words.js';

/** The paper's ensemble has thirty large models. Those that do not fit in this are loaded in turn. */
const RESIDENT_BYTES = Math.min(8 * 2 ** 30, totalmem() / 4);

interface Prepared {
  config: EncoderConfig;
  load(): LoadedWeights;
  resident?: LoadedWeights;
}

function shapesOf({ card }: Member, { width }: EncoderConfig): Shapes {
  const tags = bioTagSet(card.labels).length;
  // Version 1 has no marks, and they come after the tags, so its network passes over them.
  return addedShapes(card.settings, { tags, width, features: card.features === 1 ? tags : featureCount(tags) });
}

/** The single models that a tagger runs. */
export class MemberPool {
  private readonly prepared = new Map<Member, Prepared>();

  static async open(members: readonly Member[], room = RESIDENT_BYTES): Promise<MemberPool> {
    const [pool, tokenizers] = [new MemberPool(), new Map<string, SubWordTokenizer>()];
    try {
      for (const member of members) {
        const config = readEncoderConfig(member.folder);
        const key = await hashFile(join(member.folder, TOKENIZER_FILE));
        if (!tokenizers.has(key)) tokenizers.set(key, await loadTokenizer(member.folder));
        const added = shapesOf(member, config);
        const load = (): LoadedWeights => new LoadedWeights(member.folder, config, tokenizers.get(key)!, added);
        const held = [...encoderShapes(config), ...added].filter(([name]) => name !== WORD_EMBEDDINGS);
        room -= 4 * sum(held.map(([, shape]) => sizeOf(shape)));
        pool.prepared.set(member, { config, load, ...((room >= 0 || members.length === 1) && { resident: load() }) });
      }
    } catch (error) {
      pool.dispose();
      throw error;
    }
    return pool;
  }

  /** A member's logits for each sentence, with its chain if it is a CRF. */
  async read(
    member: Member,
    sentences: readonly (readonly string[])[],
    features: readonly WordFeatures[],
  ): Promise<{ logits: Logits[]; chain?: Chain }> {
    const [{ config, load, resident }, { settings, style }] = [this.prepared.get(member)!, member.card];
    const loaded = resident ?? load();
    try {
      const spelled = sentences.map((tokens) => tokens.map((token) => spell(token, style)));
      const logits = await loaded.run(spelled, settings.windowLength, (batch, weights) =>
        new Network(settings, batch, config, weights, noDropout).logits(featuresIn(batch.passages, features)),
      );
      return { logits, ...(settings.head === 'crf' && { chain: chainOf(loaded.read) }) };
    } finally {
      if (!resident) loaded.dispose();
    }
  }

  dispose(): void {
    for (const { resident } of this.prepared.values()) resident?.dispose();
  }
}
