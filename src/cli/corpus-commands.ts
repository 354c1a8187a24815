import { type Command, Option } from 'commander';
import { type CorpusFormat, FORMATTERS, readCorpus, readTaggedCorpus, writeCorpus } from '../corpus/files.js';
import { mentionKeys, type Sentence } from '../corpus/sentence.js';
import { compareSplits, type CorpusStats, corpusStats } from '../corpus/stats.js';
import { type Scheme, SCHEMES, spansOf, tagsOf } from '../corpus/tags.js';
import { readPredictions } from '../evaluate/predictions.js';
import { score } from '../evaluate/score.js';
import { checkNotSameFile } from '../platform/files.js';
import { devBeside } from '../service/home-files.js';
import { count } from '../text/figures.js';
import { invocationOf } from './invocation.js';
import { formatScores } from './tables.js';
import { formatTable, warn, write } from './terminal.js';

function formatStats({ sentences, tokens, mentions, labels }: CorpusStats): string {
  const rows = [
    ...Object.entries({ sentences, tokens, mentions }),
    ...Object.entries(labels).map(([label, own]) => [`  ${label}`, own] as const),
  ];
  return formatTable(rows.map(([name, value]) => [name, count(value)]));
}

async function stats(file: string, { dev = devBeside(file) }: { dev?: string }, command: Command): Promise<void> {
  const sentences = await readCorpus(file);
  const result = corpusStats(sentences);
  if (dev !== undefined) {
    const { overlap, warnings } = compareSplits(sentences, await readCorpus(dev));
    Object.assign(result, { overlap, warnings: [...result.warnings, ...warnings] });
  }
  warn(result.warnings);
  await invocationOf(command).print(result, formatStats(result));
}

async function convert(
  file: string,
  { to, out, scheme }: { to: CorpusFormat; out?: string; scheme?: Scheme },
  command: Command,
): Promise<void> {
  const retag = (sentence: Sentence): Sentence =>
    scheme && sentence.tags
      ? { ...sentence, tags: tagsOf(spansOf(sentence.tags), sentence.tags.length, scheme) }
      : sentence;
  const sentences = (await readCorpus(file)).map(retag);
  if (out === undefined) return write(sentences.map((sentence) => FORMATTERS[to](sentence)).join(''));
  checkNotSameFile(file, out);
  await writeCorpus(out, sentences, to);
  const result = corpusStats(sentences);
  await invocationOf(command).print(result, formatStats(result));
}

async function scoreFiles(
  goldFile: string,
  predictedFile: string,
  { strict, train }: { strict?: boolean; train?: string },
  command: Command,
): Promise<void> {
  const gold = await readTaggedCorpus(goldFile);
  const { tags, warnings } = await readPredictions(predictedFile, gold);
  const scores = score(gold, tags, {
    strict,
    seen: train === undefined ? undefined : mentionKeys(await readTaggedCorpus(train)),
  });
  warn(warnings);
  await invocationOf(command).print(scores, formatScores(scores));
}

export function addCorpusCommands(program: Command): void {
  program
    .command('score')
    .description('score predictions against gold tags')
    .argument('<gold>')
    .argument('<predicted>', 'a corpus, or a tag a line')
    .option('--strict', 'ignore ill-formed spans, which conlleval repairs')
    .option('--train <file>', 'also score the mentions that this corpus lacks')
    .action(scoreFiles);

  const corpus = program.command('corpus').description('check and convert corpora');
  corpus
    .command('stats')
    .description('count a corpus, and warn of rare labels and of overlap with its dev set')
    .argument('<file>')
    .option('--dev <file>', 'the dev set to compare with (default: the one beside it, if it is named so)')
    .action(stats);
  corpus
    .command('convert')
    .description('write a corpus in another format or tag scheme')
    .argument('<file>')
    .addOption(new Option('--to <format>').choices(Object.keys(FORMATTERS)).makeOptionMandatory())
    .addOption(new Option('--scheme <name>', 'the tag scheme (default: as it is)').choices(SCHEMES))
    .option('--out <file>', '(default: standard output)')
    .action(convert);
}
