import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Document, isSeq, parseDocument, YAMLSeq } from 'yaml';
import { checkFormat, InputError, quote } from '../../platform/errors.js';
import { writeWhole } from '../../platform/files.js';
import { withLock } from '../../platform/lock.js';
import { readYaml } from '../../platform/yaml-file.js';
import { tidyName } from '../../text/names.js';
import { normalForm } from '../../text/normal-form.js';
import { catalogueFile, readCatalogue, writeCatalogue } from './catalogue.js';
import type { Edit, Edits } from './edits.js';
import { checkLabel, itemOf, type Location, requireKey } from './user-names.js';

const FORMAT = 1;
const TEMPLATE = `# Names that you add to this language's gazetteer, and names that you block. They outlast every rebuild.
format: ${FORMAT}
`;
const FIX = 'write each line under "add:" or "block:" as "- { name: Ada Lovelace, label: PER }"';
const SECTIONS = ['add', 'block'] as const;
type Section = (typeof SECTIONS)[number];

export function editsFile(home: string, lang: string): string {
  return join(home, 'edits', `${lang}.yaml`);
}

function checkEdit(value: unknown, section: Section, location: Location): Edit {
  const fields = (typeof value === 'string' ? { name: value } : (value ?? {})) as Record<string, unknown>;
  const refuse = (cause: string, fix = FIX): InputError => new InputError({ ...location, cause, fix });
  for (const [field, content] of Object.entries(fields)) {
    if (!['name', 'label', ...(section === 'add' ? ['id'] : [])].includes(field))
      throw refuse(`${quote(field)} is not a field here`, `${FIX}, and quote a name that has a comma or a colon`);
    if (content !== undefined && typeof content !== 'string') throw refuse(`the ${field} is not text`);
  }
  const { name = '', label, id } = fields as Partial<Edit>;
  requireKey(name, location);
  if (label === undefined && section === 'add') throw refuse(`${quote(name)} has no label`);
  return {
    name: tidyName(name),
    ...(label !== undefined && { label: checkLabel(label, location) }),
    ...(id !== undefined && { id: `Q${itemOf(id, location)}` }),
  };
}

function parse(file: string): { document: Document; edits: Edits } {
  const edits: Edits = { add: [], block: [] };
  // Every value is text: 1984 and No are names.
  const written = existsSync(file) ? readYaml(file, FIX, 'failsafe') : undefined;
  if (!written?.value) return { document: parseDocument(TEMPLATE, { schema: 'failsafe' }), edits };

  const { document, value, lineAt, errorAt } = written;
  // A file that was started by hand, as with a line from a report, has no "format".
  const { format = FORMAT, ...sections } = value as Record<string, unknown>;
  checkFormat(file, 'the file of edits', format === `${FORMAT}` ? FORMAT : format, FORMAT);
  for (const [key, list] of Object.entries(sections)) {
    const section = SECTIONS.find((name) => name === key);
    if (!section) throw errorAt([key], `${quote(key)} is neither "add" nor "block"`, FIX);
    if (!list) continue;
    if (!Array.isArray(list)) throw errorAt([key], `"${section}" is not a list`, FIX);
    edits[section] = list.map((item, index) => checkEdit(item, section, { file, line: lineAt([key, index]) }));
  }
  return { document, edits };
}

const idOf = (name: string, label = ''): string => `${normalForm(name) || name} ${label}`;

/** Finds the change that replaces an edit. One without a label stands for all the name's labels. */
function replacing(changes: readonly Edit[]): (edit: Edit) => Edit | undefined {
  const byId = new Map(changes.map((change) => [idOf(change.name, change.label), change]));
  return ({ name, label }) => (byId.size > 0 ? (byId.get(idOf(name, label)) ?? byId.get(idOf(name))) : undefined);
}

/** The earlier edits that these changes leave. */
export function withoutReplaced(edits: readonly Edit[], changes: readonly Edit[]): Edit[] {
  const replacementOf = replacing(changes);
  return edits.filter((edit) => !replacementOf(edit));
}

/** The catalogue's edits, then the YAML file's. A name that the YAML file blocks is not added from the catalogue. */
export function readEdits(home: string, lang: string): Edits {
  const { add, block } = parse(editsFile(home, lang)).edits;
  const catalogue = readCatalogue(home, lang);
  return { add: [...withoutReplaced(catalogue.add, block), ...add], block: [...catalogue.block, ...block] };
}

/** Why a language's edits cannot be read, with the file named from the home folder. Undefined if they can. */
export function editsProblem(home: string, lang: string): string | undefined {
  try {
    readEdits(home, lang);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { file = editsFile(home, lang), line, cause, fix } = error.problem;
    return `${relative(home, file)}${line === undefined ? '' : `:${line}`} is broken: ${cause}; ${fix}`;
  }
}

/**
 * Adds, blocks or forgets names, and keeps the YAML file's comments. The latest edit of a name and label replaces any
 * earlier one, in either file. Names from a user's file go to the catalogue.
 */
export function changeEdits(
  home: string,
  lang: string,
  action: Section | 'forget',
  given: Edit[],
  destination: 'yaml' | 'catalogue' = 'yaml',
): Promise<void> {
  const file = editsFile(home, lang);
  const checked = given.map((edit) => checkEdit(edit, action === 'add' ? 'add' : 'block', {}));
  // Namesakes share a name and a label, and each has its id.
  const changes = [...new Map(checked.map((edit) => [`${idOf(edit.name, edit.label)}\n${edit.id}`, edit])).values()];
  const replacementOf = replacing(changes);

  return withLock(join(home, 'locks', `edits-${lang}`), async () => {
    const { document, edits } = parse(file);
    const catalogue = readCatalogue(home, lang);
    const hasCatalogue = destination === 'catalogue' || existsSync(catalogueFile(home, lang));
    const unused = new Set(changes);
    const stays = (edit: Edit): boolean => {
      const change = replacementOf(edit);
      if (change) unused.delete(change);
      return !change;
    };
    for (const section of SECTIONS) {
      const found = document.get(section);
      const list = isSeq(found) ? found : new YAMLSeq();
      list.items = list.items.filter((_, index) => stays(edits[section][index]!));
      const added = section === action ? changes : [];
      catalogue[section] = catalogue[section].filter(stays).concat(destination === 'catalogue' ? added : []);
      if (destination === 'yaml') for (const change of added) list.add(document.createNode(change, { flow: true }));
      list.flow = false;
      if (list.items.length > 0) document.set(section, list);
    }
    const [unknown] = action === 'forget' ? unused : [];
    if (unknown && (destination === 'yaml' || unused.size === changes.length)) {
      const cause = `${quote(unknown.name)} is neither added nor blocked${unknown.label ? ` under ${unknown.label}` : ''}`;
      throw new InputError({ file, cause, fix: 'look the name up in this file, or block it if you want it gone' });
    }
    if (hasCatalogue) await writeCatalogue(home, lang, catalogue);
    // Written last, and always: a server watches this file alone.
    await writeWhole(file, document.toString({ lineWidth: 0 }));
  });
}
