import { readJson } from '../platform/files.js';
import { packageFile } from '../platform/home.js';
import { addAugmentCommands } from './augment-commands.js';
import { addCorpusCommands } from './corpus-commands.js';
import { addExperimentCommands } from './experiment-commands.js';
import { addGazetteerCommands } from './gazetteer-commands.js';
import { addModelCommands } from './model-commands.js';
import { createProgram, runProgram } from './program.js';
import { addServiceCommands } from './service-commands.js';
import { addTagCommand } from './tag-command.js';
import { addWikidataCommands } from './wikidata-commands.js';

const { version, description } = readJson<{ version: string; description: string }>(packageFile('package.json'));
const program = createProgram('wikigain').description(description).version(version);
for (const addCommands of [
  addServiceCommands,
  addWikidataCommands,
  addGazetteerCommands,
  addAugmentCommands,
  addModelCommands,
  addTagCommand,
  addExperimentCommands,
  addCorpusCommands,
])
  addCommands(program);
await runProgram(program);
