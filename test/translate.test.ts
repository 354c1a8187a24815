import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parsePattern } from '../src/augment/template.js';
import { translatorIdentity } from '../src/augment/translate/engines.js';
import { directionOf } from '../src/augment/translate/model-families.js';
import { fetchModel } from '../src/augment/translate/model-files.js';
import { translatorSchema } from '../src/augment/translate/settings.js';
import { translateTemplates } from '../src/augment/translate/templates.js';
import { range } from '../src/platform/collections.js';
import { Failure } from '../src/platform/errors.js';
import { folderWith, namesIn, newContext } from './support/files.js';
import { chatService, libreTranslate, serve } from './support/translators.js';

const KEY = 'sk-test-0123456789';
afterEach(() => vi.unstubAllEnvs());

async function translate(translator, texts, { to = 'de', context = newContext() } = {}) {
  const templates = texts.map((text, place) => ({ text, source: 'pack', line: place + 1 }));
  const result = await translateTemplates(context, templates, { from: 'en', to, translator });
  return { ...result, texts: result.templates.map(({ text }) => text) };
}

async function failureOf(promise) {
  const error = await promise.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Failure);
  return error.message;
}

const prices = (count) => range(count).map((index) => `price of {PROD} ${100 + index}`);
const inGerman = (text) => text.replace('Price of', 'Preis von');

describe('slots', () => {
  test.each([
    ["who is {PER}'s wife", "Who is X1's wife?", 'de', 'Wer ist X1s Frau?', 'wer ist {PER}s frau'],
    ['{CW} by {PER}', 'X1 by X2', 'ko', 'X2의 x1은', '{PER}의 {CW}은'],
    ['lights in {LOC:city}', 'Lights in X1', 'tr', "X1'da IŞIKLAR.", "{LOC:city}'da ışıklar"],
    ['price of {a.b$&}', 'Price of X1', 'bn', 'X1ের দাম।', '{a.b$&}ের দাম'],
    ['who is {PER}', 'Who is X1?', 'es', '¿Quién es\nX1?', 'quién es {PER}'],
    ['Who is {PER}?', 'Who is X1?', 'de', 'Wer ist X1?', 'Wer ist {PER}?'],
    ['{CORP} x1 price', 'X2 x1 price', 'zh', 'X2x1的价格', '{CORP}x1的价格'],
    ['{CORP} dvd player', 'X1 dvd player', 'ru', 'DVD плеер X1', 'dvd плеер {CORP}'],
    ['how to boil eggs', 'How to boil eggs', 'de', 'Eier kochen', 'eier kochen'],
  ])('%s is sent as %s, and comes back in %s', async (template, sent, to, answer, expected) => {
    const service = await libreTranslate(() => answer);
    const { templates } = await translate(service.settings, [template], { to });
    expect(service.texts).toEqual([sent]);
    expect(templates).toEqual([{ text: expected, source: 'pack', line: 1 }]);
  });

  test('X1 is not taken for a part of X11', async () => {
    const service = await libreTranslate((text) => text.replace('List', 'Liste').split(' ').reverse().join(' '));
    const slots = range(12).map((index) => `{L${index}}`);
    const { texts } = await translate(service.settings, [`list ${slots.join(' ')}`]);
    expect(texts).toEqual([`${slots.reverse().join(' ')} liste`]);
  });

  test.each([
    ['Wer ist das?', 'a slot was lost'],
    ['Wer ist X1 X1?', 'a slot was repeated'],
    ['Wer ist X1 und X2?', 'a slot was invented'],
    ['Wer ist {X1}?', 'braces were added'],
    [' ', 'no words came back'],
    ['X1?', 'no words came back'],
    ['Wer ist X1? Sehr freundliches Personal, zentrale Lage, gutes Frühstück.', 'far too long'],
    ['Wer ist ist ist X1?', 'repeats itself'],
    ['Кто такой X1?', 'in the wrong script'],
    ['who is X1', 'left untranslated'],
    ['Wer \uFFFDst X1?', 'garbled or cut short'],
  ])('the answer %j is dropped: %s', async (answer, reason) => {
    const service = await libreTranslate(() => answer);
    const result = await translate(service.settings, ['who is {PER}', 'who is {PER}']);
    expect([result.texts, result.dropped]).toEqual([[], { [reason]: 2 }]);
  });

  test('a failure gets a second try, with names', async () => {
    const service = await libreTranslate((text) => (text === 'Zorbu vs Kelvo' ? 'Zorbu gegen Kelvo' : inGerman(text)));
    const { texts } = await translate(service.settings, ['{GRP} vs {CORP}', ...prices(1)]);
    expect(texts).toEqual(['{GRP} gegen {CORP}', 'preis von {PROD} 100']);
    expect(service.texts).toHaveLength(3);
  });

  test('one word may stay as it is within a script, and a template with none is not sent', async () => {
    const service = await libreTranslate((text) => text);
    const templates = ['{CORP} login', '{CW} 2'];
    expect((await translate(service.settings, templates)).texts).toEqual(templates);
    expect((await translate(service.settings, templates, { to: 'ko' })).texts).toEqual(['{CW} 2']);
    expect(new Set(service.texts)).toEqual(new Set(['X1 login', 'Zorbu login']));
  });
});

