import { InputError } from '../platform/errors.js';
import { filesUnder } from '../platform/files.js';
import { streamCorpus } from './files.js';
import { readRawInput } from './raw-documents.js';

/** Any of a row's later columns. */
const TAG = /[ \t](?:O|[BIESLU]-\S+)(?:[ \t]|$)/;
/** Prose has words that look like tags too, such as E-mail, but not in every one of several short lines. */
const MOST_COLUMNS = 16;
const MIN_ROWS = 5;
const JSON_FIX =
  'write one object a line, such as {"text": "Ilse ran"}, or a sentence or paragraph a line of plain text';

/** Whether these first lines are a corpus with a token on each. As text, its tags would be learned as words. */
function areRows(lines: readonly string[]): boolean {
  const rows = lines.filter((line) => line.trim() && !line.startsWith('#'));
  const tagged = rows.filter((row) => TAG.test(row) && row.split(/[ \t]+/).length <= MOST_COLUMNS);
  return tagged.length >= MIN_ROWS && tagged.length > 0.9 * rows.length;
}

async function* textsIn(file: string): AsyncGenerator<string[]> {
  let isFirst = true;
  for await (const input of readRawInput(file, { fix: JSON_FIX })) {
    if (isFirst && 'lines' in input && areRows(input.lines)) {
      for await (const sentences of streamCorpus(file)) yield sentences.map(({ tokens }) => tokens.join(' '));
      return;
    }
    isFirst = false;
    yield 'lines' in input ? input.lines : input.documents.map(({ text }) => text);
  }
}

/** The lines, documents or a corpus's sentences that `--text` names. Each path is a file or a folder, and must have a word in it. */
export async function* readTexts(paths: readonly string[]): AsyncGenerator<string[]> {
  for (const path of paths) {
    let hasWords = false;
    for (const file of filesUnder(path)) {
      for await (const texts of textsIn(file)) {
        hasWords ||= texts.some((text) => /[\p{L}\p{N}]/u.test(text));
        yield texts;
      }
    }
    const fix = 'give --text a file or folder with text in it';
    if (!hasWords) throw new InputError({ file: path, cause: 'there is no text here', fix });
  }
}
