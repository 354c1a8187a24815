import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { hashValue, writeWhole } from '../platform/files.js';
import type { Html } from './html.js';
import { page } from './page.js';

export const REPORT_PAGE = 'report.html';

/** What a report measured, in one language. */
export interface Subject {
  lang: string;
  /** The gazetteer's. */
  version: string;
  model?: string | undefined;
  corpus?: string | undefined;
}

/** The first release recorded only `file`. */
export interface ReportSummary {
  /** Within the artifact's folder. */
  file: string;
  time?: string;
  subjects?: Subject[];
}

export interface ReportContent {
  title: string;
  body: Html;
  subjects: Subject[];
  /** The data of the files that `writeFiles` puts beside the page. */
  data?: unknown;
  writeFiles?(folder: string, time: string): Promise<void>;
}

/** A report is named by all its content but its date, so the same findings give the same report. */
export function storeReport(context: StepContext, content: ReportContent): Promise<Artifact<ReportSummary>> {
  const { title, body, subjects, data } = content;
  const inputs = hashValue([page(title, body).markup, subjects, data]);
  return produce(context, { kind: 'report', version: 2, inputs }, async (folder) => {
    const time = new Date().toISOString();
    await writeWhole(join(folder, REPORT_PAGE), page(title, body, time).markup);
    await content.writeFiles?.(folder, time);
    return { file: REPORT_PAGE, time, subjects };
  });
}
