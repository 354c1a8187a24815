import { join } from 'node:path';
import { readTrainingCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/held-out.js';
import { labelsOf } from '../corpus/sentence.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { sortedRecord, tally } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { hashValue, writeWhole } from '../platform/files.js';
import { makeCurrent } from '../platform/home.js';
import { Extract, type ExtractSummary, type NamedItem } from '../wikidata/extract.js';
import { ancestryFrom } from './class-graph.js';
import { type Denoiser, denoiserFor, NOISE_CLASS_RULE } from './denoise.js';
import { Mapping } from './mapping.js';
import { formatMapping, mappedClasses, MAPPING_FILE } from './mapping-file.js';
import { DEFAULT_LABELS, loadPriors } from './priors.js';
import type { GazetteerSettings } from './settings.js';
import { type GazetteerSummary, GazetteerWriter, type Listing } from './store.js';
import { usageOf } from './usage.js';

/** A name is written into new sentences only if its label is at least this likely. */
const TYPICAL_CHANCE = 0.5;

export interface GazetteerRequest {
  lang: string;
  train?: string;
  extract: Artifact<ExtractSummary>;
  settings: GazetteerSettings;
}

/** An item's names under each of its labels. `dropped` counts what the rules remove. */
function expand(
  item: NamedItem,
  mapping: Mapping,
  denoise: Denoiser,
  minChance: number,
  dropped: Map<string, number>,
): Listing[] {
  const types = mapping.typesOf(item);
  if (types.length === 0 && item.instanceOf.length + item.subclassOf.length > 0)
    tally(dropped, NOISE_CLASS_RULE, item.names.length);
  const chances = mapping.chances(types);
  const labels = mapping.labels
    .map((label, place) => ({ label, chance: chances[place]! }))
    .filter(({ chance }) => chance >= minChance);
  if (labels.length === 0) return [];
  return item.names.flatMap((name) => {
    const rule = denoise(name);
    if (rule) tally(dropped, rule);
    return rule
      ? []
      : labels.map(({ label, chance }) => ({
          key: name.key,
          label,
          name: name.text,
          item: item.id,
          typical: name.isLabel && chance > TYPICAL_CHANCE,
        }));
  });
}

/** The GAIN paper's section 3.2.1: look the mentions up, map their types to labels, expand, and de-noise. */
export async function buildGazetteer(
  context: StepContext,
  { lang, train, extract: source, settings }: GazetteerRequest,
): Promise<Artifact<GazetteerSummary>> {
  const sentences = (train ? await readTrainingCorpus(train) : []).filter((sentence) => !isGenerated(sentence));
  const labels = train ? labelsOf(sentences) : DEFAULT_LABELS;
  const priors = loadPriors(labels);
  const inputs = {
    lang,
    extract: source.summary.digest,
    train: hashValue(sentences.map(({ tokens, tags }) => [tokens, tags])),
    priors: hashValue(priors),
    settings,
  };

  const gazetteer = await produce(context, { kind: 'gazetteer', version: 1, inputs }, async (folder) => {
    const [extract, writer] = [new Extract(source.path), new GazetteerWriter(folder)];
    try {
      context.onProgress({ task: 'looking the mentions up' });
      const usages = usageOf(sentences, extract.keyFrom);
      const evidence = [...usages].map(([key, usage]) => ({ key, usage, items: extract.itemsNamed(key) }));
      context.onProgress({ task: 'mapping types to labels' });
      const mapping = new Mapping(labels, priors, ancestryFrom(extract.parentsOf), evidence);
      await writeWhole(
        join(folder, MAPPING_FILE),
        formatMapping(mappedClasses(mapping, evidence, extract, settings.minChance)),
      );

      const [denoise, dropped] = [denoiserFor(sentences, usages), new Map<string, number>()];
      let done = 0;
      for (const item of extract.items()) {
        if (done++ % 10_000 === 0)
          context.onProgress({ task: 'expanding the classes', done, total: source.summary.items });
        for (const listing of expand(item, mapping, denoise, settings.minChance, dropped)) writer.add(listing);
      }
      const counts = writer.finish();
      if (counts.entries === 0) {
        const cause = `none of Wikidata's ${source.summary.names} names in ${lang} fits this corpus's labels and script`;
        throw new InputError({
          file: train,
          cause,
          fix: 'check that --lang is the language of the corpus, and that the dump has names in it',
        });
      }
      return { lang, ...counts, dropped: sortedRecord(dropped) };
    } finally {
      extract.close();
      writer.close();
    }
  });
  await makeCurrent(context.home, lang, { gazetteer: gazetteer.id });
  return gazetteer;
}
