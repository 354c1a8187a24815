import { once } from 'node:events';
import { connect } from 'node:net';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { requireGazetteer } from '../src/gazetteer/store/gazetteer.js';
import { Batcher } from '../src/http/batcher.js';
import { LIMITS } from '../src/http/settings.js';
import { openGazetteer, openTagger } from '../src/index.js';
import { eventually, expectRefusal } from './support/command.js';
import { folderWith, SAMPLE } from './support/files.js';
import { homeOf, RELEASES } from './support/released.js';
import { startServer } from './support/serve.js';

const released = homeOf(RELEASES[0]);
const plainModel = join(released, 'models/single');
const noHome = join(folderWith(), 'home');
const sentences = (await readTaggedCorpus(SAMPLE.dev)).map(({ tokens }) => tokens.join(' '));
const prose = `😀 ${sentences.join('\n\n')}\n\n`;
const QUERY = 'Grace Hopper visited Hanoi';

function copyOfModel(changes) {
  const folder = folderWith();
  cpSync(plainModel, folder, { recursive: true });
  const card = join(folder, 'wikigain.json');
  writeFileSync(card, JSON.stringify({ ...JSON.parse(readFileSync(card, 'utf8')), ...changes }));
  return folder;
}

const bundle = copyOfModel();
cpSync(requireGazetteer(released, 'en').path, join(bundle, 'gazetteer'), { recursive: true });

const nearly = (entities) => entities.map((entity) => ({ ...entity, score: expect.closeTo(entity.score, 3) }));
const metric = async (server, name) =>
  Number((await server.get('/metrics')).split(`\nwikigain_${name} `)[1]?.split('\n')[0] ?? 0);

/** The state and the parent of a process. A zombie has ended. */
function statusOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return { isRunning: state !== 'Z', parent: Number(parent) };
  } catch {
    return { isRunning: false };
  }
}
const childrenOf = ({ child }) =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && statusOf(pid).parent === child.pid);
const expectEnded = (pids) => eventually(() => expect(pids.filter((pid) => statusOf(pid).isRunning)).toEqual([]));
const testOnLinux = test.skipIf(process.platform !== 'linux');

