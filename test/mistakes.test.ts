import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareFiles } from '../src/evaluate/compare.js';
import { MistakeFinder } from '../src/evaluate/mistakes.js';
import { scoreFiles } from '../src/evaluate/predictions.js';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { range, sum } from '../src/platform/collections.js';
import { sameSpan } from '../src/corpus/tags.js';
import { expectSoundPage, openPage, testInChromium } from './support/browser.js';
import { expectRefusal, result, wikigain } from './support/command.js';
import { fileWith, folderWith, newContext } from './support/files.js';
import { anySpans, conll } from './support/sentences.js';

const GOLD = fileWith(
  conll('[Ada](PER) met [<b>Bo</b>](PER) in [New York](LOC) on Monday', '[Acme](CORP) and [Zed](CORP) grew'),
);
/** As `tag` writes them. */
function tagged(text, ...entities) {
  const spans = entities.map(([name, label, score]) => ({
    start: text.indexOf(name),
    end: text.indexOf(name) + name.length,
    label,
    score,
  }));
  return `${JSON.stringify({ text, entities: spans })}\n`;
}
const PREDICTED = fileWith(
  tagged('Ada met <b>Bo</b> in New York on Monday', ['Ada', 'PER', 0.9], ['York', 'LOC', 0.7], ['Monday', 'CW', 0.6]) +
    tagged('Acme and Zed grew', ['Acme', 'LOC', 0.55], ['Zed', 'PER', 0.95]),
  'tagged.jsonl',
);

testInChromium('score --errors groups the mistakes, surest first, with what the gazetteer had', async () => {
  const [home, file] = [folderWith(), join(folderWith(), 'errors.html')];
  await importLists(newContext(home), 'en', folderWith({ 'CORP.txt': 'Zed' }));
  expect(await result(home, ['score', GOLD, PREDICTED, '--errors', file])).toMatchObject({ micro: { correct: 1 } });
  const { page, faults } = await openPage();
  await page.goto(pathToFileURL(file).href);
  const marksIn = (kind) => page.locator(`#${kind} mark`).allTextContents();
  expect(await Promise.all(['missed', 'spurious', 'wrong-label', 'wrong-extent'].map(marksIn))).toEqual([
    [expect.stringMatching(/^<b> ?Bo ?<\/b>PER$/)],
    ['MondayCW'],
    ['ZedCORP', 'ZedPER', 'AcmeCORP', 'AcmeLOC'],
    ['New YorkLOC', 'YorkLOC'],
  ]);
  expect(await page.locator('#wrong-label .mistake > small').allTextContents()).toEqual([
    'confidence 0.95 · the gazetteer has the name as CORP · line 10',
    'confidence 0.55 · the gazetteer lacks the name · line 10',
  ]);
  await expectSoundPage(page, faults);
});

test('score --errors never writes over an input', async () => {
  const before = readFileSync(GOLD, 'utf8');
  await expectRefusal(folderWith(), ['score', GOLD, PREDICTED, '--errors', GOLD], /would replace the input/);
  expect(readFileSync(GOLD, 'utf8')).toBe(before);
});

test('each span that is not right is in one mistake', () =>
  fc.assert(
    fc.property(anySpans, anySpans, ({ spans: gold }, { spans: predicted }) => {
      const finder = new MistakeFinder(100);
      finder.add({ sentence: { tokens: range(20).map(String) }, gold, predicted });
      const examples = Object.values(finder.mistakes()).flatMap((kind) => kind.examples);
      const right = gold.filter((span) => predicted.some((given) => sameSpan(span, given))).length;
      const counted = ['gold', 'predicted'].map((side) => sum(examples.map((mistake) => mistake[side].length)));
      expect(counted).toEqual([gold.length - right, predicted.length - right]);
    }),
  ));

const system = (count, isRight) =>
  fileWith(conll(...range(count).map((n) => (isRight(n) ? `by [n${n}](PER)` : `by n${n}`))));

test("compare's interval is that of the paired sentences", async () => {
  // Both miss a half, so that their own intervals overlap widely. B alone gets a tenth more.
  const [gold, a, b] = [() => true, (n) => n % 10 < 5, (n) => n % 10 < 6].map((isRight) => system(400, isRight));
  const comparison = await compareFiles(gold, [a, b], { seed: 1 });
  expect(comparison).toMatchObject({
    a: (await scoreFiles(gold, a)).macro.f1,
    b: 0.75,
    difference: expect.closeTo(0.75 - 2 / 3),
    // By the delta method, the standard error is 0.0128.
    interval: [expect.closeTo(0.0833 - 1.96 * 0.0128, 2), expect.closeTo(0.0833 + 1.96 * 0.0128, 2)],
    sampled: { unit: 'sentences', count: 400 },
    onlyA: [],
    onlyB: range(40).map((n) => ({ text: `n${10 * n + 5}`, label: 'PER', count: 1 })),
  });
  expect(await compareFiles(gold, [a, a], { seed: 1 })).toMatchObject({ difference: 0, interval: [0, 0] });
  expect((await wikigain(folderWith(), ['compare', gold, b, a])).stdout).toMatch(
    /A is better[^]*only A got right: 40\n +n5 +PER/,
  );
});

test('compare samples whole documents, however each system cut its sentences', async () => {
  const documents = range(30).map((n) => [`Ann${n} ran. She met Bob${n}.`, [`Ann${n}`, 'PER'], [`Bob${n}`, 'PER']]);
  const gold = fileWith(documents.map((document) => tagged(...document)).join(''), 'gold.jsonl');
  const asOneSentence = fileWith(conll(...range(30).map((n) => `[Ann${n}](PER) ran . She met Bob${n} .`)));
  expect(await compareFiles(gold, [asOneSentence, gold], { seed: 1 })).toMatchObject({
    interval: [expect.closeTo(1 / 3), expect.closeTo(1 / 3)],
    sampled: { unit: 'documents', count: 30 },
    onlyB: { length: 30 },
  });
});
