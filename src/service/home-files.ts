import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../platform/errors.js';
import { isFolder, namesIn, requireFile } from '../platform/files.js';

const OWN_FOLDERS = [
  'answers',
  'artifacts',
  'current',
  'edits',
  'exports',
  'index',
  'leases',
  'live',
  'locks',
  'mappings',
  'temporal',
  'work',
];
const DUMP_NAME = /\.(?:nd)?json(?:\.(?:gz|bz2|zst|xz))?$/;

const statsOf = (path: string): ReturnType<typeof statSync> => statSync(path, { throwIfNoEntry: false });

const entriesOf = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

function theOnly(files: string[], home: string, what: string, flag: string): string | undefined {
  if (files.length <= 1) return files[0];
  throw new InputError({
    file: home,
    cause: `the home folder holds more than one ${what}: ${files.join(', ')}`,
    fix: `choose one with ${flag}`,
  });
}

function corpusIn(folder: string, name: string): string | undefined {
  return entriesOf(folder).find((file) => ['conll', 'jsonl'].some((ending) => file.endsWith(`/${name}.${ending}`)));
}

/** `corpora/<lang>_train.conll`, or the same file in a folder that was copied whole into `corpora/` or the home. */
export function findTrainingCorpus(home: string, lang: string): string | undefined {
  const [corpora, name] = [join(home, 'corpora'), `${lang}_train`];
  const elsewhere = [home, ...entriesOf(home), ...entriesOf(corpora)]
    .filter((folder) => !OWN_FOLDERS.some((own) => folder === join(home, own)))
    .flatMap((folder) => corpusIn(folder, name) ?? []);
  return corpusIn(corpora, name) ?? theOnly(elsewhere, home, `${name} corpus`, '--train');
}

export function requireTrainingCorpus(home: string, lang: string): string {
  const found = findTrainingCorpus(home, lang);
  if (found) return found;
  throw new InputError({
    file: join(home, 'corpora', `${lang}_train.conll`),
    cause: 'no such file',
    fix: 'put the training corpus there, or name it with --train',
  });
}

/** The dev set that belongs to a training set, as en_dev.conll does to en_train.conll beside it. */
export function devBeside(train: string): string | undefined {
  const dev = train.replace(/train(?=\.\w+$)/, 'dev');
  return dev !== train && statsOf(dev) ? dev : undefined;
}

export function findDev(home: string, lang: string, train: string | undefined): string | undefined {
  return (train && devBeside(train)) ?? corpusIn(join(home, 'corpora'), `${lang}_dev`);
}

/** The packed dumps in the home folder, and any in its `wikidata/` or `dumps/`. */
export function dumpsIn(home: string): string[] {
  const packed = entriesOf(home).filter((file) => !file.endsWith('json'));
  const files = [...packed, ...entriesOf(join(home, 'wikidata')), ...entriesOf(join(home, 'dumps'))];
  return files.filter((file) => DUMP_NAME.test(file));
}

export function findDump(home: string): string | undefined {
  return theOnly(dumpsIn(home), home, 'dump', '--dump, or wikidata.dump in wikigain.yaml');
}

/** Several processes read a build's files, so a pipe will not do. */
export function lastingFile(home: string, name: string): string {
  const file = resolve(home, name);
  requireFile(file);
  if (statSync(file).isFile()) return file;
  throw new InputError({
    file,
    cause: 'this is a pipe or a device, and a build reads its input more than once',
    fix: 'save it as a file',
  });
}

/** A model is a folder if there is one of that name, and else a name on the hub. */
export function folderOrName(base: string, model: string): string {
  return isFolder(resolve(base, model)) ? resolve(base, model) : model;
}
