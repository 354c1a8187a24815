import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../platform/errors.js';
import { readJson } from '../platform/files.js';

export const CONFIG_FILE = 'config.json';

const size = z.int().positive();
const configSchema = z.object({
  model_type: z.enum(['bert', 'roberta', 'xlm-roberta']),
  hidden_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  intermediate_size: size,
  max_position_embeddings: size,
  vocab_size: size,
  type_vocab_size: size.default(2),
  layer_norm_eps: z.number().positive().default(1e-12),
  pad_token_id: z.int().nonnegative().nullish(),
  hidden_act: z.literal('gelu').default('gelu'),
  position_embedding_type: z.literal('absolute').default('absolute'),
});

export interface EncoderConfig {
  width: number;
  layers: number;
  heads: number;
  feedForwardWidth: number;
  vocabulary: number;
  positions: number;
  /** RoBERTa counts positions from just after its padding id. */
  firstPosition: number;
  tokenTypes: number;
  epsilon: number;
}

/** `source` is how the user named the encoder. */
export function readEncoderConfig(folder: string, source = join(folder, CONFIG_FILE)): EncoderConfig {
  const json = readJson<Record<string, unknown> | null>(join(folder, CONFIG_FILE));
  const { data: config, error } = configSchema.safeParse(json);
  if (!config) {
    const key = String(error.issues[0]?.path[0] ?? 'model_type');
    const cause = `this encoder is not supported: its ${key} is ${JSON.stringify(json?.[key]) ?? 'missing'}`;
    throw new InputError({ file: source, cause, fix: 'use a BERT, RoBERTa or XLM-R encoder' });
  }
  return {
    width: config.hidden_size,
    layers: config.num_hidden_layers,
    heads: config.num_attention_heads,
    feedForwardWidth: config.intermediate_size,
    vocabulary: config.vocab_size,
    positions: config.max_position_embeddings,
    firstPosition: config.model_type === 'bert' ? 0 : (config.pad_token_id ?? 1) + 1,
    tokenTypes: config.type_vocab_size,
    epsilon: config.layer_norm_eps,
  };
}
