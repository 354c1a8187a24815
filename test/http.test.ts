import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { changeEdits } from '../src/gazetteer/edits/edits-file.js';
import { importLists } from '../src/gazetteer/exchange/lists.js';
import { LONGEST_SHORT_BODY } from '../src/http/request-size.js';
import { LIMITS } from '../src/http/settings.js';
import { openTagger } from '../src/index.js';
import { range } from '../src/platform/collections.js';
import { builtLanguages, changePointer, currentOf, pointerFile, readCurrent } from '../src/platform/current.js';
import { prune } from '../src/refresh/prune.js';
import { eventually, expectRefusal, results } from './support/command.js';
import { folderWith, newContext, SAMPLE } from './support/files.js';
import { homeOf, RELEASES } from './support/released.js';
import { startServer } from './support/serve.js';

const SERVE = ['serve', '--no-workers', '--http-port', '0'];
const publish = (home, names, lang = 'en') =>
  importLists(newContext(home), lang, folderWith({ 'PER.txt': names.join('\n') }));

const serve = (home, env) => startServer(home, ['--no-workers'], env);
/** Makes a body too long for the server's own process. */
const PADDING = ' '.repeat(LONGEST_SHORT_BODY);

test('/match answers every request, from one whole version, while gazetteers are swapped', async () => {
  const home = folderWith();
  const names = new Map([[(await publish(home, ['Name Zero'])).id, 'Name Zero']]);
  const { post, get } = await serve(home);
  const all = ['Name Zero', 'Name One', 'Name Two', 'Name Three'];
  const [text, answers] = [`😀 ${all.join(', ')}`, []];
  let swapping = true;
  const clients = range(4).map(async (client) => {
    while (swapping) answers.push(await post('/match', { text: client % 2 ? text + PADDING : text }));
  });
  await post('/match', { text: PADDING });
  for (const name of all.slice(1)) {
    const { id } = await publish(home, [name]);
    names.set(id, name);
    expect(await post('/match', { lang: 'en', texts: [text, ''] })).toMatchObject({
      version: id,
      results: [{ matches: [{ text: name, start: text.indexOf(name), label: 'PER' }] }, { matches: [] }],
    });
  }
  swapping = false;
  await Promise.all(clients);
  for (const answer of answers)
    expect(answer).toMatchObject({ status: 200, matches: [{ text: names.get(answer.version) }] });
  expect(await get('/metrics')).toContain('wikigain_gazetteer_swaps_total{lang="en"} 3');

  mkdirSync(join(home, 'edits'));
  writeFileSync(join(home, 'edits/en.yaml'), 'add: [');
  const shortAndLong = () => Promise.all([text, text + PADDING].map((text) => post('/match', { text })));
  const warning = expect.stringMatching(/^edits\/en.yaml:1 is broken: .*is served meanwhile$/);
  for (const answer of await shortAndLong())
    expect(answer).toMatchObject({ warning, matches: [{ text: 'Name Three' }] });
  expect(await get('/metrics')).toContain('wikigain_version_unreadable{lang="en"} 1');
  rmSync(join(home, 'edits/en.yaml'));
  expect(await get('/metrics')).toContain('wikigain_version_unreadable{lang="en"} 0');
  writeFileSync(join(home, 'edits/en.yaml'), 'block: [{name: Name Three}]');
  for (const answer of await shortAndLong()) expect(answer).toMatchObject({ status: 200, matches: [] });
});

test('what is wrong or past a limit is refused with its cause', async () => {
  const home = folderWith();
  await Promise.all(['en', 'de'].map((lang) => publish(home, ['Ada Lovelace'], lang)));
  const { post, get, url } = await serve(home);
  const lang = 'en';
  for (const [route, body, status, error] of [
    ['/match', { text: 'a' }, 400, /give "lang"/],
    ['/match', { lang }, 400, /give "text" or "texts"/],
    ['/match', { lang, text: 5 }, 400, /text.*expected string/],
    ['/match', '{"lang":', 400, /JSON/],
    ['/match', `{"lang":${PADDING}`, 400, /JSON/],
    ['/match', '{"lang":"en","documents":[{"text":"","__proto__":{}}]}', 400, /JSON/],
    ['/match', Buffer.from('{"lang":"en","text":"é"}', 'latin1'), 400, /UTF-8/],
    ['/match', { lang, text: PADDING, texts: [] }, 400, /give "text" or "texts"/],
    ['/match', { lang: 'fr', text: PADDING }, 404, /no gazetteer for "fr"/],
    ['/match', { lang: '../en', text: 'a' }, 404, /no gazetteer for "..\/en"/],
    ['/match', { lang, documents: [{ id: 1 }] }, 400, /documents.*text/],
    ['/match', { lang, texts: range(LIMITS.textsToMatch + 1).map(String) }, 413, /1000/],
    ['/match', { lang, text: 'a'.repeat(LIMITS.bodyBytes) }, 413, /1,048,576 bytes/],
    ['/tag', { lang, texts: range(LIMITS.textsToTag + 1).map(String) }, 413, /256/],
    ['/tag', { lang, text: 'a' }, 404, /no model/],
  ])
    expect(await post(route, body)).toEqual({ status, error: expect.stringMatching(error) });
  expect((await post('/match', { lang, texts: range(LIMITS.textsToMatch).map(String) })).status).toBe(200);
  expect((await request(`${url}/languages`, { headers: { host: 'example.org' } })).statusCode).toBe(403);
  expect(await get('/reports/en/..%2F..%2Fcurrent%2Fen.json')).toMatch(/no such report/);
  const { paths } = JSON.parse(await get('/openapi.json'));
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/match', '/tag', '/health', '/metrics', '/reports']));
  expect(paths['/tag'].post.requestBody.content['application/json'].schema.properties.texts.maxItems).toBe(
    LIMITS.textsToTag,
  );
});

