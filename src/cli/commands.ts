import type { Command } from 'commander';
import { aboutPackage } from '../platform/home.js';
import { addAugmentCommands } from './augment-commands.js';
import { addBuildCommand } from './build-command.js';
import { addCorpusCommands } from './corpus-commands.js';
import { addExamples } from './examples.js';
import { addExperimentCommands } from './experiment-commands.js';
import { addGazetteerCommands } from './gazetteer-commands.js';
import { addHomeCommands } from './home-commands.js';
import { addDeviceOption } from './invocation.js';
import { addModelCommands } from './model-commands.js';
import { createProgram } from './program.js';
import { addReportCommand } from './report-command.js';
import { addScheduleCommands } from './schedule-commands.js';
import { addSearchCommand } from './search-command.js';
import { addServiceCommands } from './service-commands.js';
import { addTagCommand } from './tag-command.js';
import { addWikidataCommands } from './wikidata-commands.js';

export function createWikigain(): Command {
  const { version, description } = aboutPackage();
  const program = createProgram('wikigain').description(description).version(version);
  addDeviceOption(program);
  for (const addCommands of [
    addHomeCommands,
    addBuildCommand,
    addReportCommand,
    addServiceCommands,
    addScheduleCommands,
    addWikidataCommands,
    addGazetteerCommands,
    addAugmentCommands,
    addModelCommands,
    addSearchCommand,
    addTagCommand,
    addExperimentCommands,
    addCorpusCommands,
  ])
    addCommands(program);
  addExamples(program);
  program.addHelpText(
    'after',
    '\nExample:\n  wikigain init\n  wikigain build --lang en --train en_train.conll --dump latest-all.json.gz\n  wikigain serve',
  );
  return program;
}
