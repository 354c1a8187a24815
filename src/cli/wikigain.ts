import { readJson } from '../platform/files.js';
import { packageFile } from '../platform/home.js';
import { addAugmentCommands } from './augment-commands.js';
import { addCorpusCommands } from './corpus-commands.js';
import { addGazetteerCommands } from './gazetteer-commands.js';
import { addModelCommands } from './model-commands.js';
import { createProgram, runProgram } from './program.js';
import { addServiceCommands } from './service-commands.js';
import { addWikidataCommands } from './wikidata-commands.js';

const { version, description } = readJson<{ version: string; description: string }>(packageFile('package.json'));
const program = createProgram('wikigain').description(description).version(version);
for (const addCommands of [
  addServiceCommands,
  addWikidataCommands,
  addGazetteerCommands,
  addAugmentCommands,
  addModelCommands,
  addCorpusCommands,
])
  addCommands(program);
await runProgram(program);
