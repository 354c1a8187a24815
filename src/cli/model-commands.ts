import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { BuildRequest } from '../../workflows/contract.js';
import { formatConll } from '../corpus/conll.js';
import { readCorpus } from '../corpus/files.js';
import type { Sentence } from '../corpus/sentence.js';
import { prepareSplits } from '../corpus/splits.js';
import { tagsOf } from '../corpus/tags.js';
import { requireGazetteer } from '../gazetteer/store.js';
import { buildModel } from '../model/build.js';
import { readCard } from '../model/card.js';
import { checkModelDestination, copyModel, gazetteerFor, withTagger } from '../model/folder.js';
import { scoreModel, SENTENCES_AT_ONCE } from '../model/scoring.js';
import type { Entity, ScoredSpan, Tagger } from '../model/tagger.js';
import { artifactPath } from '../platform/artifacts.js';
import { chunks } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { readCurrent } from '../platform/home.js';
import { readLines, STANDARD_INPUT } from '../platform/lines.js';
import { findDev, requireTrainingCorpus } from '../service/home-files.js';
import { trainingSettingsFor } from '../service/plan.js';
import { readSettings } from '../service/settings.js';
import { withTrainingOptions } from './build-options.js';
import { invocationOf, languageOption } from './invocation.js';
import { formatScores } from './tables.js';
import { warn, write } from './terminal.js';

interface TagOptions {
  model?: string;
  lang?: string;
  format: 'text' | 'conll';
}

async function train(options: BuildRequest & { out: string }, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const [{ home }, { lang, out }] = [invocation, options];
  const fromHome = readSettings(home);
  const [settings, seed] = [trainingSettingsFor(home, fromHome, options), options.seed ?? fromHome.seed];
  checkModelDestination(out);
  const corpus = options.train ?? requireTrainingCorpus(home, lang);
  const splits = await prepareSplits(invocation, corpus, options.dev ?? findDev(home, lang, corpus), seed);
  const gazetteer = requireGazetteer(home, lang);
  warn(splits.warnings);

  const model = await buildModel(invocation, { train: splits.train, gazetteer, settings, seed });
  await copyModel(model.path, out);
  const { scores, lookUp } = (await scoreModel(invocation, model, splits.train, [splits.dev])).summary[0]!;
  await invocation.print(
    { model: resolve(out), scores, lookUp, training: model.summary.training, sources: model.summary.sources },
    `${formatScores(scores)}\n\nmodel: ${resolve(out)}`,
  );
}

function modelFolder(home: string, { model, lang }: TagOptions): string {
  if (model !== undefined) return model;
  if (lang === undefined)
    throw new InputError({
      cause: 'no model is named',
      fix: "give --model DIR, or --lang for that language's latest build",
    });
  const current = readCurrent(home, lang).model;
  if (current) return artifactPath(home, 'model', current);
  throw new InputError({
    file: home,
    cause: `this home folder has no model for ${lang}`,
    fix: `run "wikigain build --lang ${lang}", or give --model`,
  });
}

function formatTagged(text: string, entities: readonly Entity[], json: boolean): string {
  if (json) return `${JSON.stringify({ text, entities })}\n`;
  const marked = entities.map(
    (entity, index) => `${text.slice(entities[index - 1]?.end ?? 0, entity.start)}[${entity.text}](${entity.label})`,
  );
  return `${marked.join('')}${text.slice(entities.at(-1)?.end ?? 0)}\n`;
}

/** In JSON, a sentence's text is its tokens with a space between them. */
function formatTaggedSentence(sentence: Sentence, spans: readonly ScoredSpan[], json: boolean): string {
  const { tokens } = sentence;
  if (!json) return formatConll({ ...sentence, tags: tagsOf(spans, tokens.length) });
  const entities = spans.map(({ start: first, end: after, ...rest }) => {
    const [text, end] = [tokens.slice(first, after).join(' '), tokens.slice(0, after).join(' ').length];
    return { start: end - text.length, end, text, ...rest };
  });
  return formatTagged(tokens.join(' '), entities, json);
}

async function tagLines(tagger: Tagger, file: string, json: boolean): Promise<void> {
  for await (const lines of readLines(file)) {
    for (const texts of chunks(
      lines.map(({ text }) => text),
      SENTENCES_AT_ONCE,
    )) {
      await write(
        (await tagger.tagTexts(texts)).map((entities, index) => formatTagged(texts[index]!, entities, json)).join(''),
      );
    }
  }
}

async function tagSentences(tagger: Tagger, sentences: readonly Sentence[], json: boolean): Promise<void> {
  for (const part of chunks(sentences, SENTENCES_AT_ONCE)) {
    const spans = await tagger.tagTokens(part.map(({ tokens }) => tokens));
    await write(spans.map((own, index) => formatTaggedSentence(part[index]!, own, json)).join(''));
  }
}

async function tag(file: string, options: TagOptions, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const folder = modelFolder(invocation.home, options);
  const card = readCard(folder);
  const { id } = gazetteerFor(card, invocation.home);
  if (id !== card.gazetteer.version)
    warn([`the model was trained with gazetteer ${card.gazetteer.version}, which is not here, and reads ${id}`]);
  if (file !== STANDARD_INPUT) requireFile(file);
  const sentences = options.format === 'conll' ? await readCorpus(file) : undefined;
  await withTagger(invocation, folder, (tagger) =>
    sentences ? tagSentences(tagger, sentences, invocation.json) : tagLines(tagger, file, invocation.json),
  );
}

export function addModelCommands(program: Command): void {
  withTrainingOptions(program.command('train'))
    .description("train one model with the language's gazetteer, and score it")
    .requiredOption('--out <folder>', 'where to save the model')
    .action(train);
  program
    .command('tag')
    .description('find the entities in text')
    .argument('[file]', 'a sentence a line; - is standard input', STANDARD_INPUT)
    .option('--model <folder>', 'a trained model')
    .addOption(languageOption().makeOptionMandatory(false))
    .addOption(
      new Option('--format <format>', 'conll reads a corpus, and writes it with predicted tags')
        .choices(['text', 'conll'])
        .default('text'),
    )
    .action(tag);
}
