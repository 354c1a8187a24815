import { readFileSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf } from './errors.js';
import { requireFile } from './files.js';
import { decodeLine } from './lines.js';

type Path = readonly PropertyKey[];

export interface YamlFile {
  document: Document;
  value: unknown;
  /** The line of the value that `path` leads to, or of the nearest one above it. */
  lineAt: (path: Path) => number;
  errorAt: (path: Path, cause: string, fix: string) => InputError;
}

/** Reads a YAML file that a user wrote. Under the `failsafe` schema every value is text. */
export function readYaml(
  file: string,
  fix = 'write "name: value" lines, indented with spaces',
  schema: 'core' | 'failsafe' = 'core',
): YamlFile {
  requireFile(file);
  const lines = readFileSync(file, 'latin1').split(/\r\n?|\n/);
  const text = lines.map((line, index) => decodeLine(Buffer.from(line, 'latin1'), file, index + 1)).join('\n');
  const lineCounter = new LineCounter();
  const document: Document = parseDocument(text, { schema, lineCounter, prettyErrors: false });
  const notYaml = (cause: string, offset = 0): InputError =>
    new InputError({ file, line: lineCounter.linePos(offset).line, cause: `not valid YAML (${cause})`, fix });

  function lineAt(path: Path): number {
    if (path.length === 0) return 1;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : lineAt(path.slice(0, -1));
  }
  const errorAt: YamlFile['errorAt'] = (path, cause, fix) => new InputError({ file, line: lineAt(path), cause, fix });

  const [broken] = document.errors;
  if (broken) throw notYaml(broken.message, broken.pos[0]);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw notYaml('text that begins with * needs quotes', alias.range?.[0]);
    },
  });
  try {
    return { document, value: document.toJS(), lineAt, errorAt };
  } catch (error) {
    throw notYaml(messageOf(error));
  }
}
