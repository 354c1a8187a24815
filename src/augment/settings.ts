import { z } from 'zod';
import { isLanguage, MIX } from '../text/languages.js';
import { translatorSchema } from './translate/settings.js';

const path = z.string().min(1);
const share = z.number().min(0).max(1);

/** For a tagger's label, the corpus's labels that it may stand for. Null leaves it out. */
const labels = z.record(z.string(), z.union([z.string(), z.array(z.string()), z.null()])).optional();

const taggerSchema = z
  .strictObject({ model: path.optional(), predictions: path.optional(), labels })
  .refine(({ model, predictions }) => !model !== !predictions, 'expected either model or predictions');

const logSchema = z.strictObject({
  files: z.array(path).min(1),
  /** Without it, the queries are taken to be in English or in the language being built, by their words. */
  lang: z.string().refine(isLanguage, 'not a language that Wikidata has').optional(),
  taggers: z.array(taggerSchema).min(1).optional(),
});

export const MOST_GENERATED = 1_000_000;

export const augmentSchema = z.strictObject({
  /** Sentences of data-wiki for each of the corpus. */
  wikiMultiple: z.number().min(0).max(100).default(1),
  /** The chance that a mention is replaced. Every new sentence has at least one that is. */
  wikiRate: share.default(1),
  querySentences: z.int().min(0).max(MOST_GENERATED).default(16_000),
  /** In a build, the most queries for each sentence of the corpus. */
  queryMultiple: z.number().min(0).default(1),
  noEntityShare: share.lt(1).default(0.1),
  /** The share of generated sentences whose names go into other languages. The default is 1 for `mix`, and else 0. */
  mixShare: share.optional(),
  /** Files of the user's own templates, by language. */
  templates: z.record(z.string().refine(isLanguage), path).default({}),
  logs: z.array(logSchema).default([]),
  /** Of a log with more distinct queries than this, a sample is tagged. */
  maxQueries: z.int().positive().max(MOST_GENERATED).default(50_000),
  translator: translatorSchema.optional(),
});

export type AugmentSettings = z.infer<typeof augmentSchema>;
export type LogSettings = z.infer<typeof logSchema>;
export type TaggerSettings = z.infer<typeof taggerSchema>;

export const mixShareOf = (lang: string, { mixShare }: AugmentSettings): number => mixShare ?? Number(lang === MIX);
