// Makes the README's pictures, from a home folder that has built a model for English.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import process from 'node:process';
import { chromium } from 'playwright-core';
import { packageFile } from '../dist/src/platform/home.js';
import { findOnPath } from '../dist/src/platform/native/cache.js';
import { exitWithUsage, print, WIKIGAIN } from './support/measure.js';

/** Model-written. */
const DOCUMENT = `Marie Curie left Warsaw for Paris, and later taught at the University of Paris.

A century afterwards, Amazon released a film about her, with Rosamund Pike.`;
const WIDTH = 900;

const [home] = process.argv.slice(2);
if (!home) exitWithUsage('npm run pictures -- HOME');

const args = [WIKIGAIN, 'serve', '--home', home, '--no-workers', '--http-port', '0', '--json'];
const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
const browser = await chromium.launch({ executablePath: findOnPath('chromium') ?? findOnPath('chromium-browser') });
try {
  const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 } });
  async function save(name, from, to) {
    const [top, bottom] = await Promise.all([from, to].map((selector) => page.locator(selector).first().boundingBox()));
    const clip = { x: 0, y: top.y - 12, width: WIDTH, height: bottom.y + bottom.height - top.y + 24 };
    const path = packageFile('docs/images', name);
    await page.screenshot({ path, clip, fullPage: true });
    print(path);
  }
  await page.goto(`${url}/reports/build-en`);
  await save('report.png', 'h1', 'table');
  await page.goto(url);
  await page.getByLabel('Language').selectOption('en');
  await page.getByRole('textbox', { name: 'Text' }).fill(DOCUMENT);
  await page.getByRole('button', { name: 'Find entities' }).click();
  await save('document.png', '#tag .sample', '#tag table');
} finally {
  await browser.close();
  server.kill();
}
