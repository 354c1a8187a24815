import { z } from 'zod';
import { isLanguage } from '../text/languages.js';

const MULTICONER_LANGUAGES = ['bn', 'de', 'en', 'es', 'fa', 'hi', 'ko', 'nl', 'ru', 'tr', 'zh'];

export const wikidataSchema = z.strictObject({
  /** A JSON dump. */
  dump: z.string().min(1).optional(),
  /** The languages whose names the index keeps, beside the one being built. */
  languages: z.array(z.string().refine(isLanguage, 'not a language that Wikidata has')).default(MULTICONER_LANGUAGES),
});
