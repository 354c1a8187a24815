import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { abbreviationsOf } from '../corpus/style.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { sortedRecord } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { hashValue } from '../platform/files.js';
import type { OnProgress } from '../platform/progress.js';
import { normalForm } from '../text/normal-form.js';
import { Extract, type ExtractSummary } from '../wikidata/extract-file.js';
import { inNormalForm } from '../wikidata/extract.js';
import { applyEdits } from './edits/apply-edits.js';
import { examplesIn } from './classes/definitions.js';
import { Expansion } from './selection/expand.js';
import { type GazetteerInputs, type InputFiles, readInputs } from './inputs.js';
import { labelWarnings } from './classes/label-warnings.js';
import { learnClasses, fitParameters } from './selection/fit-parameters.js';
import { writeParameters } from './selection/parameters-file.js';
import { writeMapping } from './classes/mapping-file.js';
import { chooseMatchOptions } from './selection/match-options.js';
import { ordinaryWords, wordsTooCommonForSound } from './selection/ordinary-words.js';
import { NO_LABEL } from './classes/overrides.js';
import type { GazetteerSettings } from './settings.js';
import { SoundWriter } from './match/sound/writer.js';
import type { GazetteerSummary } from './store/gazetteer.js';
import { countWords, type TextWords } from './selection/text-words.js';
import { startingWeights } from './selection/weights.js';
import { ItemWriter } from './items/writer.js';
import { GazetteerWriter } from './store/writer.js';

/** No matching by sound: Latin uses English names as they are, and Han characters say too little of a sound. */
const NO_SOUND_SCRIPTS = ['Latin', 'Han'];

export interface GazetteerRequest extends InputFiles {
  lang: string;
  /** Unlabelled text, used to tell ordinary words from names. */
  text?: string[] | undefined;
  extract: Artifact<ExtractSummary>;
  settings: GazetteerSettings;
  /** Whether it is one language of a track, and so may be empty. */
  isMember?: boolean;
  /** Whether the guard has yet to check it. It may then be empty. */
  isCandidate?: boolean | undefined;
}

/** Each mention's key, with its last spelling in the corpus. */
function writtenMentions(sentences: readonly Sentence[]): Map<string, string> {
  const written = new Map<string, string>();
  for (const sentence of sentences)
    for (const { key, start, end } of mentionsOf(sentence))
      if (key) written.set(key, sentence.tokens.slice(start, end).join(' '));
  return written;
}

async function writeGazetteer(
  folder: string,
  inputs: GazetteerInputs & { text: TextWords },
  { lang, extract: source, settings }: GazetteerRequest,
  onProgress: OnProgress,
): Promise<GazetteerSummary> {
  const extract = new Extract(source.path);
  const writer = new GazetteerWriter(folder, lang, abbreviationsOf(inputs.sentences));
  const items = new ItemWriter(folder, lang);
  let sounds: SoundWriter | undefined;
  try {
    onProgress({ task: 'mapping classes to labels' });
    const mentioned = writtenMentions(settings.trainingMentions ? inputs.sentences : []);
    const learned = learnClasses(inputs, extract, source.summary, mentioned.keys());
    const { mapping, evidence } = learned;
    const parameters = fitParameters(inputs, learned, source, { text: inputs.text, minChance: settings.minChance });
    for (const name of Object.values(inputs.definitions).flatMap(examplesIn)) mentioned.set(normalForm(name), name);
    await writeMapping(folder, mapping, evidence, extract);
    await writeParameters(folder, parameters);
    if (settings.matchBySound && !NO_SOUND_SCRIPTS.includes(parameters.scripts[0] ?? 'Latin'))
      sounds = SoundWriter.create(folder, extract.labelPairs());

    const expansion = new Expansion(mapping, parameters, writer, sounds);
    let done = 0;
    let reported = -Infinity;
    for (const namings of extract.names()) {
      if (done - reported >= 10_000)
        onProgress({ task: 'expanding the classes', done: (reported = done), total: source.summary.names });
      expansion.add(namings[0]!.key, namings);
      items.add(namings, mapping);
      done += namings.length;
    }
    for (const [key, written] of mentioned) if (extract.keyFrom(key) !== key) expansion.add(key, [], written);
    writer.addAncestors(expansion.types, mapping.config.ancestry);
    for (const key of expansion.dropped) writer.addOrdinary(key);
    for (const word of ordinaryWords(parameters, lang, extract)) writer.addOrdinary(word);

    if (sounds) onProgress({ task: 'learning how English names are spelled' });
    const bySound =
      sounds?.finish(inputs.sentences, parameters, [...expansion.dropped, ...wordsTooCommonForSound(parameters)]) ?? 0;
    onProgress({ task: 'sorting the items' });
    items.finish();
    onProgress({ task: 'packing the gazetteer' });
    const counts = writer.finish((matcherWith) => chooseMatchOptions(matcherWith, lang, inputs.sentences, parameters));
    return {
      lang,
      ...counts,
      bySound,
      rules: sortedRecord(expansion.effects),
      meanings: expansion.meanings.toRecord((id) => extract.className(id)),
      userLabels: [...new Set([...Object.keys(inputs.definitions), ...Object.values(inputs.overrides)])].filter(
        (label) => label !== NO_LABEL,
      ),
      warnings: labelWarnings(inputs, mapping.scopes, extract, source.summary),
    };
  } finally {
    extract.close();
    writer.close();
    items.close();
    sounds?.close();
  }
}

/** The GAIN paper's section 3.2.1: look the mentions up, map their types to labels, expand, and de-noise. */
export async function buildGazetteer(
  context: StepContext,
  request: GazetteerRequest,
): Promise<Artifact<GazetteerSummary>> {
  const { lang, train, labels, settings } = request;
  const extract = await inNormalForm(context, request.extract);
  const given = await readInputs(context.home, lang, request);
  const text = await countWords(request.text ?? [], context.onProgress);
  const inputs = {
    lang,
    extract: [extract.summary.digest, extract.summary.hasDescriptions],
    given: hashValue({
      ...given,
      sentences: given.sentences.map(({ tokens, tags }) => [tokens, tags]),
      definitions: Object.entries(given.definitions).map(([label, terms]) => [
        label,
        terms.map(({ field, text }) => [field, text]),
      ]),
      text: [text.tokens, ...text.words],
      weights: startingWeights([]),
    }),
    settings,
  };
  const built = await produce(context, { kind: 'gazetteer', version: 5, inputs }, (folder) =>
    writeGazetteer(folder, { ...given, text }, { ...request, extract }, context.onProgress),
  );
  if (built.summary.entries === 0 && !request.isMember && !request.isCandidate) {
    const names = extract.summary.names - extract.summary.borrowed;
    throw new InputError({
      file: train ?? labels,
      cause: `none of Wikidata's ${names} names in ${lang} fits ${train ? "this corpus's labels and script" : labels ? 'these labels' : 'the priors'}`,
      fix: 'check that --lang is the language of the corpus, and that the dump has names in it; --labels says what unusual labels mean',
    });
  }
  return applyEdits(context, built);
}
