// The reports that a home folder has published, and whether each is of what is served.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findArtifact } from '../../platform/artifacts.js';
import { recoverPointer, currentOf } from '../../platform/current.js';
import { readStoredIfWhole } from '../../platform/files.js';
import { publishedReports } from '../../platform/published-reports.js';
import { REPORT_DATA, REPORT_FILES, REPORT_FORMAT } from '../../report/coverage/report.js';
import { fileName, type Html, html } from '../../report/html.js';
import { REPORT_PAGE, type ReportSummary, type Subject } from '../../report/stored-report.js';
import { HomeRegistry } from '../home-registry.js';
import type { LanguageRegistry } from '../registry.js';

export interface Report {
  /** In its address. */
  name: string;
  kind: 'Coverage' | 'One-off coverage' | 'Build';
  folder: string;
  files: string[];
  time: string;
  /** A build's report of the first release has only its language. */
  subjects: (Pick<Subject, 'lang'> & Partial<Subject>)[];
}

function openReport(home: string, id: string, known: Pick<Report, 'name' | 'kind' | 'files'>, lang?: string): Report[] {
  const found = findArtifact<ReportSummary>(home, 'report', id);
  if (!found || !existsSync(join(found.path, REPORT_PAGE))) return [];
  const { path: folder, summary } = found;
  const data = join(folder, REPORT_DATA);
  const inData = (): Subject[] | undefined =>
    existsSync(data)
      ? readStoredIfWhole<{ languages: Subject[] }>(data, 'the report', REPORT_FORMAT)?.languages
      : undefined;
  const subjects = summary.subjects ?? (lang ? [{ lang }] : (inData() ?? []));
  return [
    { ...known, folder, subjects, time: summary.time ?? statSync(join(folder, REPORT_PAGE)).mtime.toISOString() },
  ];
}

/** Languages' own coverage reports, then one-off ones, each newest first, and then the builds'. No gazetteer is opened. */
export function reportsOf(registry: LanguageRegistry): Report[] {
  if (!(registry instanceof HomeRegistry)) return [];
  const { home } = registry;
  const coverage = publishedReports(home)
    .sort((a, b) => Number(a.isOneOff) - Number(b.isOneOff))
    .flatMap(({ name, report, isOneOff }) =>
      openReport(home, report, { name, kind: isOneOff ? 'One-off coverage' : 'Coverage', files: REPORT_FILES }),
    );
  const builds = registry.languages().flatMap((lang) => {
    const id = currentOf(recoverPointer(home, lang))?.report;
    return id ? openReport(home, id, { name: `build-${lang}`, kind: 'Build', files: [REPORT_PAGE] }, lang) : [];
  });
  return [...coverage, ...builds];
}

/** A language's code stands for the first report that covers it. Nothing that a request says becomes part of a path. */
export function findReport(reports: readonly Report[], name: string): Report | undefined {
  return (
    reports.find(({ subjects }) => subjects.some(({ lang }) => lang === name)) ??
    reports.find((report) => report.name === name)
  );
}

export const titleOf = ({ kind, subjects }: Report): string =>
  `${kind}: ${subjects.map(({ lang }) => lang).join(', ')}`;

export const corporaOf = ({ subjects }: Report): Html[] =>
  subjects.flatMap(({ corpus }) => corpus ?? []).map((corpus, index) => html`${index > 0 && ', '}${fileName(corpus)}`);

/** For each of its languages, whether the report is of what the server answers with now. */
export function standingOf({ subjects }: Report, registry: LanguageRegistry): { isServed: boolean; text: string }[] {
  const served = new Map(registry.all().map((language) => [language.lang, language]));
  return subjects.map(({ lang, version, model }) => {
    const now = served.get(lang);
    const not = (why: string): { isServed: boolean; text: string } => ({ isServed: false, text: `${lang}: ${why}` });
    if (version === undefined) return not('the report does not record its version.');
    if (!now) return not(`version ${version} is not served, and nor is any other.`);
    const servedVersion = now.gazetteer?.source.id;
    if (version !== servedVersion) return not(`version ${version} is not the one served, which is ${servedVersion}.`);
    if (model && model !== now.model?.id) return not(`model ${model} is not the one served.`);
    return { isServed: true, text: `${lang}: version ${version} is the one served.` };
  });
}
