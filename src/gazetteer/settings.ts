import { z } from 'zod';

export const gazetteerSchema = z.strictObject({
  /** An item is listed under each label that it has at least this chance of. Lower covers more, less precisely. */
  minChance: z.number().positive().max(1).default(0.25),
});

export type GazetteerSettings = z.infer<typeof gazetteerSchema>;