/** Stops the server's children, so that they are as deaf as in a long computation. */
function freezeChildren(server) {
  const pids = childrenOf(server);
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  onTestFinished(() => pids.filter((pid) => statusOf(pid).isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
  return pids;
}

test('folders are served with no home, and long requests are answered as the library does', async () => {
  const baseline = copyOfModel({ lang: 'de', gazetteer: null });
  const [server, tagger] = await Promise.all([
    startServer(noHome, ['--model', bundle, baseline]),
    openTagger({ model: bundle, home: noHome }),
  ]);
  onTestFinished(tagger.close);
  const lang = 'en';
  expect(JSON.parse(await server.get('/languages')).languages).toMatchObject([
    { lang, model: basename(bundle), entries: 251, labels: expect.arrayContaining(['PER']) },
    { lang: 'de', version: null, entries: 0 },
  ]);
  expect(await server.post('/tag', { lang, text: QUERY })).toMatchObject({ entities: nearly(await tagger.tag(QUERY)) });
  expect(await server.post('/match', { lang, text: 'Hanoi' })).toMatchObject({ matches: [{ label: 'LOC' }] });
  expect(await server.post('/tag', { lang: 'de', text: QUERY })).toMatchObject({ status: 200 });
  expect(await server.post('/match', { lang: 'de', text: QUERY })).toEqual({
    status: 404,
    error: 'the model for de has no gazetteer',
  });
  expect(await server.get('/')).toMatch(/>English \(en\)<.*>German \(de\)</);
  expect(await server.get('/reports')).toMatch(/None yet/);
  expect(await server.get('/metrics')).toMatch(/wikigain_gazetteer_entries\{lang="en".* 251/);

  const offsets = 'codepoints';
  const document = { text: prose.repeat(40) };
  const texts = [prose, '', QUERY];
  const [matched, tagged, withId] = await Promise.all([
    server.post('/match', { lang, documents: [document], offsets }),
    server.post('/tag', { lang, texts, offsets }),
    server.send('/match', `{"lang":"en","documents":[{"id":1234567890123456789,"text":"${' '.repeat(10_000)}"}]}`),
  ]);
  expect(matched.results).toEqual([openGazetteer({ folder: join(bundle, 'gazetteer') }).match(document, { offsets })]);
  expect(tagged.results[0].entities.length).toBeGreaterThan(20);
  expect(tagged.results.map(({ entities }) => entities)).toEqual((await tagger.tag(texts, { offsets })).map(nearly));
  expect(await withId.text()).toContain('"id":1234567890123456789,');
  expect(existsSync(noHome)).toBe(false);
});

test('folders that cannot be served are refused at the start', async () => {
  const damaged = folderWith();
  cpSync(bundle, damaged, { recursive: true });
  writeFileSync(join(damaged, 'tokenizer.json'), '{');
  const refuse = (folders, message) =>
    expectRefusal(noHome, ['serve', '--http-port', '0', '--model', ...folders], message);
  await Promise.all([
    refuse([bundle, plainModel], /single are both models for en\n.*one model for each language/),
    refuse([folderWith()], /this is not a model/),
    refuse([damaged], /tokenizer.json/),
  ]);
});

testOnLinux(
  'small requests pass a large one, whose work stops when its client leaves; SIGTERM then ends all',
  async () => {
    const server = await startServer(released, ['--model', plainModel]);
    const leaving = new AbortController();
    const abandon = (text) => server.post('/tag', { text }, { signal: leaving.signal }).catch(() => 'left');
    const large = abandon(prose.repeat((0.4 * LIMITS.bodyBytes) / prose.length));
    await eventually(async () => expect(await metric(server, 'long_requests')).toBe(1));
    for (const text of [QUERY, prose]) expect((await server.post('/tag', { text })).status).toBe(200);
    expect(await metric(server, 'long_requests')).toBe(1);
    leaving.abort();
    expect(await large).toBe('left');
    await eventually(async () => expect(await metric(server, 'long_requests')).toBe(0));
    expect(await metric(server, 'texts_total{route="/tag",lang="en"}')).toBe(2);

    const children = freezeChildren(server);
    expect(children).toHaveLength(2);
    const timeout = new AbortController();
    const unanswered = [QUERY, prose].map((text) => server.post('/tag', { text }, { signal: timeout.signal }));
    await eventually(async () => expect(await metric(server, 'long_requests')).toBe(1));
    timeout.abort();
    await Promise.allSettled(unanswered);
    server.child.kill('SIGTERM');
    expect(await server.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('"error"') });
    await expectEnded(children);
  },
);

test('a connection with no request on it does not hold up SIGTERM', async () => {
  const server = await startServer(noHome, ['--model', bundle]);
  const { hostname, port } = new URL(server.url);
  const sent = ['', 'GET /health HT', 'GET /health HTTP/1.1\r\nhost: localhost\r\n\r\nGET /hea'];
  const sockets = sent.map((text) =>
    connect(port, hostname, function () {
      this.write(text);
    }).on('error', () => {}),
  );
  await once(sockets.at(-1), 'data');
  server.child.kill('SIGTERM');
  expect(await server.ended).toMatchObject({ code: 0 });
});

testOnLinux('a process that dies is replaced, and a second SIGTERM leaves none behind', async () => {
  const server = await startServer(noHome, ['--model', bundle]);
  const matchLong = () => server.post('/match', { text: prose.repeat(40) });
  const [tagging] = childrenOf(server);
  const underWay = matchLong();
  await eventually(() => expect(childrenOf(server)).toHaveLength(2));
  process.kill(
    childrenOf(server).find((pid) => pid !== tagging),
    'SIGKILL',
  );
  expect((await underWay).status).toBe(200);

  const children = freezeChildren(server);
  const stuck = matchLong().catch(() => 'cut off');
  await eventually(async () => expect(await metric(server, 'long_requests')).toBe(1));
  // A signal within a second of the first counts as the same.
  while (server.child.exitCode === null && server.child.kill('SIGTERM')) await sleep(100);
  expect([server.child.exitCode, await stuck]).toEqual([130, 'cut off']);
  await expectEnded(children);
});

test('a short request is not tagged once its client has left', async () => {
  const batcher = new Batcher(() => expect.unreachable());
  await expect(batcher.tag([QUERY], AbortSignal.abort('left'))).rejects.toBe('left');
});
