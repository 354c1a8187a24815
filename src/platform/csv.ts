import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify';
import { writeWhole } from './files.js';

export type Cell = string | number | null | undefined;

/** For spreadsheets: the BOM tells them that it is UTF-8, and an apostrophe keeps a name such as =1+1 from being run. */
export function writeCsv(file: string, columns: string[], rows: Iterable<readonly Cell[]>): Promise<void> {
  const encoder = stringify({ bom: true, header: true, columns, escape_formulas: true });
  return writeWhole(file, Readable.from(rows).compose<Readable>(encoder));
}
