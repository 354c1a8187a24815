import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findPart, TEMPORAL_CLI } from '../src/platform/native/parts.js';
import { withClient } from '../src/service/connection.js';
import { startDevServer } from '../src/service/dev-server.js';
import { fileWith, folderWith } from './support/files.js';

const real = findPart(TEMPORAL_CLI);
afterEach(() => vi.unstubAllEnvs());

/** Starts a Temporal whose first start dies with this message. */
function startAfter(message) {
  const program = fileWith(
    `#!/bin/sh\necho >> "$0.starts"\n[ "$(wc -l < "$0.starts")" -gt 1 ] && exec '${real}' "$@"\necho '${message}' >&2; exit 1\n`,
    'temporal',
  );
  chmodSync(program, 0o755);
  vi.stubEnv('WIKIGAIN_TEMPORAL', program);
  const options = { stateFile: join(folderWith(), 'state.sqlite'), namespace: 'default', port: 0, webPage: false };
  return { server: startDevServer(options, () => {}), starts: () => readFileSync(`${program}.starts`).length };
}

test('a dev server that loses a race for a port is started again', async () => {
  const { server, starts } = startAfter('listen tcp 127.0.0.1:46221: bind: address already in use');
  const { address, stop } = await server;
  const describe = (client) => client.workflowService.describeNamespace({ namespace: 'default' });
  const { namespaceInfo } = await withClient({ address, namespace: 'default', tls: false }, describe).finally(stop);
  expect([namespaceInfo.name, starts()]).toEqual(['default', 2]);
});

test('one that dies of anything else is not', async () => {
  const { server, starts } = startAfter('file is not a database');
  await expect(server).rejects.toThrow(/dev server ended: file is not a database/);
  expect(starts()).toBe(1);
});
