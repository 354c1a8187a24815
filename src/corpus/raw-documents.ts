import { InputError, quote } from '../platform/errors.js';
import { filesUnder } from '../platform/files.js';
import { isJsonFile, isObject, type JsonObject, type JsonRecord, readJsonRecords } from '../platform/json-records.js';
import { decodeLine, displayName, readLines, refuseNul } from '../platform/lines.js';
import { peek, unpackedBytes } from '../platform/unpack.js';
import { checkDocumentSize, DOCUMENT_BYTES } from './document.js';

const FIX = 'write one object a line, such as {"id": 1, "text": "Ilse ran"}, or give --format text for plain lines';

/** A document that is yet to be cut into sentences, with its metadata beside its text. */
export interface RawDocument extends JsonObject {
  id?: unknown;
  text: string;
}

/** Plain lines, or documents. */
export type RawInput = { lines: string[] } | { documents: RawDocument[] };

type Start = Awaited<ReturnType<typeof peek>>;

/** No more than a line is awaited, so that a program that writes one gets its answer. */
const startOf = (file: string): Promise<Start> =>
  peek(unpackedBytes(file), (head) => head.includes('\n') && !/^\s*[[{]\s*\{?\s*$/.test(head));

function documentOf({ value, line }: JsonRecord, file: string, textKey: string, fix: string): RawDocument {
  const location = { file: displayName(file), line };
  const text = isObject(value) ? value[textKey] : undefined;
  if (typeof text !== 'string')
    throw new InputError({ ...location, cause: `the record has no ${quote(textKey)} that is a string`, fix });
  checkDocumentSize(Buffer.byteLength(text), location);
  return { ...(value as JsonObject), text };
}

async function* recordsIn(
  file: string,
  start: Start,
  textKey: string,
  idOf: (line: number) => string | number,
  otherFix?: string,
): AsyncGenerator<RawDocument[]> {
  const fix = otherFix ?? `${FIX}; --token-field names another key`;
  for await (const records of readJsonRecords(file, start, otherFix ?? FIX))
    yield records.map((record) => ({ id: idOf(record.line), ...documentOf(record, file, textKey, fix) }));
}

/** The records of a file that must be JSON, as they are. */
export async function* readJsonDocuments(
  file: string,
  fix: string,
): AsyncGenerator<{ document: RawDocument; line: number }> {
  for await (const records of readJsonRecords(file, await startOf(file), fix))
    for (const record of records) yield { document: documentOf(record, file, 'text', fix), line: record.line };
}

async function wholeText(file: string, bytes: AsyncIterable<Buffer>): Promise<string> {
  const name = displayName(file);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    chunks.push(chunk);
    checkDocumentSize((size += chunk.length), { file: name });
  }
  const text = decodeLine(Buffer.concat(chunks), name);
  refuseNul(text, name);
  return text;
}

/** Each file, and each in a folder, is a document whose id is its path. JSON has a document a record. */
export async function* readRawDocuments(paths: readonly string[], textKey = 'text'): AsyncGenerator<RawDocument[]> {
  for (const path of paths) {
    const files = filesUnder(path);
    if (files.length === 0)
      throw new InputError({ file: path, cause: 'the folder has no files', fix: 'check the path' });
    for (const file of files) {
      const start = await startOf(file);
      if (isJsonFile(file, '')) yield* recordsIn(file, start, textKey, (line) => `${file}:${line}`);
      else yield [{ id: file, text: await wholeText(file, start.bytes) }];
    }
  }
}

/** A file of JSON has documents, whose ids default to their lines' numbers. Any other has a text a line. `fix` is for a command with no --format. */
export async function* readRawInput(
  file: string,
  { isText = false, textKey = 'text', fix }: { isText?: boolean; textKey?: string | undefined; fix?: string },
): AsyncGenerator<RawInput> {
  const start = await startOf(file);
  if (!isText && isJsonFile(file, start.head))
    for await (const documents of recordsIn(file, start, textKey, (line) => line, fix)) yield { documents };
  else
    for await (const lines of readLines(file, start.bytes, DOCUMENT_BYTES))
      yield { lines: lines.map(({ text }) => text) };
}
