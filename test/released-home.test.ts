import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { readTaggedCorpus } from '../src/corpus/files.js';
import { buildGazetteer } from '../src/gazetteer/build.js';
import { diffGazetteers } from '../src/gazetteer/diff.js';
import { readParameters } from '../src/gazetteer/selection/parameters-file.js';
import { gazetteerSchema } from '../src/gazetteer/settings.js';
import { Gazetteer, requireGazetteer } from '../src/gazetteer/store/gazetteer.js';
import { readCard } from '../src/model/card.js';
import { trainNetwork } from '../src/model/training/train-network.js';
import { findArtifact } from '../src/platform/artifacts.js';
import { hashValue } from '../src/platform/files.js';
import { publishedReports } from '../src/platform/published-reports.js';
import { indexFile } from '../src/wikidata/entity-index.js';
import { extractLanguage } from '../src/wikidata/extract.js';
import { importDump } from '../src/wikidata/import.js';
import { result, results } from './support/command.js';
import { fileWith, folderWith, namesIn, newContext } from './support/files.js';
import { found } from './support/gazetteers.js';
import { FIRST_HOME, homeOf, readPacked, RELEASES, storedBy } from './support/released.js';
import { dumpOf, entity } from './support/wikidata.js';

/** Scores may differ in their last digits from one processor to the next. */
const nearly = (output) =>
  JSON.parse(JSON.stringify(output), (key, value) => (key === 'score' ? expect.closeTo(value, 4) : value));

describe.each(RELEASES)('the home folder that %s wrote', (release) => {
  const home = homeOf(release);
  const answers = readPacked(storedBy(release, 'answers.json.gz'));

  test.each(answers.map((answer) => [answer.args.join(' '), answer]))('answers %s as it did', async (_, answer) => {
    const args = answer.args.map((arg) => arg.replace(FIRST_HOME, home));
    const output = await results(home, args, { input: answer.lines.join('\n') });
    // A word may be cut finer now, so a match is told by its letters.
    const spelled = ({ tokens, matches }) =>
      matches.map(({ start, end, ...match }) => ({ ...match, text: tokens.slice(start, end).join('') }));
    if (args[0] === 'match') expect(output.map(spelled)).toMatchObject(answer.output.map(spelled));
    else expect(output).toMatchObject(nearly(answer.output));
  });

  test('keeps its report', () => {
    const report = join(home, 'artifacts/report', publishedReports(home).find(({ name }) => name === 'en').report);
    expect(JSON.parse(readFileSync(join(report, 'report.json'), 'utf8')).languages[0].lang).toBe('en');
  });

  test('has a checkpoint from which training goes on', async () => {
    const { settings, seed } = readCard(join(home, 'models/single'));
    const training = trainNetwork({
      sentences: await readTaggedCorpus(join(home, 'corpora/en_train.conll')),
      match: () => [],
      encoderFolder: join(home, 'encoder'),
      settings: { ...settings, epochs: 2000 },
      seed,
      folder: folderWith(),
      scratch: join(home, 'work', namesIn(home, 'work')[0]),
      onProgress(progress) {
        if (progress.done) throw progress;
      },
    });
    await expect(training).rejects.toMatchObject({ task: expect.stringMatching(/^training/), done: 9 });
  });

  test('has an extract from which a build under way makes a gazetteer in the newest normal form', async () => {
    const context = newContext(homeOf(release));
    const old = requireGazetteer(context.home, 'el');
    const extract = findArtifact(context.home, 'extract', readParameters(old.path).extract);
    const built = await buildGazetteer(context, { lang: 'el', extract, settings: gazetteerSchema.parse({}) });
    expect(found(new Gazetteer(built.path), 'Αθήνα, ΠΑΤΡΑ')).toEqual(['Αθήνα: name', 'ΠΑΤΡΑ: name']);
    expect(await diffGazetteers(context, old, built)).toMatchObject({ added: 0, removed: 0 });
  });

  test('takes edits of a gazetteer in its own normal form', async () => {
    const own = homeOf(release);
    await result(own, ['gazetteer', 'block', '--lang', 'el', 'Αθήνα']);
    await result(own, ['gazetteer', 'add', '--lang', 'el', '--label', 'LOC', 'Βόλος']);
    const [{ features }] = await results(own, ['match', '--lang', 'el'], { input: 'Αθήνα Βόλος Πάτρα' });
    expect(features).toEqual([['O'], ['B-LOC'], ['B-LOC']]);
  });

  test('reads its dump again only for a language whose other codes its index lacks', async () => {
    const context = newContext(homeOf(release));
    const dump = fileWith(dumpOf([entity(1, 'Mara Quist', { instanceOf: [5], language: 'nb' })]));
    const { size, mtimeMs } = statSync(dump);
    const index = new Database(indexFile(context.home));
    index.prepare("UPDATE about SET json = json_set(json, '$.source', ?)").run(hashValue([size, mtimeMs]));
    index.close();
    expect(await importDump(context, dump, ['el'])).toMatchObject({ reused: true });
    expect(await importDump(context, dump, ['no'])).toMatchObject({ reused: false, kept: 1 });
  });

  test('reads the same dump again for its descriptions when an import is asked for', async () => {
    const context = newContext(homeOf(release));
    const dump = fileWith(dumpOf([entity(1, 'Mara Quist', { instanceOf: [5], description: 'singer' })]));
    const { size, mtimeMs } = statSync(dump);
    const index = new Database(indexFile(context.home));
    index.prepare("UPDATE about SET json = json_set(json, '$.source', ?)").run(hashValue([size, mtimeMs]));
    index.close();
    expect((await extractLanguage(context, 'en')).summary.hasDescriptions).toBe(false);
    expect(await importDump(context, dump, ['en'], { upgrade: true })).toMatchObject({
      reused: false,
      hasDescriptions: true,
    });
    expect(await importDump(context, dump, ['en'], { upgrade: true })).toMatchObject({ reused: true });
  });

  test('builds again from its index, with its edits, and rolls back to what it served', async () => {
    const own = homeOf(release);
    const names = async () => {
      const [{ tokens, matches }] = await results(own, ['match', '--lang', 'en'], {
        input: 'Ada Quill met Ottilie Varnhagen in Berlin',
      });
      return matches.map(({ start, end }) => tokens.slice(start, end).join(' '));
    };
    const before = (await result(own, ['gazetteer', 'versions', '--lang', 'en'])).versions.at(-1).version;
    await result(own, ['gazetteer', 'build', '--lang', 'en']);
    expect(await names()).toEqual(['Ada Quill', 'Ottilie Varnhagen']);
    const { version } = await result(own, ['gazetteer', 'publish', '--lang', 'en', before]);
    expect([version, await names()]).toEqual([before, ['Ada Quill', 'Ottilie Varnhagen']]);
  });
});
