import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { StepContext } from '../../platform/artifacts.js';
import { sum } from '../../platform/collections.js';
import { writeCsv } from '../../platform/csv.js';
import { writeJson, writeWhole } from '../../platform/files.js';
import { publishReport } from '../../platform/published-reports.js';
import { isOwnCode } from '../../text/languages.js';
import { qid } from '../../wikidata/item.js';
import type { Namesake } from '../../wikidata/namesakes.js';
import { REPORT_PAGE, storeReport } from '../stored-report.js';
import { CAUSES, type Miss } from './causes.js';
import { coveragePage } from './page.js';
import { CAVEAT, paperRow } from './paper.js';
import { CSV_FILES } from './csv-files.js';
import { type CoverageReport, type LanguageReport, readNamesakes, readStudy } from './study.js';

export const REPORT_FORMAT = 1;
export const REPORT_DATA = 'report.json';
export const REPORT_FILES = [REPORT_PAGE, REPORT_DATA, ...Object.keys(CSV_FILES)];

export interface ReportRequest {
  /** The name under which `serve` publishes it. */
  name: string;
  isOneOff?: boolean;
  studies: { lang: string; corpus: string; path: string }[];
  namesakes: { path: string };
  warnings: string[];
  out?: string | undefined;
}

export interface WrittenReport {
  /** The HTML file. */
  report: string;
  json: string;
  csv: string[];
  languages: Pick<LanguageReport, 'lang' | 'corpus' | 'version' | 'entries' | 'coverage' | 'precision' | 'causes'>[];
  warnings: string[];
}

function withNamesake<M extends Miss>(miss: M, lang: string, namesakes: ReadonlyMap<string, Namesake>): M {
  const found = miss.cause === 'not in Wikidata' && namesakes.get(miss.key);
  // A name in the language itself means only that the index and the gazetteer are of different dates.
  return found && !isOwnCode(lang, found.code)
    ? { ...miss, cause: 'no name in this language', detail: `its name in ${found.code}`, ids: [qid(found.item)] }
    : miss;
}

function assembleReport({ studies, namesakes, warnings }: ReportRequest): CoverageReport {
  const elsewhere = readNamesakes(namesakes.path);
  const languages = studies.map(({ lang, corpus, path }): LanguageReport => {
    const study = readStudy(path);
    const misses = study.misses.map((miss) => withNamesake(miss, lang, elsewhere));
    const causes = CAUSES.map(
      (cause) => [cause, sum(misses.map((miss) => (miss.cause === cause ? miss.count : 0)))] as const,
    );
    const occurring = Object.fromEntries(causes.filter(([, mentions]) => mentions > 0));
    return { lang, corpus, paper: paperRow(lang), causes: occurring, ...study, misses };
  });
  return { caveat: CAVEAT, warnings, languages };
}

/** One HTML file that needs no other, with the same findings as JSON and CSV beside it. */
export async function writeCoverageReport(context: StepContext, request: ReportRequest): Promise<WrittenReport> {
  const report = assembleReport(request);
  const { id, path } = await storeReport(context, {
    ...coveragePage(report),
    subjects: report.languages.map(({ lang, version, corpus }) => ({ lang, version, corpus })),
    data: report,
    async writeFiles(folder, time) {
      await writeJson(join(folder, REPORT_DATA), { format: REPORT_FORMAT, time, ...report });
      for (const [name, { columns, rowsOf }] of Object.entries(CSV_FILES)) {
        const rows = report.languages.flatMap((language) => rowsOf(language).map((row) => [language.lang, ...row]));
        await writeCsv(join(folder, name), ['lang', ...columns], rows);
      }
    },
  });
  await publishReport(context.home, { name: request.name, report: id, isOneOff: request.isOneOff ?? false });
  const folder = request.out ?? path;
  if (request.out)
    for (const name of REPORT_FILES) await writeWhole(join(folder, name), createReadStream(join(path, name)));
  return {
    report: join(folder, REPORT_PAGE),
    json: join(folder, REPORT_DATA),
    csv: Object.keys(CSV_FILES).map((name) => join(folder, name)),
    languages: report.languages.map(({ lang, corpus, version, entries, coverage, precision, causes }) => ({
      lang,
      corpus,
      version,
      entries,
      coverage,
      precision,
      causes,
    })),
    warnings: report.warnings,
  };
}
