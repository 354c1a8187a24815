import fc from 'fast-check';
import { expect, test } from 'vitest';
import { styleOf } from '../src/corpus/style.js';
import { plainName } from '../src/text/names.js';
import { keyOfTokens, normalForm } from '../src/text/normal-form.js';
import { PLAIN_STYLE, spell, tokenize } from '../src/text/tokens.js';
import { sentence } from './support/sentences.js';

const cut = (text, style = PLAIN_STYLE) => tokenize(text, style).map((token) => spell(token.text, style));
const anyText = fc.string({
  unit: fc.constantFrom(...'aZİΣ1 .,\'"(#-…\t北京臺。🙂ıßёيـ서', 'ｶﾞ', 'и\u0301', 'न्द', 'কো', "'s", 'e\u0301'),
  maxLength: 30,
});

test.each([
  ['Wer ist Angela Merkel?', 'Wer ist Angela Merkel ?'],
  ["(Ada's) U.S. C# #tag 3.5...", "( Ada 's ) U.S. C# #tag 3.5 ..."],
  ['他买了iPhone 13。', '他 买 了 iPhone 13 。'],
  ['তিনি ঢাকায় থাকেন।', 'তিনি ঢাকায় থাকেন ।'],
])('cuts %s', (text, tokens) => expect(cut(text)).toEqual(tokens.normalize().split(' ')));

test('tokens are pieces of the text, in order, and lose only its spaces', () =>
  fc.assert(
    fc.property(anyText, fc.boolean(), (text, splitsPunctuation) => {
      const tokens = tokenize(text, { ...PLAIN_STYLE, splitsPunctuation });
      expect(tokens.map(({ start, end }) => text.slice(start, end))).toEqual(tokens.map((token) => token.text));
      expect(tokens.map((token) => token.text).join('')).toBe(text.replace(/\s/g, ''));
    }),
  ));

test('a name has one key however it is cut', () =>
  fc.assert(fc.property(anyText, (text) => void expect(keyOfTokens(cut(text))).toBe(normalForm(text)))));

test('a decomposed text has the same key, which is its own key', () =>
  fc.assert(
    fc.property(anyText, (text) => {
      const key = normalForm(text);
      expect([keyOfTokens(cut(text.normalize('NFD'))), normalForm(key)]).toEqual([key, key]);
    }),
  ));

test('ASCII has the same key beside other characters as alone', () => {
  const ascii = String.fromCharCode(...Array(128).keys());
  expect(`${normalForm(ascii)}é`).toBe(normalForm(`${ascii}é`));
});

test.each([
  ['schön', 'schon'],
  ['мой', 'мои'],
  ['C++', 'C'],
])('%s is not %s', (a, b) => expect(normalForm(a)).not.toBe(normalForm(b)));

test.each([
  ['İstanbul', 'i̇stanbul'],
  ['AC/DC', 'ac / dc'],
  ['Zu\u0308rich', 'zürich'],
  ['ｉＰｈｏｎｅ　１３', 'iphone 13'],
  ['کتاب\u200cخانه', 'کتاب خانه'],
  ['IĞDIR', 'ığdır'],
  ['Straße', 'STRASSE'],
  ['كَرِيـــم ۱۲', 'کریم ١2'],
  ['臺灣', '台湾'],
  ['Пётр Вели́кий', 'петр великий'],
  ['हिन्दी फ़िल्म', 'हिंदी फिल्म'],
  ['উত্\u200dসব জার্মানী ১', 'উৎসব জার্মানি 1'],
])('%s is %s', (a, b) => expect(normalForm(a)).toBe(normalForm(b)));

test.each([
  ['Mercury (planet)', 'Mercury'],
  ['水星（行星）', '水星'],
  ['(500) Days of Summer', '(500) Days of Summer'],
  ['f(x)', 'f(x)'],
])('%s is written %s', (name, plain) => expect(plainName(name)).toBe(plain));

test('raw text is cut and spelled as its corpus was', () => {
  const styleFrom = (text) => styleOf(Array(3).fill(sentence(text)));
  const text = "Ada didn't join Acme Inc. in Paris.";
  expect(cut(text, styleFrom("[bo](PER) . is n't [x inc.](CORP) .")).join(' ')).toBe(
    "ada did n't join acme inc. in paris .",
  );
  expect(cut(text, styleFrom('See [Rome.](LOC)')).join(' ')).toBe(text);
});
