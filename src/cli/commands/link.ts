import type { Command } from 'commander';
import { readSpanDocuments } from '../../corpus/span-documents.js';
import { linkSpans } from '../../linking/entities.js';
import { formatJson } from '../../platform/json-records.js';
import { STANDARD_INPUT } from '../../platform/lines.js';
import type { OffsetUnit } from '../../text/offsets.js';
import { offsetsOption } from '../corpus-options.js';
import { invocationOf, languageOption } from '../invocation.js';
import { withChosenGazetteer } from '../model-choice.js';
import { write } from '../terminal.js';

interface LinkOptions {
  lang?: string;
  model?: string;
  offsets?: OffsetUnit;
}

function link(file: string, options: LinkOptions, command: Command): Promise<void> {
  return withChosenGazetteer(invocationOf(command).home, options, async (gazetteer) => {
    for await (const { document, spans } of readSpanDocuments(file, options.offsets))
      await write(`${formatJson({ ...document, entities: await linkSpans(gazetteer, document.text, spans) })}\n`);
  });
}

export function addLinkCommand(program: Command): void {
  program
    .command('link')
    .description('give a Wikidata item to each span that a tagger found')
    .argument('[file]', 'JSON Lines with "text" and "entities"; - is standard input', STANDARD_INPUT)
    .addOption(languageOption().makeOptionMandatory(false))
    .option('--model <folder>', "use this bundle's or model's gazetteer, in place of the language's")
    .addOption(offsetsOption())
    .action(link);
}
