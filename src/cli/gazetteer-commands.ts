import { resolve } from 'node:path';
import type { Command } from 'commander';
import { readTaggedCorpus } from '../corpus/files.js';
import { withCurrentGazetteer } from '../gazetteer/apply-edits.js';
import { buildGazetteer } from '../gazetteer/build.js';
import { measureCoverage } from '../gazetteer/coverage.js';
import { explainName } from '../gazetteer/explain.js';
import { importLists } from '../gazetteer/lists.js';
import { featuresOf, type Matcher } from '../gazetteer/matcher.js';
import { ruleRows } from '../gazetteer/rule-effects.js';
import type { GazetteerSummary } from '../gazetteer/store.js';
import type { Artifact } from '../platform/artifacts.js';
import { changePointer } from '../platform/current.js';
import { InputError } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { readLines, STANDARD_INPUT } from '../platform/lines.js';
import { rememberRequest } from '../refresh/remembered.js';
import { findTrainingCorpus } from '../service/home-files.js';
import { readSettings } from '../service/settings.js';
import { count } from '../text/figures.js';
import { isTrack } from '../text/languages.js';
import { PLAIN_STYLE, tokenize } from '../text/tokens.js';
import { extractLanguage } from '../wikidata/extract.js';
import { TRAIN_HELP } from './build-options.js';
import { addExchangeCommands } from './exchange-commands.js';
import { type Invocation, invocationOf, languageOption } from './invocation.js';
import { addRefreshCommands } from './refresh-commands.js';
import { formatStory } from './story.js';
import { formatCoverage } from './tables.js';
import { formatTable, warn, write } from './terminal.js';

interface Options {
  lang: string;
  train?: string;
}

function printGazetteer({ print }: Invocation, { id, path, summary }: Artifact<GazetteerSummary>): Promise<void> {
  const table = formatTable(Object.entries(summary.labels).map(([label, entries]) => [label, count(entries)]));
  const rules = ruleRows(summary.rules);
  const tables =
    rules.length > 0 ? [formatTable([['rule', 'names', 'mentions', 'non-mentions'], ...rules]), table] : [table];
  return print(
    { version: id, path, ...summary },
    [...tables, `${count(summary.entries)} entries, version ${id}: ${path}`].join('\n\n'),
  );
}

async function build({ lang, train: given }: Options, command: Command): Promise<void> {
  if (isTrack(lang))
    throw new InputError({
      cause: `${lang} needs a gazetteer of each of its languages`,
      fix: `run "wikigain build --lang ${lang} --until gazetteer"`,
    });
  const invocation = invocationOf(command);
  const [train, settings] = [
    given ?? findTrainingCorpus(invocation.home, lang),
    readSettings(invocation.home).gazetteer,
  ];
  if (train) requireFile(train);
  else warn([`there is no training corpus for ${lang}, so the six default labels are mapped by the priors alone`]);
  const extract = await extractLanguage(invocation, lang);
  const built = await buildGazetteer(invocation, { lang, train, extract, settings });
  await changePointer(invocation.home, lang, (pointer) =>
    rememberRequest(pointer, { train: given && resolve(given), until: 'gazetteer' }),
  );
  await printGazetteer(invocation, built);
}

function formatMatches(text: string, match: Matcher, json: boolean): string {
  const tokens = tokenize(text, PLAIN_STYLE).map((token) => token.text);
  const matches = match(tokens);
  const features = featuresOf(matches, tokens.length);
  if (json) return `${JSON.stringify({ tokens, matches, features })}\n`;
  return `${tokens.map((token, place) => `${token}\t${features[place]!.join(' ')}\n`).join('')}\n`;
}

function matchLines(file: string, { lang }: Options, command: Command): Promise<void> {
  const { home, json } = invocationOf(command);
  return withCurrentGazetteer(home, lang, async ({ match }) => {
    for await (const lines of readLines(file))
      await write(lines.map(({ text }) => formatMatches(text, match, json)).join(''));
  });
}

async function coverage(file: string, { lang }: Options, command: Command): Promise<void> {
  const { home, print } = invocationOf(command);
  const sentences = await readTaggedCorpus(file);
  const result = await withCurrentGazetteer(home, lang, (gazetteer) => measureCoverage(gazetteer, sentences));
  await print(result, formatCoverage(result));
}

export function addGazetteerCommands(program: Command): void {
  const trainOption = ['--train <file>', TRAIN_HELP] as const;
  const gazetteer = program.command('gazetteer').description("make, edit, refresh and export a language's gazetteer");
  gazetteer
    .command('build')
    .description('from the entity index, and a corpus if there is one')
    .addOption(languageOption())
    .option(...trainOption)
    .action(build);
  gazetteer
    .command('import')
    .description('from your own lists')
    .addOption(languageOption())
    .argument('<path>', "a folder with a <LABEL>.txt for each label, or a file of JSON Lines or spaCy's patterns")
    .action(async (path: string, { lang }: Options, command: Command) => {
      const invocation = invocationOf(command);
      const imported = await importLists(invocation, lang, path);
      warn(
        Object.entries(imported.summary.dropped ?? {}).map(
          ([why, lines]) => `lines left out as ${why}: ${count(lines)}`,
        ),
      );
      await printGazetteer(invocation, imported);
    });
  gazetteer
    .command('explain')
    .description('tell why a name is in the gazetteer, or is not')
    .addOption(languageOption())
    .argument('<name...>', 'one name; its words need no quotes')
    .action(async (words: string[], { lang }: Options, command: Command) => {
      const { home, print } = invocationOf(command);
      const story = await explainName(home, lang, words.join(' '));
      await print(story, formatStory(story));
    });
  addExchangeCommands(gazetteer);
  addRefreshCommands(gazetteer);

  program
    .command('match')
    .description("find the gazetteer's names in text")
    .addOption(languageOption())
    .argument('[file]', 'a sentence a line; - is standard input', STANDARD_INPUT)
    .action(matchLines);
  program
    .command('coverage')
    .description("measure the gazetteer's coverage of a corpus")
    .addOption(languageOption())
    .argument('<file>')
    .action(coverage);
}
