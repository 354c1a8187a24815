import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'better-sqlite3';
import { Tokenizer } from 'tokenizers';
import { afterAll, describe, expect, test } from 'vitest';
import { bioTagSet, tagsOf } from '../src/corpus/tags.js';
import { VectorStore, writeVectors } from '../src/embedding-search/candidates/vector-store.js';
import { changeEdits } from '../src/gazetteer/edits/edits-file.js';
import { openTagger } from '../src/index.js';
import { readCard, writeCard } from '../src/model/card.js';
import { writeEnsemble } from '../src/model/ensemble.js';
import { filesIn } from '../src/model/export/destination.js';
import { exportModel } from '../src/model/export/export.js';
import { removePrivateData } from '../src/model/export/private-data.js';
import { writeWeights } from '../src/model/folder.js';
import { decode } from '../src/model/inference/decoding.js';
import { gazetteerFor } from '../src/model/inference/gazetteer-choice.js';
import { withTagger } from '../src/model/inference/open.js';
import { loadTokenizer } from '../src/model/input/sub-words.js';
import { readEncoderConfig } from '../src/model/pretrained/encoder-config.js';
import { encoderShapes } from '../src/model/pretrained/encoder-weights.js';
import { checkEncoder } from '../src/model/pretrained/hub.js';
import { tokenizerDefinition } from '../src/model/pretrained/tokenizer-files.js';
import { addedShapes } from '../src/model/shapes.js';
import { readCurrent } from '../src/platform/current.js';
import { range } from '../src/platform/collections.js';
import { readJson } from '../src/platform/files.js';
import { packageFile } from '../src/platform/home.js';
import { PLAIN_STYLE, spell, tokenize } from '../src/text/tokens.js';
import { result } from './support/command.js';
import { fileWith, folderWith, namesIn, newContext } from './support/files.js';
import { writeGazetteer } from './support/gazetteers.js';
import { FIRST_HOME, homeOf, RELEASES } from './support/released.js';
import { randomWeights } from './support/tiny-encoder.js';

const run = promisify(execFile);
const PYTHON = process.env.WIKIGAIN_TEST_PYTHON;
const HAS_TRANSFORMERS =
  !!PYTHON &&
  spawnSync(PYTHON, ['-c', 'import importlib.util as u; assert u.find_spec("transformers") and u.find_spec("torch")'])
    .status === 0;

const home = homeOf(RELEASES[0]);
const single = join(home, 'models/single');
/** The home's edits add Ada Quill and block Berlin. */
const TEXTS = [
  'Grace Hopper visited Hanoi with the founder of Bosch.',
  'where can i watch Finding Nemo on my iPhone 13',
  'Ottilie Varnhagen met Ada Quill in Berlin.',
];

const newPath = () => join(folderWith(), 'out');
const exportOf = (model, request = {}, from = home) =>
  exportModel(newContext(from), { model, out: newPath(), format: 'bundle', ...request });
const readmeIn = (folder) => readFileSync(join(folder, 'README.md'), 'utf8');

async function entitiesOf(source, texts = TEXTS) {
  const tagger = await openTagger({ home: folderWith(), ...source });
  return tagger.tag(texts).finally(() => tagger.close());
}

function namesOf(bundle, key) {
  const database = new Database(join(bundle, 'gazetteer/gazetteer.sqlite'), { readonly: true });
  const rows = database.prepare('SELECT label, items FROM names WHERE key = ?').raw().all(key);
  database.close();
  return rows;
}

const BYTES = [...range(94).map((code) => String.fromCharCode(33 + code)), 'Ġ', 'Ã', '©', 'â', 'Ģ', 'Ļ'];
const LETTERS = [...BYTES.slice(0, 94), 'é', '’'];
const SPECIAL = ['<s>', '<pad>', '</s>', '<unk>'];
const bytePairs = () =>
  tokenizerDefinition(
    folderWith({
      'vocab.json': JSON.stringify(Object.fromEntries([...SPECIAL, ...BYTES, 'Ġt'].map((piece, id) => [piece, id]))),
      'merges.txt': 'Ġ t',
    }),
  );
