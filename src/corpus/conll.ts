import { commonest, tally } from '../platform/collections.js';
import { InputError, quote } from '../platform/errors.js';
import type { Line } from '../platform/lines.js';
import type { Sentence } from './sentence.js';
import { isTag, TAG_FIX } from './tags.js';

const DOCUMENT_START = '-DOCSTART-';
/** MultiCoNER's `# id 7 domain=train`, and CoNLL-U's `# sent_id = 7`. */
const HEADER = /^#\s*(?:id[ \t]+\S+(?:\s|$)|[\w.-]+[ \t]*=)/;

interface Layout {
  width: number;
  tagged: boolean;
}

/** Only spaces and tabs part columns: a no-break or ideographic space can be a token. */
function fieldsOf(text: string, width?: number): string[] {
  const row = text.trimEnd().replace(/^[ \t]+/, '');
  const fields = row.split(/[ \t]+/);
  if (width === undefined || fields.length === width) return fields;
  const tabbed = row.split(/ *\t[ \t]*/);
  return tabbed.length === width && width > 1 ? tabbed : fields;
}

/** What most rows look like, so that the row to blame is the odd one, even if it is the first. */
function layoutOf(lines: readonly Line[]): Layout {
  const widths = new Map<number, number>();
  let tagged = false;
  for (const { text } of lines) {
    if (!text.trim() || text.startsWith(DOCUMENT_START)) continue;
    const fields = fieldsOf(text);
    const hasTag = fields.length > 1 && isTag(fields.at(-1)!);
    tagged ||= hasTag;
    if (hasTag || !text.trimStart().startsWith('#')) tally(widths, fields.length, hasTag ? 1.01 : 1);
  }
  const width = commonest(widths) ?? 1;
  return { width, tagged: tagged && width > 1 };
}

function attributesOf(header: string): Record<string, string> {
  const whole = /^#\s*([\w.-]+) += +(.*)$/.exec(header);
  if (whole) return { [whole[1]!]: whole[2]! };
  const id = /^#\s*id[ \t]+(\S+)/.exec(header)?.[1];
  const pairs = [...header.matchAll(/(?:^#|\s)([\w.-]+)=(\S+)/g)].map((pair) => [pair[1]!, pair[2]!] as const);
  return Object.fromEntries(id ? [['id', id], ...pairs] : pairs);
}

/** `#` is also a token, so a line that would do as a row is one. */
function isHeader(text: string, fields: readonly string[], { width, tagged }: Layout): boolean {
  if (!HEADER.test(text) || (tagged && fields.length === width && isTag(fields.at(-1)!))) return false;
  return /^#\s/.test(text) || fields.length !== width;
}

function checkRow(
  fields: readonly string[],
  { width, tagged }: Layout,
  file: string,
  { text, number: line }: Line,
): void {
  if (fields.length !== width) {
    const cause = `${quote(text.trim())} has ${fields.length} column${fields.length === 1 ? '' : 's'}, and other rows have ${width}`;
    throw new InputError({
      file,
      line,
      cause,
      fix: 'write one token a row, each with the same columns, and a blank line between sentences',
    });
  }
  if (tagged && !isTag(fields.at(-1)!)) {
    throw new InputError({ file, line, cause: `${quote(fields.at(-1)!)} is not a tag`, fix: TAG_FIX });
  }
}

/** `sample` shows the file's layout. The parser gives the sentences that begin in its lines. Its next call may add to the last. */
export function conllParser(sample: readonly Line[], file: string): (lines: readonly Line[]) => Sentence[] {
  const layout = layoutOf(sample);
  let open: Sentence | undefined;
  let next: Pick<Sentence, 'attributes' | 'startsDocument'> = { attributes: {} };

  const read = (line: Line, sentences: Sentence[]): void => {
    const text = line.text.trim();
    const fields = fieldsOf(line.text, layout.width);
    if (!text) {
      open = undefined;
    } else if (fields[0] === DOCUMENT_START) {
      open = undefined;
      next.startsDocument = true;
    } else if (isHeader(text, fields, layout)) {
      open = undefined;
      next.attributes = { ...next.attributes, ...attributesOf(text) };
    } else if (!open && text.startsWith('#') && fields.length !== layout.width && isRemark(fields)) {
      return;
    } else {
      checkRow(fields, layout, file, line);
      if (!open) {
        open = { tokens: [], ...next, line: line.number };
        sentences.push(open);
        next = { attributes: {} };
      }
      open.tokens.push(fields.shift()!);
      if (layout.tagged) (open.tags ??= []).push(fields.pop()!.normalize());
      if (fields.length > 0) (open.columns ??= []).push(fields);
    }
  };
  return (lines) => {
    const sentences: Sentence[] = [];
    for (const line of lines) read(line, sentences);
    return sentences;
  };
}

/** Free text after a `#`, as against a row for the token `#` that has lost a column. */
function isRemark(fields: readonly string[]): boolean {
  return fields.length > 1 && fields.at(-1) !== '_' && !isTag(fields.at(-1)!);
}

function headerOf({ id, ...others }: Record<string, string>): string {
  const entries = Object.entries(others);
  const spaced = ([, value]: [string, string]): boolean => /\s/.test(value);
  const inline = entries.filter((entry) => !spaced(entry)).map(([key, value]) => `${key}=${value}`);
  const ownLines = entries.filter(spaced);
  if (id !== undefined && /\s/.test(id)) ownLines.unshift(['id', id]);
  else if (id !== undefined) inline.unshift(`id ${id}`);
  const lines = [inline.join('\t'), ...ownLines.map(([key, value]) => `${key} = ${value.replace(/\s+/g, ' ')}`)];
  return lines
    .filter(Boolean)
    .map((line) => `# ${line}\n`)
    .join('');
}

/** Rows with extra columns are parted by spaces, as MultiCoNER's are; other rows, and those with a space in them, by tabs. */
export function formatConll({ tokens, tags, columns, attributes, startsDocument }: Sentence): string {
  const rows = tokens.map((token, index) => [token, ...(columns?.[index] ?? []), ...(tags ? [tags[index]!] : [])]);
  const join = (row: string[]): string => row.join(columns && !row.some((field) => field.includes(' ')) ? ' ' : '\t');
  const marker = [DOCUMENT_START, ...(columns?.[0] ?? []).map(() => '-X-'), ...(tags ? ['O'] : [])];
  return `${startsDocument ? `${join(marker)}\n\n` : ''}${headerOf(attributes)}${rows.map(join).join('\n')}\n\n`;
}
