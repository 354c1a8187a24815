import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { editCurrent, withCurrentGazetteer } from '../gazetteer/apply-edits.js';
import { changeEdits, editsFile, readEdits } from '../gazetteer/edits-file.js';
import { EXCHANGE_FORMATS, type ExchangeFormat } from '../gazetteer/exchange-formats.js';
import { exportGazetteer } from '../gazetteer/export.js';
import { currentGazetteer, withGazetteer } from '../gazetteer/store.js';
import { quote } from '../platform/errors.js';
import { count } from '../text/figures.js';
import { normalForm } from '../text/normal-form.js';
import { invocationOf, languageOption } from './invocation.js';
import { warn } from './terminal.js';

async function exportNames(
  { lang, format, out }: { lang: string; format: ExchangeFormat; out: string },
  command: Command,
): Promise<void> {
  const { home, print } = invocationOf(command);
  const entries = await withCurrentGazetteer(home, lang, async (gazetteer) => {
    await exportGazetteer(gazetteer, format, out, home);
    return gazetteer.entries;
  });
  await print({ path: resolve(out), format, entries }, `${count(entries)} entries: ${resolve(out)}`);
}

type Action = 'add' | 'block' | 'forget';
interface EditOptions {
  lang: string;
  label?: string;
  id?: string;
}

/** What looks like a slip of the keyboard, though it may be meant. */
function doubtsAbout(action: Action, names: string[], label: string | undefined, folder: string): Promise<string[]> {
  return withGazetteer(folder, (gazetteer) => {
    if (action === 'add' && !gazetteer.labels.includes(label!))
      return [`${label} is a new label; the gazetteer has ${gazetteer.labels.join(', ')}`];
    const isListed = (name: string): boolean =>
      gazetteer.entriesOf(normalForm(name)).some((entry) => entry.label === (label ?? entry.label));
    return (action === 'block' ? names.filter((name) => !isListed(name)) : []).map(
      (name) => `${quote(name)} is not listed${label ? ` under ${label}` : ''} now; it is blocked all the same`,
    );
  });
}

async function edit(
  action: Action,
  names: string[],
  { lang, label, id }: EditOptions,
  command: Command,
): Promise<void> {
  const invocation = invocationOf(command);
  const { home } = invocation;
  const changes = names.map((name) => ({ name, label, ...(id !== undefined && { id }) }));
  await changeEdits(home, lang, action, changes);
  const current = currentGazetteer(home, lang);
  if (current) warn(await doubtsAbout(action, names, label, current.path));
  const gazetteer = current && (await editCurrent(invocation, lang));
  if (!gazetteer) warn([`this home folder has no gazetteer for ${lang} yet; the edits will apply to the first`]);
  const [{ add, block }, file] = [readEdits(home, lang), editsFile(home, lang)];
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

export function addExchangeCommands(gazetteer: Command): void {
  gazetteer
    .command('export')
    .description('write the names out for other tools')
    .addOption(languageOption())
    .addOption(
      new Option('--format <format>', "a folder of <LABEL>.txt, spaCy's EntityRuler patterns, or JSON Lines")
        .choices(EXCHANGE_FORMATS)
        .makeOptionMandatory(),
    )
    .requiredOption('--out <path>', 'the folder or file to write')
    .action(exportNames);

  const editCommand = (action: Action, description: string): Command =>
    gazetteer
      .command(action)
      .description(description)
      .argument('<names...>', 'put quotes around a name of several words')
      .addOption(languageOption())
      .action((names: string[], options: EditOptions, command: Command) => edit(action, names, options, command));
  editCommand('add', 'list names of your own, in this and every later version')
    .requiredOption('--label <label>', 'their label')
    .option('--id <item>', 'their Wikidata item, such as Q42');
  editCommand('block', 'keep names out of this and every later version').option(
    '--label <label>',
    'under this label alone',
  );
  editCommand('forget', 'undo the adding or blocking of names').option('--label <label>', 'under this label alone');
}
