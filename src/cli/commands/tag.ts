import { type Command, Option } from 'commander';
import { streamCorpus } from '../../corpus/files.js';
import type { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import { linkingTagger } from '../../model/inference/linking-tagger.js';
import { withTagger } from '../../model/inference/open.js';
import { packMoreVectors } from '../../embedding-search/candidates/more-vectors.js';
import type { Tagger } from '../../model/inference/tagger.js';
import { describeDevice } from '../../platform/native/device.js';
import { taggingDevice } from '../../platform/native/onnx-runtime.js';
import { layoutFlags, readOptionsOf, withLayoutOptions } from '../corpus-options.js';
import { invocationOf, languageOption, useDevice, wholeNumber } from '../invocation.js';
import { modelOf, warnOfOtherGazetteer } from '../model-choice.js';
import { partsOfCorpus, partsOfText, tagPart } from '../tagging/parts.js';
import { processesFor, TaggingPool } from '../tagging/pool.js';
import { log, write } from '../terminal.js';
import { inputFiles, textInputOf, type TextInputOptions, withTextInput } from '../text-input.js';

interface TagOptions extends TextInputOptions {
  model?: string;
  lang?: string;
  gazetteer?: string;
  processes?: number;
  vectors?: string[];
}

async function tag(file: string, options: TagOptions, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const { folder, gazetteer: published } = modelOf(invocation.home, options);
  const gazetteer = options.gazetteer ?? published;
  warnOfOtherGazetteer(invocation.home, folder, gazetteer);
  const files = inputFiles(file, options);
  const moreVectors = await packMoreVectors(invocation, folder, options.vectors ?? []);
  const { gpu } = taggingDevice(
    useDevice(invocation, (device) => log(`device: ${describeDevice(taggingDevice(device))}`)),
  );
  const { home, json } = invocation;
  const output = { json, offsets: options.offsets };
  const isCorpus = !options.documents && (options.format === 'conll' || layoutFlags(command).from !== undefined);
  const parts = isCorpus
    ? partsOfCorpus(streamCorpus(file, readOptionsOf(command)))
    : partsOfText(textInputOf(file, options), files.length > 0);
  const count = options.processes ?? (gpu || files.length === 0 ? 1 : processesFor(files, folder));
  if (count === 1) {
    const tagAll = async (tagger: Tagger, store: Gazetteer | undefined): Promise<void> => {
      for await (const part of parts) await write(await tagPart(linkingTagger(tagger, store), part, output));
    };
    return withTagger(invocation, folder, tagAll, gazetteer, moreVectors);
  }
  const pool = new TaggingPool({ home, folder, gazetteer, moreVectors }, count);
  try {
    for await (const text of pool.tag(parts, output)) await write(text);
  } finally {
    pool.close();
  }
}

export function addTagCommand(program: Command): void {
  withLayoutOptions(withTextInput(program.command('tag')))
    .description('find the entities in text')
    .option('--model <folder>', 'a trained model, an ensemble or a bundle')
    .option(
      '--gazetteer <version>',
      "a version, a gazetteer's folder, current or none (default: the one that it was trained with, or with --lang the latest that a refresh tried it on)",
    )
    .addOption(languageOption().makeOptionMandatory(false))
    .addOption(
      new Option(
        '--format <format>',
        'conll reads a corpus, and writes it with predicted tags; text reads even JSON as plain lines',
      ).choices(['text', 'conll']),
    )
    .option(
      '--processes <number>',
      'how many tag side by side (default: for a large file on a CPU, one a core)',
      wholeNumber(1, 64),
    )
    .option(
      '--vectors <[name=]file>',
      "the input's per-token vectors, for a searched model that reads such; once for each candidate",
      (given, all: string[] = []) => [...all, given],
    )
    .action(tag);
}
