import type { Command } from 'commander';
import { editCurrent } from '../../gazetteer/edits/apply-edits.js';
import { catalogueFile } from '../../gazetteer/edits/catalogue.js';
import type { Edit } from '../../gazetteer/edits/edits.js';
import { changeEdits, editsFile, readEdits } from '../../gazetteer/edits/edits-file.js';
import { readNames, requireLabel } from '../../gazetteer/exchange/name-lists.js';
import { currentGazetteer, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { tally } from '../../platform/collections.js';
import { InputError, quote } from '../../platform/errors.js';
import { displayName } from '../../platform/lines.js';
import { count } from '../../text/figures.js';
import { normalForm } from '../../text/normal-form.js';
import { qid } from '../../wikidata/item.js';
import { invocationOf, languageOption } from '../invocation.js';
import { warn } from '../terminal.js';

type Action = 'add' | 'block' | 'forget';
interface EditOptions {
  lang: string;
  label?: string;
  id?: string;
  file?: string;
}

/** For a long list, only this many warnings are printed one by one. */
const MAX_WARNINGS = 5;

/** Warnings about edits that look like typos. */
function editWarnings(action: Action, changes: readonly Edit[], folder: string): Promise<string[]> {
  return withGazetteer(folder, (gazetteer) => {
    const isListed = ({ name, label }: Edit): boolean => {
      const hasLabel = (found: { label: string }): boolean => found.label === (label ?? found.label);
      if (gazetteer.entriesOf(gazetteer.keyOf(name)).some(hasLabel)) return true;
      // A block also stops a match by spelling, inflection or sound, which has no entry.
      return gazetteer.matchText(name).some((match) => match.end - match.start === name.length && hasLabel(match));
    };
    const newLabels = [...new Set(changes.map(({ label }) => label!))].filter(
      (label) => !gazetteer.labels.includes(label),
    );
    const warnings =
      action === 'add'
        ? newLabels.map((label) => `${label} is a new label; the gazetteer has ${gazetteer.labels.join(', ')}`)
        : changes
            .filter((change) => action === 'block' && !isListed(change))
            .map(
              ({ name, label }) =>
                `${quote(name)} is not listed${label ? ` under ${label}` : ''} now; it is blocked all the same`,
            );
    const more = warnings.length - MAX_WARNINGS;
    return [...warnings.slice(0, MAX_WARNINGS), ...(more > 0 ? [`the same holds for ${count(more)} more`] : [])];
  });
}

/** The whole file is read before anything changes. */
async function editsInFile(action: Action, file: string, label: string | undefined): Promise<Edit[]> {
  const edits: Edit[] = [];
  const dropped = new Map<string, number>();
  const onDropped = (why: string): void => tally(dropped, why);
  for await (const names of readNames(file, { label, onDropped })) {
    for (const listed of names) {
      const { name, items } = listed;
      if (!normalForm(name)) onDropped('only punctuation');
      else if (action !== 'add') edits.push({ name, label: listed.label });
      else {
        const required = requireLabel(listed, 'give --label, or a column "label"');
        for (const id of items.length > 0 ? items.map(qid) : [undefined])
          edits.push({ name, label: required, ...(id && { id }) });
      }
    }
  }
  warnOfDropped(Object.fromEntries(dropped));
  if (edits.length > 0) return edits;
  throw new InputError({ file: displayName(file), cause: 'the file has no names', fix: 'write a name a line' });
}

export function warnOfDropped(dropped: Record<string, number> = {}): void {
  warn(Object.entries(dropped).map(([why, lines]) => `lines left out as ${why}: ${count(lines)}`));
}

async function editsOf(action: Action, names: string[], { label, id, file }: EditOptions): Promise<Edit[]> {
  const refuse = (cause: string, fix: string): Promise<never> => Promise.reject(new InputError({ cause, fix }));
  if (file !== undefined)
    return names.length > 0 || id
      ? refuse('--file is given beside names or --id', 'put them in the file')
      : editsInFile(action, file, label);
  if (names.length === 0) return refuse('no name is given', 'give names, or a file of them with --file');
  if (action === 'add' && label === undefined) return refuse('the names have no label', 'give --label');
  return names.map((name) => ({ name, label, ...(id !== undefined && { id }) }));
}

async function edit(action: Action, names: string[], options: EditOptions, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const { home } = invocation;
  const { lang } = options;
  const changes = await editsOf(action, names, options);
  await changeEdits(home, lang, action, changes, options.file === undefined ? 'yaml' : 'catalogue');
  const current = currentGazetteer(home, lang);
  if (current) warn(await editWarnings(action, changes, current.path));
  const gazetteer = current && (await editCurrent(invocation, lang));
  if (!gazetteer) warn([`this home folder has no gazetteer for ${lang} yet; the edits will apply to the first`]);
  const { add, block } = readEdits(home, lang);
  const file = (options.file === undefined ? editsFile : catalogueFile)(home, lang);
  await invocation.print(
    {
      version: gazetteer?.id ?? null,
      entries: gazetteer?.summary.entries ?? null,
      added: add.length,
      blocked: block.length,
      file,
    },
    `${count(add.length)} added and ${count(block.length)} blocked in all: ${file}`,
  );
}

export function addEditCommands(gazetteer: Command): void {
  const editCommand = (action: Action, description: string): Command =>
    gazetteer
      .command(action)
      .description(description)
      .argument('[names...]', 'put quotes around a name of several words')
      .option('--file <file>', 'many names: a name a line, CSV or TSV with a heading, or JSON Lines')
      .addOption(languageOption())
      .action((names: string[], options: EditOptions, command: Command) => edit(action, names, options, command));
  editCommand('add', 'list names of your own, in this and every later version')
    .option('--label <label>', 'their label, where the file gives none')
    .option('--id <item>', 'their Wikidata item, such as Q42');
  editCommand('block', 'keep names out of this and every later version').option(
    '--label <label>',
    'under this label alone',
  );
  editCommand('forget', 'undo the adding or blocking of names').option('--label <label>', 'under this label alone');
}
