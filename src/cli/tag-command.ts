import { type Command, Option } from 'commander';
import { readCard } from '../model/card.js';
import { currentModel, gazetteerFor, withTagger } from '../model/open.js';
import { packMoreVectors } from '../model/search/more-vectors.js';
import type { Tagger } from '../model/tagger.js';
import { InputError } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { STANDARD_INPUT } from '../platform/lines.js';
import { ensureTensorflowRuntime } from '../platform/native/tensorflow-runtime.js';
import { invocationOf, languageOption, useDevice, wholeNumber } from './invocation.js';
import { partsOf, tagPart } from './tagging/parts.js';
import { processesFor, TaggingPool } from './tagging/pool.js';
import { warn, write } from './terminal.js';

interface TagOptions {
  model?: string;
  lang?: string;
  gazetteer?: string;
  format: 'text' | 'conll';
  processes?: number;
  vectors?: string[];
}

function modelOf(home: string, { model, lang }: TagOptions): ReturnType<typeof currentModel> {
  if (model !== undefined) return { folder: model };
  if (lang === undefined)
    throw new InputError({
      cause: 'no model is named',
      fix: "give --model DIR, or --lang for that language's latest build",
    });
  return currentModel(home, lang);
}

async function tag(file: string, options: TagOptions, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const { folder, gazetteer: refreshed } = modelOf(invocation.home, options);
  const gazetteer = options.gazetteer ?? refreshed;
  const card = readCard(folder);
  const [trainedWith, reads] = [card.gazetteer?.version, gazetteerFor(card, invocation.home, gazetteer)?.id];
  if (gazetteer === undefined && reads !== trainedWith)
    warn([`the model was trained with gazetteer ${trainedWith}, which is not here, and reads ${reads}`]);
  if (file !== STANDARD_INPUT) requireFile(file);
  const moreVectors = await packMoreVectors(invocation, folder, options.vectors ?? []);
  const { gpu } = useDevice(invocation);
  const [{ home, json }, parts] = [invocation, partsOf(file, options.format)];
  const count = options.processes ?? (gpu || file === STANDARD_INPUT ? 1 : processesFor(file, folder));
  if (count === 1) {
    const tagAll = async (tagger: Tagger): Promise<void> => {
      for await (const part of parts) await write(await tagPart(tagger, part, json));
    };
    return withTagger(invocation, folder, tagAll, gazetteer, moreVectors);
  }
  await ensureTensorflowRuntime(invocation.onProgress);
  const pool = await TaggingPool.open({ home, folder, gazetteer, moreVectors, json }, count);
  try {
    for await (const output of pool.tag(parts)) await write(output);
  } finally {
    pool.close();
  }
}

export function addTagCommand(program: Command): void {
  program
    .command('tag')
    .description('find the entities in text')
    .argument('[file]', 'a sentence a line; - is standard input', STANDARD_INPUT)
    .option('--model <folder>', 'a trained model or ensemble')
    .option(
      '--gazetteer <version>',
      "a version, a gazetteer's folder, current or none (default: the one that it was trained with, or with --lang its latest refresh)",
    )
    .addOption(languageOption().makeOptionMandatory(false))
    .addOption(
      new Option('--format <format>', 'conll reads a corpus, and writes it with predicted tags')
        .choices(['text', 'conll'])
        .default('text'),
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
