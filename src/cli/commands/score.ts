import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { type ReadOptions, requireTags, streamCorpus } from '../../corpus/files.js';
import { whereItFits } from '../../corpus/layout.js';
import { mentionKeys } from '../../corpus/sentence.js';
import { annotationsOf } from '../../evaluate/annotations.js';
import { compareFiles } from '../../evaluate/compare.js';
import { scoreLinks } from '../../evaluate/links.js';
import { MistakeFinder } from '../../evaluate/mistakes.js';
import { scoreFiles } from '../../evaluate/predictions.js';
import type { Scores } from '../../evaluate/score.js';
import { withCurrentGazetteer } from '../../gazetteer/edits/apply-edits.js';
import { currentGazetteer, type Gazetteer } from '../../gazetteer/store/gazetteer.js';
import { builtLanguages } from '../../platform/current.js';
import { InputError } from '../../platform/errors.js';
import { checkNotSameFile, writeWhole } from '../../platform/files.js';
import { displayName } from '../../platform/lines.js';
import { mistakesPage } from '../../report/mistakes.js';
import { itemNumber } from '../../wikidata/item.js';
import { readOptionsOf, withLayoutOptions } from '../corpus-options.js';
import { invocationOf, languageOption, wholeNumber } from '../invocation.js';
import { formatComparison, formatLinkScores, formatScores } from '../tables.js';
import { log, warn } from '../terminal.js';

/** Of each kind. */
const MISTAKES_SHOWN = 200;

interface ScoreOptions {
  strict?: boolean;
  train?: string;
  errors?: string;
  lang?: string;
}

interface Files {
  gold: string;
  predicted: string;
}

async function mentionsIn(train: string, readOptions: ReadOptions): Promise<Set<string>> {
  const keys = new Set<string>();
  for await (const part of streamCorpus(train, readOptions))
    for (const key of mentionKeys(requireTags(part, train))) keys.add(key);
  return keys;
}

async function scoreLabels(
  files: Files,
  { strict, train, errors, lang }: ScoreOptions,
  readOptions: ReadOptions,
  gazetteer: Gazetteer | undefined,
): Promise<Scores> {
  const seen = train === undefined ? undefined : await mentionsIn(train, whereItFits(readOptions));
  const finder = errors === undefined ? undefined : new MistakeFinder(MISTAKES_SHOWN, gazetteer?.match);
  const scores = await scoreFiles(files.gold, files.predicted, { ...readOptions, strict, seen, onPair: finder?.add });
  if (finder) {
    await writeWhole(errors!, mistakesPage({ ...files, lang, scores, mistakes: finder.mistakes() }).markup);
    log(`mistakes: ${errors}`);
  }
  return scores;
}

/** Labels are scored unless a side has only ids, and links if both have ids. A pipe can be read for one of the two. */
async function whatToScore({ gold, predicted }: Files): Promise<{ labels: boolean; links: boolean }> {
  const expected = await annotationsOf(gold, 'gold');
  if (!expected?.hasIds) return { labels: true, links: false };
  const given = await annotationsOf(predicted, 'predicted');
  if (given) return { labels: !given.hasIds || (expected.hasLabels && given.hasLabels), links: given.hasIds };
  if (expected.hasLabels) warn(['only the labels are scored, as the predictions come from a pipe; give a file']);
  return { labels: expected.hasLabels, links: !expected.hasLabels };
}

function onlyLanguage(home: string): string | undefined {
  const languages = builtLanguages(home).filter((lang) => currentGazetteer(home, lang));
  return languages.length === 1 ? languages[0] : undefined;
}

async function score(gold: string, predicted: string, options: ScoreOptions, command: Command): Promise<void> {
  const { home, print } = invocationOf(command);
  const readOptions = readOptionsOf(command);
  const { errors, train } = options;
  const { labels, links } = await whatToScore({ gold, predicted });
  if (errors !== undefined) for (const file of [gold, predicted, train ?? []].flat()) checkNotSameFile(file, errors);
  if (errors !== undefined && !labels)
    throw new InputError({ cause: 'the spans have no labels to find mistakes in', fix: 'leave --errors out' });
  const lang = options.lang ?? (errors === undefined ? undefined : onlyLanguage(home));

  async function scoreWith(gazetteer?: Gazetteer): Promise<void> {
    const items = gazetteer?.items;
    const isKnown = items && ((id: string): boolean => items.get(itemNumber(id)) !== undefined);
    const offsets = readOptions.flags?.offsets ?? readOptions.settings?.offsets;
    const linking = links ? await scoreLinks(gold, predicted, { offsets, isKnown }) : undefined;
    const scores = labels
      ? await scoreLabels({ gold, predicted }, { ...options, lang }, readOptions, gazetteer)
      : undefined;
    const tables = [scores && formatScores(scores), linking && formatLinkScores(linking)];
    await print({ ...scores, linking }, tables.filter(Boolean).join('\n\n'));
  }
  await (lang === undefined ? scoreWith() : withCurrentGazetteer(home, lang, scoreWith));
}

async function compare(
  gold: string,
  a: string,
  b: string,
  { seed }: { seed: number },
  command: Command,
): Promise<void> {
  const stats = statSync(gold, { throwIfNoEntry: false });
  if (displayName(gold) !== gold || stats?.isFIFO())
    throw new InputError({
      file: displayName(gold),
      cause: 'gold is read twice, so it cannot be a pipe',
      fix: 'give a file',
    });
  const comparison = await compareFiles(gold, [a, b], { ...readOptionsOf(command), seed });
  await invocationOf(command).print(comparison, formatComparison(comparison));
}

export function addScoreCommands(program: Command): void {
  withLayoutOptions(program.command('score'))
    .description("score predictions against gold tags, and their Wikidata items against gold's if it has them")
    .argument('<gold>')
    .argument('<predicted>', 'a corpus, or a tag a line')
    .option('--strict', 'ignore ill-formed spans, which conlleval repairs')
    .option('--train <file>', 'also score the mentions that this corpus lacks')
    .option('--errors <file>', 'write an HTML page of the mistakes')
    .addOption(languageOption().makeOptionMandatory(false))
    .action(score);
  withLayoutOptions(program.command('compare'))
    .description("compare two systems' predictions, with a paired bootstrap interval for B's gain over A")
    .argument('<gold>')
    .argument('<a>', 'predictions, as for score')
    .argument('<b>')
    .option('--seed <number>', "the bootstrap's seed", wholeNumber(0), 1)
    .action(compare);
}
