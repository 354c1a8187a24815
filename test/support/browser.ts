import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { findOnPath } from '../../src/platform/native/cache.js';

const executablePath = findOnPath('chromium') ?? findOnPath('chromium-browser');

export const testInChromium = test.skipIf(!executablePath);

let browser;
afterAll(async () => (await browser)?.close());

/** `faults` gathers the page's errors, and any dialog that a script opens. Nothing but loopback and files can be reached. */
export async function openPage(options) {
  browser ??= chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
  const [page, faults, requests] = [await (await browser).newPage(options), [], []];
  onTestFinished(() => page.close());
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
  page.on('request', (request) => requests.push(request.url()));
  return { page, faults, requests };
}

/** What is off the screen, too small to read, broken inside a command's word, or parted from its name. */
const LAYOUT_FAULTS = `[
  document.documentElement.scrollWidth > innerWidth && 'the page is too wide',
  ...[...document.querySelectorAll('td, .bar')].map((cell) => !cell.closest('.matrix') && cell.scrollWidth > cell.clientWidth + 1 && 'overflows: ' + cell.textContent),
  ...[...document.querySelectorAll('svg text')].map((text) => text.getBoundingClientRect().height < 10 && 'too small: ' + text.textContent),
  ...[...document.querySelectorAll('.command span')].map((word) => word.textContent.length < 20 && word.offsetHeight > 30 && 'broken: ' + word.textContent),
  ...[...document.querySelectorAll('mark > small')].map((label) => label.parentElement.getClientRects().length > 1 && label.textContent.length < 9 && [...label.parentElement.getClientRects()].at(-1).width < label.offsetWidth + 17 && 'alone on its line: ' + label.parentElement.textContent),
].filter(Boolean)`;

/** On a phone in light and on a desktop in dark: the layout holds, and axe-core finds no serious fault. */
export async function expectSoundPage(page, faults) {
  await page.evaluate(axe.source);
  await page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))");
  for (const [width, colorScheme] of [
    [390, 'light'],
    [1280, 'dark'],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(LAYOUT_FAULTS)).toEqual([]);
  }
  expect([await page.locator('body').innerText(), faults]).toEqual([expect.not.stringMatching(/undefined|NaN/), []]);
}

/** Renders a report that has these headings, if there is a browser. */
export async function expectSoundReport(file, headings) {
  if (!executablePath) return;
  const { page, faults } = await openPage();
  await page.goto(pathToFileURL(file).href);
  expect(await page.locator('h2, th').allTextContents()).toEqual(expect.arrayContaining(headings));
  await expectSoundPage(page, faults);
}

/** An element's characters from left to right, on a single line, without its marks' labels. */
export const visualOrder = (locator) =>
  locator.evaluate((element) => {
    const { ownerDocument } = element;
    const [walker, range, characters] = [ownerDocument.createTreeWalker(element, 4), ownerDocument.createRange(), []];
    for (let node; (node = walker.nextNode());) {
      for (let index = 0; index < node.length && !node.parentElement.closest('small'); index++) {
        range.setStart(node, index);
        range.setEnd(node, index + 1);
        const { left, right } = range.getBoundingClientRect();
        if (node.data[index].trim()) characters.push([left + right, node.data[index]]);
      }
    }
    return characters
      .sort((a, b) => a[0] - b[0])
      .map(([, character]) => character)
      .join('');
  });
