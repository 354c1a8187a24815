import { type Command, Option } from 'commander';
import { formatConll } from '../corpus/conll.js';
import { streamCorpus } from '../corpus/files.js';
import type { Sentence } from '../corpus/sentence.js';
import { tagsOf } from '../corpus/tags.js';
import { readCard } from '../model/card.js';
import { currentModel, gazetteerFor, withTagger } from '../model/open.js';
import { SENTENCES_AT_ONCE } from '../model/scoring.js';
import type { Entity, ScoredSpan, Tagger } from '../model/tagger.js';
import { chunks } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { readLines, STANDARD_INPUT } from '../platform/lines.js';
import { invocationOf, languageOption, useDevice } from './invocation.js';
import { warn, write } from './terminal.js';

interface TagOptions {
  model?: string;
  lang?: string;
  gazetteer?: string;
  format: 'text' | 'conll';
}

function modelFolder(home: string, { model, lang }: TagOptions): string {
  if (model !== undefined) return model;
  if (lang === undefined)
    throw new InputError({
      cause: 'no model is named',
      fix: "give --model DIR, or --lang for that language's latest build",
    });
  return currentModel(home, lang);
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

async function tagCorpus(tagger: Tagger, file: string, json: boolean): Promise<void> {
  for await (const sentences of streamCorpus(file)) {
    for (const part of chunks(sentences, SENTENCES_AT_ONCE)) {
      const spans = await tagger.tagTokens(part.map(({ tokens }) => tokens));
      await write(spans.map((own, index) => formatTaggedSentence(part[index]!, own, json)).join(''));
    }
  }
}

async function tag(file: string, options: TagOptions, command: Command): Promise<void> {
  const invocation = invocationOf(command);
  const folder = modelFolder(invocation.home, options);
  const card = readCard(folder);
  const [trainedWith, reads] = [card.gazetteer?.version, gazetteerFor(card, invocation.home, options.gazetteer)?.id];
  if (options.gazetteer === undefined && reads !== trainedWith)
    warn([`the model was trained with gazetteer ${trainedWith}, which is not here, and reads ${reads}`]);
  if (file !== STANDARD_INPUT) requireFile(file);
  useDevice(invocation);
  const tagFile = options.format === 'conll' ? tagCorpus : tagLines;
  await withTagger(invocation, folder, (tagger) => tagFile(tagger, file, invocation.json), options.gazetteer);
}

export function addTagCommand(program: Command): void {
  program
    .command('tag')
    .description('find the entities in text')
    .argument('[file]', 'a sentence a line; - is standard input', STANDARD_INPUT)
    .option('--model <folder>', 'a trained model or ensemble')
    .option(
      '--gazetteer <version>',
      "a version, a gazetteer's folder, current or none (default: the one that it was trained with)",
    )
    .addOption(languageOption().makeOptionMandatory(false))
    .addOption(
      new Option('--format <format>', 'conll reads a corpus, and writes it with predicted tags')
        .choices(['text', 'conll'])
        .default('text'),
    )
    .action(tag);
}