const unigram = () =>
  JSON.stringify({
    version: '1.0',
    truncation: { direction: 'Right', max_length: 8, strategy: 'LongestFirst', stride: 0 },
    pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' },
    post_processor: {
      type: 'RobertaProcessing',
      cls: ['<s>', 0],
      sep: ['</s>', 2],
      trim_offsets: true,
      add_prefix_space: true,
    },
    model: {
      type: 'Unigram',
      unk_id: 3,
      vocab: [...SPECIAL, '▁', ...LETTERS.flatMap((letter) => [letter, `▁${letter}`])].map((piece) => [piece, -1]),
    },
  });
const wordPieces = () => readFileSync(join(single, 'tokenizer.json'), 'utf8');

/** A model with random weights, whose tags depend on every sub-word. */
async function baseline({ family = 'bert', tokenizer = wordPieces, style = {}, settings = {}, ...changes } = {}) {
  const config = { ...readJson(join(single, 'config.json')), model_type: family, max_position_embeddings: 130 };
  const folder = folderWith({
    'config.json': JSON.stringify({ ...config, _name_or_path: '/home/ada/encoder' }),
    'tokenizer.json': tokenizer(),
  });
  const trained = readCard(single);
  const card = {
    ...trained,
    gazetteer: null,
    style: { ...PLAIN_STYLE, ...style },
    settings: { ...trained.settings, strategy: 'baseline', head: 'softmax', ...settings },
    ...changes,
  };
  const added = addedShapes(card.settings, { tags: bioTagSet(card.labels).length, width: 16 });
  await writeWeights(folder, randomWeights([...encoderShapes(readEncoderConfig(folder)), ...added]));
  await writeCard(folder, card);
  return folder;
}

const { path: bundle } = await exportOf(single);

