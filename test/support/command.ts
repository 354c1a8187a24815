import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/platform/home.js';
import { claimPort } from '../../src/service/dev-server.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 240_000, interval: 50 });

export const freePort = () => claimPort(0);

/** Starts a program, which is killed when the test ends. `output` grows as it runs. */
export function start(program, args, { input = '', env = {} } = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(input);
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const startWikigain = (home, args, options) =>
  start(process.execPath, [packageFile('bin/wikigain'), '--home', home, ...args], options);

export const wikigain = (home, args, options) => startWikigain(home, args, options).ended;

/** Runs a command that must succeed, and returns its lines of JSON. */
export async function results(home, args, options) {
  const { code, stdout, stderr } = await wikigain(home, [...args, '--json'], options);
  expect(code, stderr).toBe(0);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export const result = async (...args) => (await results(...args))[0];

export async function expectRefusal(home, args, message, options) {
  const { code, stdout, stderr } = await wikigain(home, args, options);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
}
