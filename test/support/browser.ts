import { chromium } from 'playwright-core';
import { onTestFinished, test } from 'vitest';
import { findOnPath } from '../../src/platform/native/cache.js';

const executablePath = findOnPath('chromium') ?? findOnPath('chromium-browser');

export const testInChromium = test.skipIf(!executablePath);

/** `faults` gathers the page's errors, and any dialog that a script opens. Nothing but loopback and files can be reached. */
export async function openPage(options) {
  const browser = await chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  onTestFinished(() => browser.close());
  const [page, faults, requests] = [await browser.newPage(options), [], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
  page.on('request', (request) => requests.push(request.url()));
  return { page, faults, requests };
}