describe('a bundle', () => {
  const readOnly = join(folderWith(), 'a moved #1 bundle?');
  afterAll(() => spawnSync('chmod', ['-R', 'u+w', dirname(readOnly)]));

  test('tags as its home does, when moved and read-only, with nothing else at hand', async () => {
    const own = homeOf(RELEASES[0]);
    await changeEdits(own, 'en', 'add', [{ name: 'Grace Hopper', label: 'PER', id: 'Q77' }]);
    const { gazetteer } = readCurrent(own, 'en');
    const exported = await result(own, ['export', '--lang', 'en', '--out', newPath()]);
    expect(exported).toMatchObject({ format: 'bundle', gazetteer: { version: gazetteer }, warnings: [] });
    const expected = await entitiesOf({ lang: 'en', home: own });
    expect(expected[0][0]).toMatchObject({ text: 'Grace Hopper', ids: expect.arrayContaining(['Q77']) });
    rmSync(own, { recursive: true });
    renameSync(exported.path, readOnly);
    execFileSync('chmod', ['-R', 'a-w', readOnly]);
    // Root may write anyway, and a journal that came and went would change its folder's time.
    const times = () => ['.', 'gazetteer', ...filesIn(readOnly)].map((name) => statSync(join(readOnly, name)).mtimeMs);
    const before = times();

    // It is the user's home too, where ONNX Runtime's telemetry would leave an id.
    const empty = folderWith();
    const env = { HOME: empty, TMPDIR: empty, PATH: empty, HF_ENDPOINT: 'http://127.0.0.1:9' };
    const args = [packageFile('bin/wikigain'), 'tag', '--model', readOnly, '--json', fileWith(TEXTS.join('\n'))];
    const { stdout, stderr } = await run(process.execPath, args, { cwd: empty, env });
    const lines = stdout.trimEnd().split('\n');
    const nearly = (entity) => ({ ...entity, score: expect.closeTo(entity.score, 4) });
    expect(lines.map((line) => JSON.parse(line).entities)).toEqual(expected.map((found) => found.map(nearly)));
    expect(stderr).not.toMatch(/warning|TensorFlow/i);
    expect(await entitiesOf({ model: readOnly })).toEqual(expected);
    expect(gazetteerFor(readOnly, empty).id).toBe(gazetteer);
    expect([namesIn(empty), times()]).toEqual([[], before]);
  });

  test.each(['ensemble', 'searched'])('of the %s model tags as it does, and has nothing of the home', async (name) => {
    const model = join(home, 'models', name);
    const { path, bytes } = await exportOf(model);
    expect(await entitiesOf({ model: path })).toEqual(await entitiesOf({ model, home }));
    const files = filesIn(path);
    expect(files.filter((file) => /safetensors|out-of-fold|lessons|mapping|artifact/.test(file))).toEqual([]);
    const holdsPath = (file) => [home, FIRST_HOME].some((text) => readFileSync(join(path, file)).includes(text));
    expect(files.filter(holdsPath)).toEqual([]);
    const inodes = new Set(filesIn(home).map((file) => statSync(join(home, file)).ino));
    expect(files.filter((file) => inodes.has(statSync(join(path, file)).ino))).toEqual([]);
    expect(bytes).toBe(
      Number.parseInt(
        execFileSync('sh', ['-c', 'find . -type f -print0 | du -cb --files0-from=- | tail -1'], { cwd: path }),
      ),
    );
  });

  test('keeps no vectors of the dev sentences', async () => {
    const folder = folderWith({ 'embeddings/a/config.json': '{}' });
    const card = readCard(join(home, 'models/searched/members/1'));
    await writeCard(folder, { ...card, embeddings: [{ name: 'flair', kind: 'tokenVectors', id: 'a', width: 1 }] });
    const file = join(folder, 'embeddings/a/vectors.sqlite');
    await writeVectors(file, async (put) => put('sentence', Float32Array.of(1)));
    await removePrivateData(folder);
    expect(new VectorStore(file).find('sentence')).toBeUndefined();
  });

  test('has a card with the scores that the home has, and the terms that are known', () => {
    const readme = readmeIn(bundle);
    const scores = namesIn(home, 'artifacts/scores').map((id) =>
      readJson(join(home, 'artifacts/scores', id, 'artifact.json')),
    );
    const [dev] = scores.find(({ recipe }) => recipe.inputs.model === 'cb856cb39569ad74').summary;
    expect(readme).toContain(`| Macro-F1 | ${dev.scores.macro.f1.toFixed(4)} |`);
    expect(readme).toContain('| gain, crf head, concat fusion, encoder layers: 1 | 0.6476 |');
    expect(readme).toContain('| Built on | encoder, revision not recorded |');
    expect(readme).toContain('| the training corpus | not recorded | 120 |');
    expect(readme).toContain('from Wikidata | CC0 |');
  });

  test("of a baseline has a gazetteer only if one is chosen, and shows the user's labels as text", async () => {
    const model = await baseline({ labels: ['LOC', '<b>|[x](y)', '/person'] });
    const plain = await exportOf(model, { precision: 'int8' });
    expect(plain).toMatchObject({ gazetteer: null, precision: 'int8' });
    expect(readmeIn(plain.path)).toContain(String.raw`| Labels | LOC, \<b\>\|\[x\](y), /person |`);
    expect(readmeIn(plain.path)).toContain('No dev or test scores');
    expect(readFileSync(join(plain.path, 'config.json'), 'utf8')).not.toContain('/home/ada');

    const [found] = await entitiesOf({ model: plain.path }, [TEXTS[0]]);
    const listed = writeGazetteer(
      'en',
      found.map(({ text, label }) => ({ name: text, label, items: [5] })),
    );
    const { path } = await exportOf(plain.path, { gazetteer: listed });
    expect((await entitiesOf({ model: path }, [TEXTS[0]]))[0][0]).toEqual({
      ...found[0],
      ids: ['Q5'],
      item: expect.objectContaining({ id: 'Q5' }),
    });
  });

  test('takes a newer gazetteer, in its own place too, and keeps its scores', async () => {
    const { path } = await exportOf(bundle, {}, folderWith());
    expect(readmeIn(path)).toBe(readmeIn(bundle));
    expect(['adaquill', 'berlin'].map((key) => namesOf(path, key))).toEqual([[['PER', '900002']], []]);

    const newer = writeGazetteer('en', [{ name: 'Berlin', label: 'LOC', items: [64] }]);
    const expected = await entitiesOf({ model: path, gazetteer: newer });
    expect(expected).not.toEqual(await entitiesOf({ model: path }));
    await exportOf(path, { gazetteer: newer, out: path });
    expect(await entitiesOf({ model: path })).toEqual(expected);
    expect(['adaquill', 'berlin'].map((key) => namesOf(path, key))).toEqual([[], [['LOC', '64']]]);
    expect(namesIn(dirname(path))).toEqual(['out']);
  });

  test("never falls back on a home's gazetteer", async () => {
    const { path, warnings } = await exportOf(bundle, { gazetteer: 'none' });
    expect(warnings).toEqual([expect.stringMatching(/the bundle has none/)]);
    expect(gazetteerFor(path, home)).toBeUndefined();
    const partial = newPath();
    cpSync(bundle, partial, { recursive: true, filter: (from) => !from.endsWith('gazetteer') });
    expect(() => gazetteerFor(partial, home)).toThrow(/the bundle's gazetteer is missing/);
  });

  test('is refused where trainable weights are needed', async () => {
    const message = /this is a bundle, which can only tag/;
    expect(() => checkEncoder(bundle)).toThrow(message);
    await expect(writeEnsemble([single, bundle], folderWith())).rejects.toThrow(message);
    const { path } = await exportOf(await baseline(), { precision: 'fp32' });
    await expect(exportOf(path, { precision: 'int8' })).rejects.toThrow(/has only its fp32 graph/);
    await expect(exportOf(path, { format: 'transformers' })).rejects.toThrow(message);
  });

  test.each([
    ['notes.txt', /holds notes.txt, which its export did not write/],
    ['gazetteer/.mine', /holds gazetteer\/.mine/],
    ['README.md', /README.md has been edited/],
    ['export.json', /is not an earlier export/],
  ])("is not replaced once it has the user's %s", async (name, message) => {
    const { path } = await exportOf(bundle);
    writeFileSync(join(path, name), '{}');
    await expect(exportOf(bundle, { out: path })).rejects.toThrow(message);
    expect(readFileSync(join(path, name), 'utf8')).toBe('{}');
  });

  test('replaces no model or file, and an export that fails leaves the earlier one', async () => {
    await expect(exportOf(bundle, { out: single })).rejects.toThrow(/is not an earlier export/);
    await expect(exportOf(bundle, { out: fileWith('mine') })).rejects.toThrow(/this is a file/);
    const { path } = await exportOf(bundle);
    const damaged = writeGazetteer('en', ['Hanoi']);
    writeFileSync(join(damaged, 'gazetteer.trie'), 'cut off');
    await expect(exportOf(bundle, { gazetteer: damaged, out: path })).rejects.toThrow(/gazetteer.trie: /);
    expect([namesIn(dirname(path)), filesIn(path)]).toEqual([['out'], filesIn(bundle)]);
  });
});

const pythonInManual = () =>
  [...readFileSync(packageFile('docs/how-to/ship-a-model.md'), 'utf8').matchAll(/^```python\n(.*?)^```/gms)].map(
    ([, code]) => code,
  );

const tagsFrom = (model, sentences) =>
  withTagger(newContext(), model, async (tagger) =>
    (await tagger.tagTokens(sentences)).map((spans, index) => tagsOf(spans, sentences[index].length)),
  );

test.skipIf(!PYTHON)("the manual's Python gives the tags that wikigain does (needs WIKIGAIN_TEST_PYTHON)", async () => {
  const script = fileWith(pythonInManual()[0], 'tag.py');
  const roberta = await exportOf(
    await baseline({ family: 'roberta', tokenizer: bytePairs, style: { lowerCase: true } }),
  );
  for (const [model, text] of [
    [bundle, TEXTS[1]],
    [bundle, TEXTS[2]],
    [roberta.path, TEXTS[0]],
  ]) {
    const words = tokenize(text, PLAIN_STYLE).map((token) => token.text);
    const [tags] = await tagsFrom(model, [words]);
    expect(new Set(tags).size).toBeGreaterThan(1);
    const { stdout } = await run(PYTHON, [script, model, text]);
    expect(stdout).toBe(words.map((word, index) => `${word} ${tags[index]}\n`).join(''));
  }
});

describe('the transformers format', () => {
  const RAW = "Dr. O'Neil didn't see L'Oréal’s well-known (U.S.) shop... at 10:30, and/or C++ on www.a.org/b!";
  const FAMILIES = [
    {
      family: 'bert',
      tokenizer: wordPieces,
      style: { lowerCase: true, clitics: ["'s", "n't"], abbreviations: ['dr.'] },
    },
    { family: 'bert', tokenizer: unigram, style: { splitsPunctuation: false, clitics: [] } },
    { family: 'roberta', tokenizer: bytePairs, style: { joiners: '/', elisions: ["l'"] } },
    { family: 'xlm-roberta', tokenizer: unigram, style: { lowerCase: true } },
    { family: 'luke', tokenizer: bytePairs, style: { byCharacter: true } },
  ];

  test.each(FAMILIES)('gives $family the sub-words that it was trained on, in the style $style', async (options) => {
    const model = await baseline(options);
    const { path } = await exportOf(model, { format: 'transformers' });
    const { style } = readCard(model);
    const { opening, closing, split } = await loadTokenizer(model);
    const [words] = await split([tokenize(RAW, style).map(({ text }) => spell(text, style))]);
    const encoding = await Tokenizer.fromFile(join(path, 'tokenizer.json')).encode(RAW);
    expect(encoding.getIds()).toEqual([opening, ...words.flat(), closing]);
  });

  test.skipIf(!HAS_TRANSFORMERS)(
    'loads whole in a pipeline, which gives the same tags (needs transformers in WIKIGAIN_TEST_PYTHON)',
    async () => {
      const models = await Promise.all(FAMILIES.map(baseline));
      const paths = [];
      for (const model of models) paths.push((await exportOf(model, { format: 'transformers' })).path);
      const script = packageFile('test/support/pipeline.py');
      const { stdout } = await run(PYTHON, [script, pythonInManual()[1], TEXTS[0], ...paths], {
        env: { ...process.env, HF_HUB_OFFLINE: '1' },
      });
      for (const [index, answer] of JSON.parse(stdout).entries()) {
        expect(answer.faults).toEqual([]);
        // Random weights often choose an I- that follows nothing, so the pipeline's scores are decoded as wikigain's are.
        const { labels, style } = readCard(models[index]);
        const tags = bioTagSet(labels);
        const tokens = tokenize(TEXTS[0], style);
        const firsts = tokens.map(({ start }) => answer.pieces.find((piece) => piece.end > start));
        const { path } = decode(
          'softmax',
          firsts.map(({ logits }) => logits),
        );
        const [expected] = await tagsFrom(models[index], [tokens.map(({ text }) => text)]);
        expect(path.map((tag) => tags[tag])).toEqual(expected);
        expect(new Set(expected).size).toBeGreaterThan(1);
        for (const { tag, logits } of firsts) expect(tag).toBe(tags[logits.indexOf(Math.max(...logits))]);
      }
    },
  );

  test.each([
    ['its strategy is gain', () => single],
    ['it is an ensemble', () => join(home, 'models/ensemble')],
    ['from the embedding search', () => join(home, 'models/searched/members/1')],
    ['its head is span', () => baseline({ settings: { head: 'span' } })],
  ])('is refused with the reason: %s', async (reason, model) => {
    const out = newPath();
    await expect(exportOf(await model(), { format: 'transformers', out })).rejects.toThrow(reason);
    expect(namesIn(dirname(out))).toEqual([]);
  });

  test('has no int8 and no gazetteer', async () => {
    const model = await baseline();
    await expect(exportOf(model, { format: 'transformers', precision: 'int8' })).rejects.toThrow(/has no int8/);
    await expect(exportOf(model, { format: 'transformers', gazetteer: 'current' })).rejects.toThrow(/has no gazetteer/);
  });
});
