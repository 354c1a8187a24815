import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../platform/errors.js';

const OWN_FOLDERS = ['artifacts', 'current', 'index', 'locks', 'temporal', 'work'];
const DUMP_NAME = /\.(?:nd)?json(?:\.(?:gz|bz2|zst))?$/;

const statsOf = (path: string): ReturnType<typeof statSync> => statSync(path, { throwIfNoEntry: false });

function entriesOf(folder: string): string[] {
  return statsOf(folder)?.isDirectory()
    ? readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
    : [];
}

function theOnly(files: string[], home: string, what: string, flag: string): string | undefined {
  if (files.length <= 1) return files[0];
  throw new InputError({
    file: home,
    cause: `the home folder holds more than one ${what}: ${files.join(', ')}`,
    fix: `choose one with ${flag}`,
  });
}

/** `corpora/<lang>_<split>.conll`, or the same file in a folder that was copied whole into `corpora/` or the home. */
export function findCorpus(home: string, lang: string, split: 'train' | 'dev'): string | undefined {
  const within = (folder: string): string[] =>
    entriesOf(folder)
      .filter((file) => ['conll', 'jsonl'].some((ending) => file.endsWith(`/${lang}_${split}.${ending}`)))
      .slice(0, 1);
  const corpora = join(home, 'corpora');
  const others = [home, ...entriesOf(home), ...entriesOf(corpora)].filter(
    (folder) => !OWN_FOLDERS.some((name) => folder === join(home, name)),
  );
  return within(corpora)[0] ?? theOnly(others.flatMap(within), home, `${lang}_${split} corpus`, `--${split}`);
}

export function requireTrainingCorpus(home: string, lang: string): string {
  const found = findCorpus(home, lang, 'train');
  if (found) return found;
  throw new InputError({
    file: join(home, 'corpora', `${lang}_train.conll`),
    cause: 'no such file',
    fix: 'put the training corpus there, or name it with --train',
  });
}

/** A packed dump in the home folder, or any dump in its `wikidata/` or `dumps/`. */
export function findDump(home: string): string | undefined {
  const packed = entriesOf(home).filter((file) => !file.endsWith('json'));
  const files = [...packed, ...entriesOf(join(home, 'wikidata')), ...entriesOf(join(home, 'dumps'))];
  return theOnly(
    files.filter((file) => DUMP_NAME.test(file)),
    home,
    'dump',
    '--dump, or wikidata.dump in wikigain.yaml',
  );
}
