import { z } from 'zod';
import { KEY_VARIABLE } from './key.js';

const service = {
  url: z
    .url({ protocol: /^https?$/, abort: true, error: 'expected an http or https address' })
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url),
      `expected an address with no password, query or fragment (a key goes in ${KEY_VARIABLE})`,
    ),
  /** For one request. The default is 120, and fetch itself gives up at 300. */
  timeoutSeconds: z.number().positive().max(300).optional(),
  /** Texts in one request. */
  batchSize: z.int().positive().max(200).optional(),
};

export const translatorSchema = z.discriminatedUnion('engine', [
  z.strictObject({
    engine: z.literal('local'),
    /** A name on the hub, or a folder. */
    model: z.string().min(1),
  }),
  z.strictObject({ engine: z.literal('libretranslate'), ...service }),
  z.strictObject({ engine: z.literal('openai'), model: z.string().min(1), ...service }),
]);

export type TranslatorSettings = z.infer<typeof translatorSchema>;
export type ServiceSettings = Exclude<TranslatorSettings, { engine: 'local' }>;

export const DEFAULT_BATCH_SIZE = 16;
