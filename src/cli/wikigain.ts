import { createWikigain } from './commands.js';
import { runProgram } from './program.js';

await runProgram(createWikigain());