test('any address but loopback needs a token, and then all but /health asks for it', async () => {
  const home = folderWith();
  await publish(home, ['Ada Lovelace']);
  await expectRefusal(home, [...SERVE, '--host', '0.0.0.0'], /no token is set\n.*WIKIGAIN_TOKEN/);
  const { post, url } = await serve(home, { WIKIGAIN_TOKEN: 'open sesame' });
  const statusWith = async (authorization) =>
    (await post('/match', { text: '' }, { headers: { authorization } })).status;
  const given = ['', 'Bearer open', 'Bearer open sesame', `Basic ${btoa('anyone:open sesame')}`];
  expect(await Promise.all(given.map(statusWith))).toEqual([401, 401, 200, 200]);
  const routes = ['/health', '/metrics', '/reports', '/'];
  expect(await Promise.all(routes.map(async (route) => (await fetch(url + route)).status))).toEqual([
    200, 401, 401, 401,
  ]);
});

test('/tag batches concurrent requests, reads the gazetteer that tag and the library do, and finishes them at SIGTERM', async () => {
  const home = homeOf(RELEASES[0]);
  for (const lang of builtLanguages(home)) if (lang !== 'en') rmSync(pointerFile(home, lang));
  const { model, modelGazetteer } = readCurrent(home, 'en');
  const texts = (await readTaggedCorpus(SAMPLE.dev)).slice(0, 24).map(({ tokens }) => tokens.join(' '));
  const nearly = (tagged) =>
    tagged.map((entities) => entities.map((entity) => ({ ...entity, score: expect.closeTo(entity.score, 3) })));
  async function tagInLibrary() {
    const tagger = await openTagger({ lang: 'en', home });
    return nearly(await tagger.tag(texts).finally(tagger.close));
  }
  const expected = await tagInLibrary();
  expect(expected.flat().length).toBeGreaterThan(10);

  const server = await serve(home);
  const answers = await Promise.all(texts.map((text) => server.post('/tag', { text })));
  expect(answers.map(({ entities }) => entities)).toEqual(expected);
  expect(Number(/wikigain_tag_batch_texts_count (\d+)/.exec(await server.get('/metrics'))[1])).toBeLessThan(
    texts.length,
  );

  // A new gazetteer is for matching. The model keeps its own, which pruning spares, and which takes the edits.
  const nobody = await publish(home, ['Nobody Known']);
  await prune(home, { keep: 0 });
  expect(await server.post('/match', { text: '' })).toMatchObject({ version: nobody.id });
  const entitiesOf = ({ results }) => results.map(({ entities }) => entities);
  const kept = await server.post('/tag', { texts });
  expect(kept).toMatchObject({ version: modelGazetteer, model });
  expect(entitiesOf(kept)).toEqual(expected);

  const blocked = expected
    .flat()
    .slice(0, 5)
    .map(({ text }) => ({ name: text }));
  await changeEdits(home, 'en', 'block', blocked);
  const edited = entitiesOf(await server.post('/tag', { texts }));
  expect(edited).not.toEqual(expected);
  expect(edited).toEqual(await tagInLibrary());
  const alone = await Promise.all(texts.map((text) => server.post('/tag', { text })));
  expect(entitiesOf({ results: alone })).toEqual(nearly(edited));
  const lines = await results(home, ['tag', '--lang', 'en'], { input: texts.join('\n') });
  expect(edited).toEqual(nearly(entitiesOf({ results: lines })));

  // As a refresh does, once it has tried the model on it.
  await changePointer(home, 'en', (pointer) => (currentOf(pointer).modelGazetteer = nobody.id));
  const blind = await server.post('/tag', { texts });
  expect(blind).toMatchObject({ version: (await server.post('/match', { text: '' })).version, model });
  expect(entitiesOf(blind)).not.toEqual(edited);
  expect(entitiesOf(blind)).toEqual(await tagInLibrary());

  // The first request of a new server waits for its model, so it is under way when the signal comes.
  const second = await serve(home);
  await second.get('/health');
  const underWay = second.post('/tag', { texts });
  await eventually(() => expect(second.output.stderr).toMatch(/"msg":"serving"/));
  second.child.kill('SIGTERM');
  expect([(await underWay).status, (await second.ended).code]).toEqual([200, 0]);
  expect(second.output.stderr).toMatch(/^(\{"level".*\}\n)+$/);
});
