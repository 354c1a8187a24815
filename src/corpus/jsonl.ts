import { InputError, messageOf, quote } from '../platform/errors.js';
import type { Line } from '../platform/lines.js';
import type { Sentence } from './sentence.js';
import { isTag, TAG_FIX } from './tags.js';

const SHAPE_FIX = 'write one object a line, such as {"tokens": ["in", "paris"], "tags": ["O", "B-LOC"]}';

function isStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

function isField(text: string): boolean {
  return /^[^ \t\r\n](?:[^\t\r\n]*[^ \t\r\n])?$/.test(text);
}

function parseRecord({ text, number: line }: Line, file: string): Sentence {
  const refuse = (cause: string, fix = SHAPE_FIX): InputError => new InputError({ file, line, cause, fix });
  let record: unknown;
  try {
    record = JSON.parse(text.trim());
  } catch (error) {
    throw refuse(`not valid JSON (${messageOf(error)})`);
  }
  const {
    tokens,
    ner_tags,
    tags = ner_tags,
    columns,
    startsDocument,
    ...others
  } = (record ?? {}) as Record<string, unknown>;
  if (!isStrings(tokens) || tokens.length === 0) throw refuse('"tokens" is not a list of one or more strings');
  const badToken = tokens.find((token) => !isField(token));
  if (badToken !== undefined) {
    throw refuse(
      `the token ${quote(badToken)} is empty, or has a tab, a line break or a space at its edge`,
      'trim or remove it',
    );
  }

  const attributes = Object.entries(others)
    .filter(
      ([key, value]) => /^[\w.-]+$/.test(key) && ['string', 'number'].includes(typeof value) && String(value).trim(),
    )
    .map(([key, value]) => [key, String(value).trim()] as const);
  const sentence: Sentence = { tokens, attributes: Object.fromEntries(attributes), line };
  if (startsDocument === true) sentence.startsDocument = true;
  if (columns !== undefined) {
    const fits = Array.isArray(columns) && columns.length === tokens.length;
    if (!fits || !columns.every((row) => isStrings(row) && row.every(isField))) {
      throw refuse('"columns" is not a list of strings for each token');
    }
    sentence.columns = columns as string[][];
  }
  if (tags === undefined) return sentence;

  if (!isStrings(tags)) throw refuse('"tags" is not a list of strings', `${TAG_FIX}, by name and not by number`);
  if (tags.length !== tokens.length)
    throw refuse(`${tokens.length} tokens have ${tags.length} tags`, 'give each token one tag');
  const badTag = tags.find((tag) => !isTag(tag.trim()));
  if (badTag !== undefined) throw refuse(`${quote(badTag)} is not a tag`, TAG_FIX);
  return { ...sentence, tags: tags.map((tag) => tag.trim().normalize()) };
}

export function parseJsonl(lines: readonly Line[], file: string): Sentence[] {
  const sentences = lines.filter(({ text }) => text.trim()).map((line) => parseRecord(line, file));
  const untagged = sentences.find(({ tags }) => !tags);
  if (untagged && sentences.some(({ tags }) => tags)) {
    throw new InputError({
      file,
      line: untagged.line,
      cause: 'this sentence has no "tags", and others do',
      fix: SHAPE_FIX,
    });
  }
  return sentences;
}

export function formatJsonl({ attributes, tokens, tags, columns, startsDocument }: Sentence): string {
  return `${JSON.stringify({ ...attributes, tokens, tags, columns, startsDocument })}\n`;
}
