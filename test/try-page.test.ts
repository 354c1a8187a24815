import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { LIMITS } from '../src/http/settings.js';
import { builtLanguages, pointerFile } from '../src/platform/current.js';
import { markedSentence } from '../src/report/marks.js';
import { page as pageOf } from '../src/report/page.js';
import { expectSoundPage, openPage, testInChromium, visualOrder } from './support/browser.js';
import { folderWith, newContext } from './support/files.js';
import { homeOf, RELEASES } from './support/released.js';
import { startServer } from './support/serve.js';

const HOSTILE = '<img src=x onerror=alert(1)>Ada</img> Lovelace';

/** English has a model. German, which comes first, and Persian have only lists. */
async function openTryPage(change = () => {}) {
  const home = homeOf(RELEASES[0]);
  for (const lang of builtLanguages(home)) if (lang !== 'en') rmSync(pointerFile(home, lang));
  const lists = {
    de: { 'PER.txt': `${HOSTILE}\nJordan`, 'LOC.txt': 'Jordan', 'CW.txt': 'Jordan' },
    fa: { 'LOC.txt': 'ایران\nژاپن', 'CORP.txt': 'Apple', 'PROD.txt': 'iPhone' },
  };
  for (const [lang, files] of Object.entries(lists)) await importLists(newContext(home), lang, folderWith(files));
  change(home);
  const [server, { page, faults }] = await Promise.all([startServer(home, ['--no-workers']), openPage()]);
  await page.goto(server.url);
  const submit = async (text, lang) => {
    if (lang) await page.getByLabel('Language').selectOption(lang);
    await page.getByRole('textbox', { name: 'Text' }).fill(text);
    await page.getByRole('button', { name: 'Find entities' }).click();
  };
  const find = (...args) => submit(...args).then(() => page.locator('#match').waitFor());
  return { server, page, faults, submit, find };
}

testInChromium('a document is shown whole, with its items, and any word can be explained', async () => {
  const { page, faults, find } = await openTryPage();
  expect(await page.locator('option').allTextContents()).toEqual([
    'English (en)',
    'German (de), no model',
    'Persian (fa), no model',
  ]);
  await find('Grace Hopper visited Hanoi\n\nyesterday');
  expect(await page.locator('#tag th').allTextContents()).toEqual(['Entity', 'Label', 'Score', 'Wikidata item']);
  expect(await page.locator('#tag tbody tr').first().innerText()).toMatch(
    /^Grace Hopper\sPER\s\d\.\d\d\sGrace Hopper\s+Q\d+, score 0\.\d\d/,
  );
  const topOf = async (word) => (await page.locator('#match .sample').getByText(word).boundingBox()).y;
  expect((await topOf('yesterday')) - (await topOf('visited'))).toBeGreaterThan(50);

  await page.locator('#tag .sample').getByText('yesterday').click();
  await page.locator('aside').getByText('“yesterday” is not in the gazetteer').waitFor();
  await page.locator('#match mark').first().click();
  await page.locator('aside').getByText('“Grace Hopper” is in the gazetteer').waitFor();
  expect(await page.locator('aside td').allInnerTexts()).toContainEqual(expect.stringMatching(/^kept: /));
  await expectSoundPage(page, faults);
  await page.keyboard.press('Escape');

  await find(`${'word '.repeat(3000)}<script>alert(2)</script> ${HOSTILE} met Jordan`, 'de');
  expect(await page.locator('#tag').innerText()).toMatch(/no model/);
  expect(await page.locator('#match mark').allTextContents()).toEqual([
    expect.stringContaining('onerror=alert(1)>Ada'),
    'JordanCW, LOC, PER',
  ]);
  expect([await page.locator('#results img, #results script').count(), faults]).toEqual([0, []]);
  await find('a'.repeat(LIMITS.bodyBytes));
  expect(await page.locator('#match').innerText()).toMatch(/too long.*limit is 1,048,576/);
});

testInChromium(
  'the page says that it waits, finds nothing or fails, and its results follow the language and Back',
  async () => {
    const { server, page, submit, find } = await openTryPage();
    const shown = () => page.locator('#results').innerText();
    let answer;
    await page.route('**/match', (route) => (answer = route), { times: 1 });
    await submit('Jordan', 'de');
    expect(await page.getByRole('status').innerText()).toBe('Finding entities…');
    await vi.waitFor(
      () => answer.fulfill({ status: 502, contentType: 'text/html', body: '<html>proxy</html>' }),
      60_000,
    );
    await page.getByText('The server failed: it answered 502 Bad Gateway').waitFor();

    await find('Jordan');
    await find('nobody');
    expect(await shown()).toMatch(/found no names/);
    await page.getByLabel('Language').selectOption('fa');
    expect(await shown()).toBe('');
    await page.goBack();
    await page.locator('#match mark').waitFor();
    await page.goto(`${server.url}/reports`);
    await page.goBack();
    await page.locator('#match mark').waitFor();
    expect(await page.locator('textarea, select').evaluateAll((all) => all.map(({ value }) => value))).toEqual([
      'Jordan',
      'de',
    ]);

    server.child.kill('SIGKILL');
    await server.ended;
    await find('Jordan');
    expect(await shown()).toMatch(/could not be reached/);
  },
);

testInChromium('marks leave right-to-left text in its order, on the page and in reports', async () => {
  const { page, find } = await openTryPage();
  const { page: other } = await openPage();
  for (const text of ['ایران ۲ - ۱ ژاپن', 'ایران ۲-۱ ژاپن', 'Apple iPhone در ایران', 'ژاپن (Apple) 3 ایران!']) {
    const tokens = text.split(' ');
    const spans = tokens.flatMap((token, start) =>
      /^\p{L}{4,}$/u.test(token) ? { start, end: start + 1, label: 'X' } : [],
    );
    await other.setContent(
      `${pageOf('', markedSentence(tokens, spans, ['X'], 'fa')).markup}<p id="plain" dir="rtl">${text}</p>`,
    );
    const expected = await visualOrder(other.locator('#plain'));
    expect(await visualOrder(other.locator('.sample'))).toBe(expected);
    await find(text, 'fa');
    expect(await page.locator('mark').count()).toBeGreaterThan(1);
    expect(await visualOrder(page.locator('.sample'))).toBe(expected);
  }
});

testInChromium('a broken edits file is named in the answers and on the pages, and hides no report', async () => {
  const { server, page, faults } = await openTryPage((home) => {
    mkdirSync(join(home, 'edits'), { recursive: true });
    writeFileSync(join(home, 'edits/en.yaml'), 'add:\n  { name: Ada, label: PER }\n');
  });
  const named = /^edits\/en.yaml:1 is broken: "add" is not a list/;
  for (const route of ['/match', '/tag'])
    expect(await server.post(route, { lang: 'en', text: 'Ada' })).toEqual({
      status: 503,
      error: expect.stringMatching(named),
    });
  for (const route of ['/', '/reports/en', '/reports/build-en', '/reports']) {
    await page.goto(server.url + route);
    expect(await page.locator('.warning').first().innerText()).toMatch(named);
  }
  expect(await page.locator('td:first-child > a').allTextContents()).toEqual(['Coverage: en', 'Build: en']);
  await expectSoundPage(page, faults);
});
