import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, test } from 'vitest';
import { packageFile } from '../../src/platform/home.js';

const root = mkdtempSync(join(tmpdir(), 'wikigain-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const SAMPLE = {
  train: packageFile('data/en_train.conll'),
  dev: packageFile('data/en_dev.conll'),
  dump: packageFile('data/wikidata-sample.json'),
};

/** A new folder that holds these files, by their paths within it. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(root, 'f'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileWith = (content, name = 'input.conll') => join(folderWith({ [name]: content }), name);

export const newContext = (home = folderWith()) => ({ home, onProgress() {} });

export const namesIn = (...path) => (existsSync(join(...path)) ? readdirSync(join(...path)).sort() : []);

/** Public corpora and real Wikidata are not ours to ship. CONTRIBUTING.md says what the folder holds. */
export const realData = (path) => join(process.env.WIKIGAIN_TEST_DATA ?? '', path);
export const testOnRealData = test.skipIf(!process.env.WIKIGAIN_TEST_DATA);
