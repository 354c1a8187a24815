// Fits the linker's weights on every other document of each file, and scores them on the rest.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { readSpanDocuments } from '../dist/src/corpus/span-documents.js';
import { idOf, LinkScorer } from '../dist/src/evaluate/links.js';
import { buildGazetteer } from '../dist/src/gazetteer/build.js';
import { gazetteerSchema } from '../dist/src/gazetteer/settings.js';
import { Gazetteer } from '../dist/src/gazetteer/store/gazetteer.js';
import { FEATURE_NAMES, FEATURES } from '../dist/src/linking/features.js';
import { fitLinker } from '../dist/src/linking/fit.js';
import { Linker, LINKING_WEIGHTS_FILE } from '../dist/src/linking/linker.js';
import { sum } from '../dist/src/platform/collections.js';
import { packageFile } from '../dist/src/platform/home.js';
import { ignoreProgress } from '../dist/src/platform/progress.js';
import { seededRandom } from '../dist/src/platform/random.js';
import { itemReader, openIndex } from '../dist/src/wikidata/entity-index.js';
import { extractLanguage } from '../dist/src/wikidata/extract.js';
import { importDump } from '../dist/src/wikidata/import.js';
import { itemNumber, qid } from '../dist/src/wikidata/item.js';
import { exitWithUsage, print, printTable, withScratch } from './support/measure.js';

/**
 * Not fitted. A slice of Wikidata may lack sitelinks, and English text has no names to match by sound. The labels of
 * linking sets are too noisy to say what a conflict with a good tagger's label means.
 */
const FIXED = { sitelinks: 1, fame: 1, sound: 0, labelled: -1, otherLabel: -1.5, personOrNot: -2 };
/** Where a weight starts, for features that few mentions have. The others start at 0. */
const PRIORS = {
  ...{ part: -5, titled: 4, misspelt: 4, within: 3, classed: 4, demonym: 1, sameLabel: 1 },
  ...{ nearWords: 1.5, region: 4, passage: 0.5, classNamed: 1 },
  ...{ unnamed: -4, fullName: 6, longerName: 1, abbreviation: 6, otherSurname: -3, otherAbbreviation: -2 },
};
const PULL = 1;
/** A file of this many mentions weighs 1 for each. Larger ones weigh less, so that small ones are heard too. */
const USUAL_MENTIONS = 800;
/** The labels of entities that have a list of classes under `types`, and no label. */
const LABELS = { Q215627: 'PER', Q27096213: 'LOC', Q43229: 'ORG' };
/** A tagger's labels are wrong about this often. */
const LABEL_NOISE = 0.08;
const HEADING = `# The weights of the linker's features, in log-odds against having no item.
# bench/linking.js writes this file; docs/results.md has the command and its data.
`;

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { fit: { type: 'boolean' } } });
const [dump, lang, ...files] = positionals;
if (files.length === 0)
  exitWithUsage(`node bench/linking.js DUMP LANG FILE... [--fit]
A file has documents whose entities have a "qid". With --fit, the weights are written to mappings/${LINKING_WEIGHTS_FILE} first.
WIKIGAIN_HOME, if set, keeps the gazetteer between runs.`);

const labelOf = ({ label, fields }) => label ?? Object.entries(LABELS).find(([id]) => fields.types?.includes(id))?.[1];

/** Each document as it is, in lower case, and with labels such as a tagger would give. */
function examplesOf(documents, random) {
  const weight = Math.min(2, Math.sqrt(USUAL_MENTIONS / sum(documents.map(({ spans }) => spans.length))));
  const noisy = (label) => (label && random() < LABEL_NOISE ? Object.values(LABELS)[Math.floor(3 * random())] : label);
  return documents.flatMap(({ document: { text }, spans }) => {
    const mentions = spans.map(({ start, end, fields }) => ({ start, end, id: idOf(fields, 'gold') }));
    const labelled = mentions.map((mention, index) => ({ ...mention, label: noisy(labelOf(spans[index])) }));
    const lower = text.toLowerCase();
    return [
      { text, mentions, weight },
      ...(lower.length === text.length ? [{ text: lower, mentions, weight: weight / 4 }] : []),
      ...(labelled.some(({ label }) => label) ? [{ text, mentions: labelled, weight: weight / 2 }] : []),
    ];
  });
}

function fit(sets, gazetteer) {
  const random = seededRandom(1, 'labels');
  const weights = fitLinker(
    sets.flatMap((documents) => examplesOf(documents, random)),
    gazetteer,
    FEATURE_NAMES.map((name) => FIXED[name] ?? PRIORS[name] ?? 0),
    FEATURE_NAMES.map((name) => (name in FIXED ? 1e9 : PULL)),
  );
  const lines = FEATURE_NAMES.map((name, at) => `${name}: ${Number(weights[at].toFixed(2))} # ${FEATURES[name][0]}\n`);
  writeFileSync(packageFile('mappings', LINKING_WEIGHTS_FILE), HEADING + lines.join(''));
}

await withScratch(async (scratch) => {
  const context = { home: process.env.WIKIGAIN_HOME ?? scratch, onProgress: ignoreProgress };
  await importDump(context, dump, [lang]);
  const extract = await extractLanguage(context, lang);
  const { path } = await buildGazetteer(context, { lang, extract, settings: gazetteerSchema.parse({}) });
  const gazetteer = new Gazetteer(path);
  const readItem = itemReader(openIndex(context.home));
  const isInDump = (id) => readItem(itemNumber(id)) !== undefined;

  const halves = [[], []];
  for (const file of files) {
    const documents = [];
    for await (const document of readSpanDocuments(file)) documents.push(document);
    halves.forEach((half, side) => half.push(documents.filter((_, index) => index % 2 === side)));
  }
  if (flags.fit) fit(halves[0], gazetteer);

  const linker = new Linker(gazetteer);
  const linkWith = (labelOf) => async (text, spans) => {
    const mentions = spans.map((span) => ({ start: span.start, end: span.end, label: labelOf(span) }));
    return (await linker.link(text, mentions)).map(({ item }) => item);
  };
  const lowestId = (name) => {
    const exact = gazetteer.items.namesakesOf(gazetteer.keyOf(name)).filter(({ form }) => /^(label|alias)$/.test(form));
    return exact.length > 0 ? qid(Math.min(...exact.map(({ id }) => id))) : null;
  };
  const systems = {
    'lowest id': (text, spans) => spans.map(({ start, end }) => lowestId(text.slice(start, end))),
    wikigain: linkWith(() => undefined),
    'with gold labels': linkWith(labelOf),
  };
  const rows = [['file', 'system', 'mentions', 'in the dump', 'recall', 'precision', 'calibration error']];
  for (const [system, link] of Object.entries(systems)) {
    const scorers = [...files, 'all'].map(() => new LinkScorer(isInDump));
    for (const [index, documents] of halves[1].entries()) {
      for (const { document, spans } of documents) {
        const items = await link(document.text, spans);
        const predicted = spans.map((span, at) => ({ ...span, fields: { item: items[at] } }));
        for (const scorer of [scorers[index], scorers.at(-1)]) scorer.add(spans, predicted);
      }
    }
    scorers.forEach((scorer, index) => {
      const { gold, known, precision, calibrationError } = scorer.scores();
      const shares = [known.recall, precision, calibrationError].map((share) => share?.toFixed(3) ?? '');
      rows.push([basename(files[index] ?? 'all'), system, `${gold}`, `${known.gold}`, ...shares]);
    });
  }
  printTable(rows);
  print('Recall is over the mentions whose item is in the dump, and precision over all the ids that were given.');
});
