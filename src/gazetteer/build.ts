import { readTrainingCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/held-out.js';
import { labelsOf, mentionsOf, type Sentence } from '../corpus/sentence.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { hashValue } from '../platform/files.js';
import { makeCurrent } from '../platform/home.js';
import type { OnProgress } from '../platform/progress.js';
import { Extract, type ExtractSummary } from '../wikidata/extract-file.js';
import { isOrdinary } from './denoise.js';
import { Expansion } from './expand.js';
import { type Given, learn, writeLessons } from './lessons.js';
import { writeMapping } from './mapping-file.js';
import { readOverrides } from './overrides.js';
import { defaultLabels, loadPriors } from './priors.js';
import type { GazetteerSettings } from './settings.js';
import { SoundWriter } from './sound/writer.js';
import { type GazetteerSummary, GazetteerWriter } from './store.js';

/** Latin borrows English names as they are, and Chinese characters tell too little of a sound. */
const UNHEARD_SCRIPTS = ['Latin', 'Han'];

export interface GazetteerRequest {
  lang: string;
  /** Without a corpus, the priors alone map classes to their six labels. */
  train?: string | undefined;
  extract: Artifact<ExtractSummary>;
  settings: GazetteerSettings;
}

/** The corpus's own sentences, and what is settled before they are learned from. */
export async function readGiven(home: string, lang: string, train: string | undefined): Promise<Given> {
  const sentences = train ? (await readTrainingCorpus(train)).filter((sentence) => !isGenerated(sentence)) : [];
  const labels = train ? labelsOf(sentences) : defaultLabels();
  return { sentences, labels, priors: loadPriors(labels), overrides: readOverrides(home, lang, labels) };
}

/** Each mention's key, with the way that the corpus last wrote it. */
function spellingsOf(sentences: readonly Sentence[]): Map<string, string> {
  return new Map(
    sentences.flatMap((sentence) =>
      mentionsOf(sentence).flatMap(({ key, start, end }) => (key ? [[key, sentence.tokens.slice(start, end).join(' ')] as const] : [])),
    ),
  );
}

async function fill(
  folder: string,
  given: Given,
  { lang, extract: source, settings }: GazetteerRequest,
  onProgress: OnProgress,
): Promise<GazetteerSummary> {
  const [extract, writer] = [new Extract(source.path), new GazetteerWriter(folder, lang)];
  let sounds: SoundWriter | undefined;
  try {
    onProgress({ task: 'learning the mapping from the corpus' });
    const mentioned = spellingsOf(settings.trainingMentions ? given.sentences : []);
    const { lessons, mapping, evidence } = learn(given, extract, source, settings.minChance, mentioned.keys());
    await writeMapping(folder, mapping, evidence, extract);
    await writeLessons(folder, lessons);
    if (settings.matchBySound && !UNHEARD_SCRIPTS.includes(lessons.scripts[0] ?? 'Latin'))
      sounds = SoundWriter.create(folder, extract.labelPairs());

    const expansion = new Expansion(mapping, lessons, writer, sounds);
    let [done, reported] = [0, -Infinity];
    for (const namings of extract.names()) {
      if (done - reported >= 10_000) onProgress({ task: 'expanding the classes', done: (reported = done), total: source.summary.names });
      expansion.add(namings[0]!.key, namings);
      done += namings.length;
    }
    for (const [key, written] of mentioned) if (extract.keyFrom(key) !== key) expansion.add(key, [], written);
    for (const key of expansion.refused) writer.addOrdinary(key);
    for (const [word, usage] of lessons.words) if (isOrdinary(usage)) writer.addOrdinary(word);

    if (sounds) onProgress({ task: 'learning how English names are spelled' });
    const bySound = sounds?.finish(given.sentences, lessons, expansion.refused) ?? 0;
    onProgress({ task: 'packing the gazetteer' });
    return { lang, ...writer.finish(), dropped: {}, bySound, rules: expansion.effects.toRecord() };
  } finally {
    extract.close();
    writer.close();
    sounds?.close();
  }
}

/** The GAIN paper's section 3.2.1: look the mentions up, map their types to labels, expand, and de-noise. */
export async function buildGazetteer(context: StepContext, request: GazetteerRequest): Promise<Artifact<GazetteerSummary>> {
  const { lang, train, extract, settings } = request;
  const given = await readGiven(context.home, lang, train);
  const inputs = {
    lang,
    extract: extract.summary.digest,
    given: hashValue({ ...given, sentences: given.sentences.map(({ tokens, tags }) => [tokens, tags]) }),
    settings,
  };
  const gazetteer = await produce(context, { kind: 'gazetteer', version: 1, inputs }, async (folder) => {
    const summary = await fill(folder, given, request, context.onProgress);
    if (summary.entries > 0) return summary;
    const names = extract.summary.names - extract.summary.borrowed;
    throw new InputError({
      file: train,
      cause: `none of Wikidata's ${names} names in ${lang} fits ${train ? "this corpus's labels and script" : 'the priors'}`,
      fix: 'check that --lang is the language of the corpus, and that the dump has names in it',
    });
  });
  await makeCurrent(context.home, lang, { gazetteer: gazetteer.id });
  return gazetteer;
}