describe('the cache', () => {
  test('a run that fails keeps its finished batches, and a finished one needs no service', async () => {
    const [service, context] = [await libreTranslate(inGerman), newContext()];
    service.interrupt = () => service.texts.length >= 32 && { status: 503, headers: { 'retry-after': '0' } };
    const run = () => translate(service.settings, prices(50), { context });
    expect(await failureOf(run())).toMatch(/failed 7 times in a row \(HTTP 503\)[^]*finished work is kept/);
    service.interrupt = () => undefined;
    const result = await run();
    expect([result.texts.length, service.texts.length]).toEqual([50, 50]);
    service.close();
    expect(await run()).toEqual(result);
  });

  test.each([
    [500, 0, 48],
    [500, 32, 48],
    [20, 0, 20],
  ])('nonsense stops a run of %i after %i good answers, and is forgotten', async (count, good, bad) => {
    let answered = 0;
    const [service, context] = [
      await libreTranslate((text) => (answered++ < good ? inGerman(text) : 'moo')),
      newContext(),
    ];
    expect(await failureOf(translate(service.settings, prices(count), { context }))).toMatch(
      new RegExp(`${bad} of the last ${bad} templates: "Price of X1 \\d+" came back as "moo" \\(a slot was lost\\)`),
    );
    expect(answered).toBe(good + 2 * bad);
    Object.assign(service, { translate: inGerman, texts: [] });
    expect((await translate(service.settings, prices(count), { context })).texts).toHaveLength(count);
    expect(service.texts).toHaveLength(count - good);
  });

  test('one bad batch is dropped without stopping the run, and is asked for again by the next', async () => {
    let answered = 0;
    const [service, context] = [await libreTranslate((text) => (answered++ < 32 ? '' : inGerman(text))), newContext()];
    expect((await translate(service.settings, prices(40), { context })).dropped).toEqual({ 'no words came back': 16 });
    expect((await translate(service.settings, prices(40), { context })).dropped).toEqual({});
  });
});

