import type { Command } from 'commander';
import { aboutPackage } from '../platform/home.js';
import { addAugmentCommands } from './commands/augment.js';
import { addBuildCommand } from './commands/build.js';
import { addCorpusCommands } from './commands/corpus.js';
import { addExperimentCommands } from './commands/experiment.js';
import { addExportCommand } from './commands/export.js';
import { addGazetteerCommands } from './commands/gazetteer.js';
import { addHomeCommands } from './commands/home.js';
import { addLinkCommand } from './commands/link.js';
import { addModelCommands } from './commands/model.js';
import { addReportCommand } from './commands/report.js';
import { addScheduleCommands } from './commands/schedule.js';
import { addScoreCommands } from './commands/score.js';
import { addSearchCommand } from './commands/search.js';
import { addServiceCommands } from './commands/service.js';
import { addTagCommand } from './commands/tag.js';
import { addWikidataCommands } from './commands/wikidata.js';
import { addExamples } from './examples.js';
import { addDeviceOption } from './invocation.js';
import { createProgram } from './program.js';

export function createWikigain(): Command {
  const { version, description } = aboutPackage();
  const program = createProgram('wikigain').description(description).version(version);
  addDeviceOption(program);
  addHomeCommands(program);
  addBuildCommand(program);
  addReportCommand(program);
  addServiceCommands(program);
  addScheduleCommands(program);
  addWikidataCommands(program);
  addGazetteerCommands(program);
  addAugmentCommands(program);
  addModelCommands(program);
  addSearchCommand(program);
  addTagCommand(program);
  addLinkCommand(program);
  addExportCommand(program);
  addExperimentCommands(program);
  addScoreCommands(program);
  addCorpusCommands(program);
  addExamples(program);
  program.addHelpText(
    'after',
    '\nExample:\n  wikigain init\n  wikigain build --lang en --train en_train.conll --dump latest-all.json.gz\n  wikigain serve',
  );
  return program;
}
