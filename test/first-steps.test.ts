import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWikigain } from '../src/cli/commands.js';
import { readSettings } from '../src/service/settings.js';
import { expectRefusal, result } from './support/command.js';
import { folderWith } from './support/files.js';

test('init writes settings whose commented values are the defaults, and never overwrites', async () => {
  const home = join(folderWith(), 'new');
  const text = readFileSync((await result(home, ['init'])).file, 'utf8');
  const uncommented = (lines) => readSettings(folderWith({ 'wikigain.yaml': text.replace(lines, '$1') }));
  const defaults = readSettings(folderWith());
  expect(readSettings(home)).toEqual(defaults);
  expect(uncommented(/^( *)# (?!.*an example)/gm)).toEqual(defaults);
  expect(uncommented(/^( *)# /gm)).toMatchObject({ wikidata: { contact: 'you@example.org' }, http: { port: 8080 } });
  await expectRefusal(home, ['init'], /has settings already/);
});

const namesOf = (group) => group.commands.flatMap((own) => [own, ...namesOf(own)]);

test("every command's help has an example, which that command accepts", async () => {
  for (const place of namesOf(createWikigain()).keys()) {
    const program = createWikigain();
    const [command, ran] = [namesOf(program)[place], []];
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const example = /^Examples?:\n {2}wikigain (.+)/m.exec(help)?.[1];
    expect(example, command.name()).toBeDefined();
    if (command.commands.length > 0) continue;
    command.action(() => void ran.push(command.name()));
    await program.parseAsync(example.match(/"[^"]*"|\S+/g), { from: 'user' });
    expect(ran).toEqual([command.name()]);
  }
});
