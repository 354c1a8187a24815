import { z } from 'zod';

export const gazetteerSchema = z.strictObject({
  /** A name is listed under each label that a match of it has at least this chance of. Lower covers more, less precisely. */
  minChance: z.number().positive().max(1).default(0.35),
  /** Whether training mentions that Wikidata lacks become entries too. */
  trainingMentions: z.boolean().default(false),
  /** Whether words in other scripts are matched by sound against English names. */
  matchBySound: z.boolean().default(true),
});

export type GazetteerSettings = z.infer<typeof gazetteerSchema>;
