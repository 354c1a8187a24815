import { InputError } from '../../platform/errors.js';
import { type JsonObject, scalarText } from '../../platform/json-records.js';
import type { Document } from '../document.js';
import type { Layout } from '../layout.js';

/** The columns or keys that hold tags, and the one that was taken. */
export interface TagChoice {
  all: string[];
  taken: string;
}

/** The file that is being read. */
export interface Source {
  /** As messages name it. */
  file: string;
  layout: Layout;
  /** Whether `layout` is tried only in case it fits. */
  isTentative: boolean;
  /** Whether a column file with no marks of its own is one document, as in a folder. */
  isDocument: boolean;
  /** Set for predictions: the choice in the gold file, if it had one. */
  gold?: Partial<TagChoice> | undefined;
  /** Counts something that was changed or left out. `what` is a plural. */
  tally(what: string, line: number, amount?: number): void;
}

/** Reads one file, some lines or records at a time. */
export interface Parser<Unit> {
  /** The detected layout, in a few words. */
  description: string;
  choice?: TagChoice | undefined;
  /** The documents that end within these. */
  read(units: readonly Unit[]): Document[];
  end(): Document[];
}

/** `sample` is the start of the file. */
export interface Reader<Unit> {
  recognises(sample: readonly Unit[], source: Source): boolean;
  open(sample: readonly Unit[], source: Source): Parser<Unit>;
}

export function inputError(
  { file }: { file?: string | undefined },
  line: number | undefined,
  cause: string,
  fix: string,
): InputError {
  return new InputError({ file, line, cause, fix });
}

/** The fields that a header line can hold. */
export function attributesOf(fields: JsonObject): Record<string, string> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) => {
      const text = /^[\w.-]+$/.test(key) && scalarText(value)?.trim();
      return text ? [[key, text]] : [];
    }),
  );
}
