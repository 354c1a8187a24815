import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { formatConll } from '../src/corpus/writers.js';
import { readTrainingCorpus } from '../src/corpus/files.js';
import { buildCoverage } from '../src/gazetteer/coverage.js';
import { fileWith, newContext, realData } from './support/files.js';
import { dumpBuild, entriesOf, liveBuild } from './support/live-builds.js';
import { entitiesIn, serveWikidata } from './support/live-wikidata.js';

const SENTENCES = 2000;

test.skipIf(!process.env.WIKIGAIN_TEST_DATA || !process.env.WIKIGAIN_TEST_SLOW)(
  'real data: a live build of the slice comes close to its dump build',
  { timeout: 1_800_000 },
  async () => {
    const [dump, corpus] = [
      realData('wikidata/slice.json.gz'),
      (part) => realData(`corpora/multiconer2022/de_${part}.conll`),
    ];
    const train = fileWith((await readTrainingCorpus(corpus('train'))).slice(0, SENTENCES).map(formatConll).join(''));
    const wikidata = await serveWikidata(entitiesIn(gunzipSync(readFileSync(dump)).toString()));
    const live = await liveBuild({ ...wikidata.settings, maxClassItems: 200_000 }, train, { lang: 'de' });

    const builds = [live.gazetteer, await dumpBuild(dump, train, 'de')];
    const [ours, theirs] = builds.map((own) => new Set(entriesOf(own)));
    const common = [...ours].filter((entry) => theirs.has(entry)).length;
    const [fromLive, fromDump] = await Promise.all(
      builds.map(async (own) => (await buildCoverage(newContext(), own, [corpus('dev')])).summary[0]),
    );
    const searches = wikidata.requests.filter(({ search }) => search).length;
    console.log({ ...live.summary, requests: wikidata.requests.length, searches, common });
    console.table({ fromLive, fromDump }, ['entries', 'coverage', 'precision']);

    expect(live.summary).toMatchObject({ shortClasses: [], failedLookUps: 0 });
    expect(common / Math.max(ours.size, theirs.size)).toBeGreaterThan(0.9);
    expect(fromLive.coverage).toBeGreaterThan(fromDump.coverage - 0.02);
    expect(fromLive.precision).toBeGreaterThan(fromDump.precision - 0.02);
  },
);
