import { readFileSync } from 'node:fs';
import { isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { InputError, messageOf } from './errors.js';
import { requireFile } from './files.js';
import { decodeLine } from './lines.js';

export interface YamlFile {
  value: unknown;
  /** An error at the line of the value that `path` leads to, or of the nearest one above it. */
  errorAt(path: readonly PropertyKey[], cause: string, fix: string): InputError;
}

/** Reads a YAML file that a user wrote. */
export function readYaml(file: string): YamlFile {
  requireFile(file);
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeLine(readFileSync(file), file, 1), { lineCounter, prettyErrors: false });
  const errorAtOffset = (offset: number, cause: string, fix: string): InputError =>
    new InputError({ file, line: lineCounter.linePos(offset).line, cause, fix });
  const notYaml = (cause: string, offset = 0): InputError =>
    errorAtOffset(offset, `not valid YAML (${cause})`, 'write "name: value" lines, indented with spaces');

  function offsetOf(path: readonly PropertyKey[]): number {
    if (path.length === 0) return 0;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? node.range[0] : offsetOf(path.slice(0, -1));
  }

  const [broken] = document.errors;
  if (broken) throw notYaml(broken.message, broken.pos[0]);
  try {
    return { value: document.toJS(), errorAt: (path, cause, fix) => errorAtOffset(offsetOf(path), cause, fix) };
  } catch (error) {
    throw notYaml(messageOf(error));
  }
}
