import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { packageFile } from '../../src/platform/home.js';
import { folderWith } from './files.js';

export const RELEASES = ['46d7931'];
/** Where the fixtures' home folders were written. */
export const FIRST_HOME = '/tmp/release/home';

export const storedBy = (release, name) => packageFile(`test/fixtures/released/${release}/${name}`);

export const readPacked = (file) => JSON.parse(gunzipSync(readFileSync(file)));

/** A new copy of the home folder that a release wrote. */
export function homeOf(release) {
  const home = folderWith();
  const input = brotliDecompressSync(readFileSync(storedBy(release, 'home.tar.br')));
  execFileSync('tar', ['-xf', '-', '--no-same-owner', '-C', home], { input });
  return home;
}
