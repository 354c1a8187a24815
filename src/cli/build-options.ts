import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type BuildRequest, STOPS } from '../../activities/contracts/build.js';
import { FUSIONS, HEADS, type Method, PRESET_NAMES, PRESETS, STRATEGIES } from '../model/settings.js';
import { checkUrl, isUrl } from '../platform/network/remote-request.js';
import { folderOrName } from '../service/home-files.js';
import { FETCH_MINUTES } from '../wikidata/settings.js';
import { layoutFlags, withLayoutOptions } from './corpus-options.js';
import { languageOption, wholeNumber } from './invocation.js';

export const TRAIN_HELP = 'the training corpus (default: corpora/<lang>_train.conll in the home folder)';

/** A worker has another working directory, so paths are made absolute here. */
export const absolutePath = (path: string): string => resolve(path);

export const absolutePathOrUrl = (name: string): string => (isUrl(name) ? checkUrl(name) : resolve(name));

const absolutePaths = (path: string, earlier: string[] = []): string[] => [...earlier, resolve(path)];

const minutesFrom =
  (least: number) =>
  (text: string): number => {
    if (!/^(\d+\.?\d*|\.\d+)$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError('Expected a number of minutes, such as 30 or 0.5.');
    return Number(text);
  };

export function withCorpusOptions(command: Command, language = languageOption()): Command {
  return withLayoutOptions(command)
    .addOption(language)
    .option('--train <file>', TRAIN_HELP, absolutePath)
    .option(
      '--dev <file>',
      "the corpus to score on (default: the one beside train, else corpora/<lang>_dev.conll if train is the home's, else a tenth of train)",
      absolutePath,
    )
    .addOption(new Option('--preset <name>', 'the training settings (default: quick)').choices(PRESET_NAMES))
    .option('--seed <number>', 'the seed of all that is random (default: 1)', wholeNumber(0));
}

/** `defaults` are those of a command that does not take the preset's. */
export function withTrainingOptions(command: Command, defaults: Partial<Method> = {}, language?: Option): Command {
  const { strategy, head, fusion, minutes } = { ...PRESETS.quick, ...defaults };
  return withCorpusOptions(command, language)
    .addOption(new Option('--strategy <name>', `how the gazetteer is used (default: ${strategy})`).choices(STRATEGIES))
    .addOption(new Option('--head <name>', `the classifier (default: ${head})`).choices(HEADS))
    .addOption(
      new Option('--fusion <name>', `how encoder and gazetteer are joined (default: ${fusion})`).choices(FUSIONS),
    )
    .option('--encoder <name|folder>', 'a pretrained encoder (default: by language, case and minutes)', (name) =>
      folderOrName('.', name),
    )
    .option('--epochs <number>', "passes over the data, in place of the preset's epochs and minutes", wholeNumber(1))
    .option(
      '--minutes <number>',
      `how long training may take on two cores (default: ${minutes})`,
      minutesFrom(Number.MIN_VALUE),
    );
}

export function withFolds(command: Command): Command {
  return command.option('--folds <number>', 'train a model for each of this many folds, and join them', wholeNumber(1));
}

/** What a gazetteer learns from, beside a corpus or in its place. */
export function withLabelOptions(command: Command): Command {
  return command
    .option('--labels <file>', 'a YAML file that gives each label its classes, occupations or examples', absolutePath)
    .option('--text <paths...>', 'unlabelled text or documents to learn from', absolutePaths);
}

export function fetchMinutesOption(): Option {
  const help = `how long to fetch from live Wikidata; the next build or refresh goes deeper (default: ${FETCH_MINUTES})`;
  return new Option('--fetch-minutes <number>', help).argParser(minutesFrom(0));
}

export function withBuildOptions(command: Command, language?: Option): Command {
  return withLabelOptions(withFolds(withTrainingOptions(command, {}, language)))
    .option('--test <files...>', 'more corpora to score on', absolutePaths)
    .option(
      '--dump <file|url>',
      'a Wikidata JSON dump (default: the one in the home folder, else the entity index if it has the language, else live Wikidata)',
      absolutePathOrUrl,
    )
    .addOption(fetchMinutesOption())
    .addOption(new Option('--until <stage>', 'stop after this stage').choices(STOPS));
}

export function buildRequestOf(command: Command): BuildRequest {
  const { lang, train, dev, test, dump, preset, encoder, epochs, seed, until } = command.opts<BuildRequest>();
  const { labels, text, fetchMinutes, strategy, head, fusion, folds, minutes } = command.opts<BuildRequest>();
  const method = { preset, encoder, strategy, head, fusion, folds, epochs, minutes, seed };
  return { lang, train, dev, test, labels, text, dump, fetchMinutes, ...method, until, ...layoutFlags(command) };
}
