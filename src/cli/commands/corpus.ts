import { type Command, Option } from 'commander';
import type { Document } from '../../corpus/document.js';
import { streamCorpus, streamDocuments } from '../../corpus/files.js';
import { whereItFits } from '../../corpus/layout.js';
import { CorpusCounter, type CorpusStats, SplitComparison } from '../../corpus/stats.js';
import { type Scheme, SCHEMES, spansOf, tagsOf } from '../../corpus/tags.js';
import { formatDocuments, OUTPUT_FORMATS, type OutputFormat } from '../../corpus/writers.js';
import { checkNotSameFile, writeWhole } from '../../platform/files.js';
import { devBeside } from '../../service/home-files.js';
import { count } from '../../text/figures.js';
import type { OffsetUnit } from '../../text/offsets.js';
import { readOptionsOf, withLayoutOptions } from '../corpus-options.js';
import { invocationOf } from '../invocation.js';
import { formatTable, warn, write } from '../terminal.js';

function formatStats({ documents, sentences, tokens, mentions, labels }: CorpusStats): string {
  const rows = [
    ...Object.entries({ ...(documents !== sentences && { documents }), sentences, tokens, mentions }),
    ...Object.entries(labels).map(([label, total]) => [`  ${label}`, total] as const),
  ];
  return formatTable(rows.map(([name, value]) => [name, count(value)]));
}

async function stats(file: string, { dev = devBeside(file) }: { dev?: string }, command: Command): Promise<void> {
  const readOptions = readOptionsOf(command);
  const counter = new CorpusCounter();
  const comparison = dev === undefined ? undefined : new SplitComparison();
  if (dev !== undefined)
    for await (const part of streamCorpus(dev, whereItFits(readOptions))) comparison!.add(part, 'dev');
  for await (const part of streamCorpus(file, readOptions)) {
    counter.add(part);
    comparison?.add(part, 'train');
  }
  const result = counter.stats();
  const compared = comparison?.result();
  if (compared) Object.assign(result, compared, { warnings: [...result.warnings, ...compared.warnings] });
  warn(result.warnings);
  await invocationOf(command).print(result, formatStats(result));
}

async function convert(
  file: string,
  { to, out, scheme, offsets }: { to: OutputFormat; out?: string; scheme?: Scheme; offsets?: OffsetUnit },
  command: Command,
): Promise<void> {
  const counter = new CorpusCounter();
  const readOptions = readOptionsOf(command);
  async function* converted(): AsyncGenerator<Document[]> {
    for await (const documents of streamDocuments(file, readOptions)) {
      const sentences = documents.flatMap((document) => document.sentences);
      for (const sentence of scheme ? sentences : [])
        sentence.tags &&= tagsOf(spansOf(sentence.tags), sentence.tags.length, scheme);
      counter.add(sentences);
      yield documents;
    }
  }
  const parts = formatDocuments(converted(), to, offsets ?? readOptions.settings?.offsets);
  if (out === undefined) {
    for await (const part of parts) await write(part);
    return;
  }
  checkNotSameFile(file, out);
  await writeWhole(out, parts);
  await invocationOf(command).print(counter.stats(), formatStats(counter.stats()));
}

export function addCorpusCommands(program: Command): void {
  const corpus = program.command('corpus').description('check and convert corpora');
  withLayoutOptions(corpus.command('stats'))
    .description('count a corpus, and warn of rare labels and of overlap with its dev set')
    .argument('<file>', 'or a folder')
    .option('--dev <file>', 'the dev set to compare with (default: the one beside it, if it is named so)')
    .action(stats);
  withLayoutOptions(corpus.command('convert'))
    .description('write a corpus in another format or tag scheme')
    .argument('<file>', 'or a folder')
    .addOption(new Option('--to <format>').choices(OUTPUT_FORMATS).makeOptionMandatory())
    .addOption(new Option('--scheme <name>', 'the tag scheme (default: as it is)').choices(SCHEMES))
    .option('--out <file>', '(default: standard output)')
    .action(convert);
}