describe('services', () => {
  test('LibreTranslate gets its own language codes, the key in the body, and batches of the set size', async () => {
    vi.stubEnv('WIKIGAIN_TRANSLATOR_KEY', KEY);
    const service = await libreTranslate(() => 'X1的價格');
    await translate({ ...service.settings, batchSize: 2 }, prices(3), { to: 'zh-tw' });
    const common = { source: 'en', target: 'zh-Hant', format: 'text', api_key: KEY };
    expect(service.requests.slice(1).map(({ body }) => body)).toEqual([
      { q: ['Price of X1 100', 'Price of X1 101'], ...common },
      { q: ['Price of X1 102'], ...common },
    ]);
    expect(await failureOf(translate(service.settings, prices(1), { to: 'fa' }))).toMatch(/not translate en to fa/);
  });

  test('a chat model gets the texts as JSON, apart from its instructions', async () => {
    vi.stubEnv('WIKIGAIN_TRANSLATOR_KEY', KEY);
    const fenced = (texts) => `<think>[hm]</think>\`\`\`json\n${JSON.stringify(texts.map(inGerman))}\n\`\`\``;
    const service = await chatService(fenced);
    const { texts } = await translate(service.settings, ['price of "], {PROD} \\ <b>']);
    expect(texts).toEqual(['preis von "], {PROD} \\ <b>']);
    const [{ headers, body }] = service.requests;
    expect(headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'content-type': 'application/json' });
    expect(body).toMatchObject({
      model: 'a-model',
      messages: [
        { role: 'system', content: expect.stringContaining('from English to German') },
        { role: 'user', content: JSON.stringify(['Price of "], X1 \\ <b>']) },
      ],
    });
  });

  test('a chat model that miscounts is asked text by text, and its chatter is no translation', async () => {
    const service = await chatService(([text]) => (text.includes('X1') ? JSON.stringify([inGerman(text)]) : 'Gern!'));
    const { texts, dropped } = await translate(service.settings, [...prices(2), 'define inflation']);
    expect(texts).toEqual(['preis von {PROD} 100', 'preis von {PROD} 101']);
    expect(dropped).toEqual({ 'garbled or cut short': 1 });
  });

  test('Retry-After is obeyed', async () => {
    const service = await libreTranslate(inGerman);
    const times = [];
    service.interrupt = () => times.push(Date.now()) === 1 && { status: 429, headers: { 'retry-after': '2' } };
    expect((await translate(service.settings, prices(1))).texts).toHaveLength(1);
    expect(times[1] - times[0]).toBeGreaterThan(1900);
  });

  test.each([
    [{ status: 401, body: { error: { message: `Bad key ${KEY}` } } }, /refuses access[^]*WIKIGAIN_TRANSLATOR_KEY/],
    [{ status: 403, body: { error: `Invalid API key ${KEY}` } }, /refuses access.*Invalid API key \*\*\*/],
    [{ status: 400, body: { error: 'de is not supported' } }, /refuses the request.*de is not supported/],
    [{ status: 429, body: { error: { message: 'Pay', code: 'insufficient_quota' } } }, /quota is spent/],
    [{ status: 429, headers: { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' } }, /asks for a wait of \d+ s/],
    [{ status: 307, headers: { location: '/elsewhere' } }, /redirects/],
    [{ body: '<html>Log in</html>' }, /does not answer in the \w+ protocol.*web page/],
    [{ body: { translatedText: [], choices: [], echo: KEY } }, /does not answer in the \w+ protocol/],
  ])('the reply %j fails at once, without showing the key', async (reply, message) => {
    vi.stubEnv('WIKIGAIN_TRANSLATOR_KEY', KEY);
    const libre = Object.assign(await libreTranslate(inGerman), { interrupt: () => reply });
    const chat = await serve(() => reply);
    for (const settings of [libre.settings, { engine: 'openai', url: chat.url, model: 'm' }]) {
      const shown = await failureOf(translate(settings, prices(1)));
      expect(shown).toMatch(message);
      expect(shown).not.toContain(KEY);
    }
    expect([libre.requests.length, chat.requests.length]).toEqual([2, 1]);
  });

  test('a service that is down or hangs is given up on', async () => {
    const [hanging, down] = [await serve(() => undefined), await serve(() => undefined)];
    down.close();
    const fail = ({ url }, timeoutSeconds) =>
      failureOf(translate({ engine: 'libretranslate', url, timeoutSeconds }, prices(1)));
    expect(await Promise.all([fail(down), fail(hanging, 0.05)])).toEqual([
      expect.stringContaining('3 times in a row (the connection was refused)'),
      expect.stringContaining('3 times in a row (no answer within 0.05 s)'),
    ]);
  });

  test('a key that cannot be sent is refused unseen', async () => {
    vi.stubEnv('WIKIGAIN_TRANSLATOR_KEY', `${KEY}\nmore`);
    const shown = await failureOf(translate((await chatService(() => '')).settings, prices(1)));
    expect(shown).toMatch(/^WIKIGAIN_TRANSLATOR_KEY holds/);
    expect(shown).not.toContain(KEY);
  });

  test.each([
    { engine: 'libretranslate' },
    { engine: 'libretranslate', url: 'http://me:secret@127.0.0.1' },
    { engine: 'libretranslate', url: 'http://127.0.0.1', apiKey: 'secret' },
    { engine: 'openai', url: 'http://127.0.0.1' },
  ])('the settings %j are refused', (settings) => expect(translatorSchema.safeParse(settings).success).toBe(false));
});

describe('local models', () => {
  const T5 = { model_type: 't5', task_specific_params: { translation_en_to_de: { prefix: 'to German: ' } } };
  const filesOf = (config, tokens = [], tokenizer = {}) => ({
    'config.json': JSON.stringify(config),
    'tokenizer.json': JSON.stringify({ added_tokens: tokens.map((content) => ({ content })) }),
    'tokenizer_config.json': JSON.stringify(tokenizer),
    'onnx/encoder_model.onnx': 'encoder',
    'onnx/decoder_model_merged.onnx': 'decoder',
  });
  const OPUS = filesOf({ model_type: 'marian' }, [], { source_lang: 'en', target_lang: 'de' });
  const GROUP = filesOf({ model_type: 'marian' }, ['>>nld<<', '>>ben<<'], { source_lang: 'eng', target_lang: 'mul' });
  const NLLB = filesOf({ model_type: 'm2m_100' }, ['eng_Latn', 'pes_Arab', 'kor_Hang', 'zho_Hant', 'zho_Hans']);
  const M2M = filesOf({ model_type: 'm2m_100' }, ['__en__', '__hi__']);

  test.each([
    ['de', { prefix: 'to German: ' }, filesOf(T5)],
    ['de', {}, OPUS],
    ['bn', { prefix: '>>ben<< ' }, GROUP],
    ['fa', { codes: { src_lang: 'eng_Latn', tgt_lang: 'pes_Arab' } }, NLLB],
    ['ko', { codes: { src_lang: 'eng_Latn', tgt_lang: 'kor_Hang' } }, NLLB],
    ['zh', { codes: { src_lang: 'eng_Latn', tgt_lang: 'zho_Hans' } }, NLLB],
    ['hi', { codes: { src_lang: 'en', tgt_lang: 'hi' } }, M2M],
  ])('%s is asked for with %j, and a language that the model lacks is refused', async (to, direction, files) => {
    const model = folderWith(files);
    expect(directionOf(model, model, { from: 'en', to })).toEqual(direction);
    const refused = translate({ engine: 'local', model }, prices(1), { to: 'ru' });
    expect(await failureOf(refused)).toMatch(/does not translate en to ru: it offers \w/);
  });

  test.each([
    [{}, /has no config.json/],
    [filesOf({ model_type: 'bert' }), /model of type "bert"/],
  ])('a folder with no translation model is refused', async (files, message) => {
    expect(await failureOf(translate({ engine: 'local', model: folderWith(files) }, prices(1)))).toMatch(message);
  });

  test("a folder's identity follows its files, not its path", async () => {
    const [a, b] = range(2).map(() => ({ engine: 'local', model: folderWith(OPUS) }));
    expect(await translatorIdentity(a)).toEqual(await translatorIdentity(b));
    writeFileSync(join(b.model, 'onnx/encoder_model.onnx'), 'tuned');
    expect(await translatorIdentity(a)).not.toEqual(await translatorIdentity(b));
  });

  test('a model comes from HF_ENDPOINT once, and its weights only if it has the languages', async () => {
    const hub = await serve(({ path }) => {
      const body = OPUS[path.replace('/maker/opus/resolve/main/', '')];
      return { status: body ? 200 : 404, body };
    });
    const cache = folderWith();
    vi.stubEnv('HF_ENDPOINT', hub.url).stubEnv('HF_TOKEN', 'hf_test').stubEnv('WIKIGAIN_CACHE', cache);
    const refusal = (model) => failureOf(translate({ engine: 'local', model }, prices(1), { to: 'ru' }));
    expect(await refusal('maker/absent')).toMatch(/the hub has no config.json/);
    expect(await refusal('maker/opus')).toMatch(/it offers en to de/);
    expect(hub.requests.filter(({ path }) => path.endsWith('.onnx'))).toEqual([]);

    const { onProgress } = newContext();
    const fetched = await fetchModel('maker/opus', () => {}, onProgress);
    expect(fetched).toMatchObject({ folder: join(cache, 'translators/maker--opus'), precision: 'fp32' });
    expect(namesIn(fetched.folder, 'onnx')).toHaveLength(2);
    expect(hub.requests.at(-1).headers.authorization).toBe('Bearer hf_test');
    hub.close();
    expect(await fetchModel('maker/opus', () => {}, onProgress)).toEqual(fetched);
  });

  // make_t5_onnx.py writes the folder. The templates are model-written.
  const model = process.env.WIKIGAIN_TEST_T5;
  test.skipIf(!model)('t5-small translates 100 templates into German (needs WIKIGAIN_TEST_T5)', async () => {
    const sources = readFileSync(new URL('fixtures/query-templates.txt', import.meta.url), 'utf8')
      .trim()
      .split('\n');
    const { templates, texts } = await translate({ engine: 'local', model }, sources);
    expect(texts.length).toBeGreaterThanOrEqual(95);
    expect(texts).toEqual(expect.arrayContaining(['wie alt ist {PER}', 'wer spielte {PER} in {CW}']));
    expect(texts.join('\n')).not.toMatch(/(?<!ö)ffnung/);
    const labels = (text) => parsePattern(text).slots.map(({ label }) => label);
    for (const { text, line } of templates) expect(labels(text).sort()).toEqual(labels(sources[line - 1]).sort());
  });
});
