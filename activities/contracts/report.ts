import { z } from 'zod';
import { type LayoutChoice, layoutSchema } from '../../src/corpus/layout.js';
import { type CorpusPlan, pathSchema } from './corpus.js';

/** The input of `coverage-report`. With no language, it takes all that the home folder has. */
export const reportRequestSchema = layoutSchema.extend({
  lang: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
  /** In place of each language's dev set. */
  corpus: pathSchema.optional(),
  /** A folder to copy the report's files to. */
  out: pathSchema.optional(),
});
export type ReportRequest = z.infer<typeof reportRequestSchema>;

/**
 * One language of a report: a corpus to measure on, or a build's plan, whose dev set is taken.
 * Fixes are tried on the training corpus: `train`, or else that of `plan`.
 */
export type StudyPlan = { lang: string } & (
  | { corpus: string; layout?: LayoutChoice | undefined; train?: string | undefined; plan?: CorpusPlan | undefined }
  | { plan: CorpusPlan }
);

export interface ReportPlan {
  name: string;
  isOneOff?: boolean;
  studies: StudyPlan[];
  out?: string | undefined;
  warnings: string[];
}
