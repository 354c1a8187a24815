import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn, readStoredIfWhole, writeJson } from './files.js';

const FORMAT = 1;
const folderOf = (home: string): string => join(home, 'current', 'coverage');

export interface PublishedReport {
  /** A language's code, several joined by +, or "all". A one-off report's has its corpus's name too. */
  name: string;
  /** The artifact's id. */
  report: string;
  /** When it was last asked for, in ISO 8601. */
  time: string;
  /** Whether it is of a corpus that was named, and not of its languages' dev sets. */
  isOneOff: boolean;
}

/** The latest coverage report under each name, newest first. A damaged pointer is left out, until a report replaces it. */
export function publishedReports(home: string): PublishedReport[] {
  const files = namesIn(folderOf(home)).filter((name) => name.endsWith('.json'));
  const reports = files.flatMap((name) => {
    const file = join(folderOf(home), name);
    const stored = readStoredIfWhole<Partial<PublishedReport> & { report: string }>(file, 'the pointer', FORMAT);
    if (!stored) return [];
    const { report, time = statSync(file).mtime.toISOString(), isOneOff = false } = stored;
    return { name: basename(name, '.json'), report, time, isOneOff };
  });
  return reports.sort((a, b) => b.time.localeCompare(a.time));
}

export function publishReport(home: string, { name, ...report }: Omit<PublishedReport, 'time'>): Promise<void> {
  return writeJson(join(folderOf(home), `${name}.json`), { format: FORMAT, ...report, time: new Date().toISOString() });
}
