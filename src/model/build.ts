import { statSync } from 'node:fs';
import { hashCorpus, readTaggedCorpus, readTrainingCorpus, requireSize } from '../corpus/files.js';
import type { Fold } from '../corpus/held-out.js';
import { originalsOf, sourcesOf } from '../corpus/provenance.js';
import { labelsOf, type TaggedSentence } from '../corpus/sentence.js';
import { isLowerCased } from '../corpus/style.js';
import type { Matcher } from '../gazetteer/match/matcher.js';
import { type GazetteerSummary, withGazetteer } from '../gazetteer/store/gazetteer.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { explainMemory } from '../platform/damage/memory.js';
import { InputError } from '../platform/errors.js';
import { revisionIn } from '../platform/network/hub.js';
import { ensureTensorflowRuntime } from '../platform/native/tensorflow-runtime.js';
import { keyOfTokens } from '../text/normal-form.js';
import type { TextStyle } from '../text/tokens.js';
import { withEncoder } from './encoder-choice.js';
import { FEATURE_VERSION } from './input/batch.js';
import type { TrainingInput } from './input/dataset.js';
import { readLabelledText } from './input/partial-labels.js';
import { type EnsembleCard, type ModelCard, readCard, type TrainingRecord, writeCard } from './card.js';
import { encoderIdentity, fetchEncoder } from './pretrained/hub.js';
import { MEMORY_FIX, type RequestedSettings } from './settings.js';
import { continuedRecord } from './training-record.js';

/** A part of the unlabelled text, with the labels that the gazetteer or a model gave it. */
type LabelledText = Pick<Artifact<{ labels: string[]; style: TextStyle }>, 'id' | 'path' | 'summary'>;

export interface ModelRequest {
  /** It may have no sentences if there is `text`. */
  train: string;
  text?: LabelledText[] | undefined;
  /** A model to go on from, which has the same method and labels. */
  start?: Pick<Artifact<unknown>, 'id' | 'path'> | undefined;
  /** The share of its minutes to take, if that is enough to read the corpus once. The rest is for later rounds. */
  minutesShare?: number | undefined;
  /** The default is the gazetteer's. */
  lang?: string;
  /** A baseline needs none. */
  gazetteer: Artifact<GazetteerSummary> | undefined;
  settings: RequestedSettings;
  seed: number;
  fold?: Fold | undefined;
}

export interface ModelSummary extends Pick<ModelCard, 'sources' | 'settings' | 'training'> {
  /** `trainings` is by method and then by fold. A searched model has none. */
  ensemble?: Pick<EnsembleCard, 'methods' | 'fittedOn'> & { trainings: TrainingRecord[][] };
}

export function checkLabels(labels: readonly string[], gazetteer: Artifact<GazetteerSummary>, corpus: string): void {
  const listed = Object.keys(gazetteer.summary.labels);
  if (labels.some((label) => listed.includes(label))) return;
  throw new InputError({
    file: corpus,
    cause: `the corpus's labels (${labels.join(', ')}) are not the gazetteer's (${listed.join(', ')})`,
    fix: 'build the gazetteer from this corpus, or name its lists after these labels',
  });
}

function checkCorpus(sentences: readonly TaggedSentence[], { train: file, gazetteer, fold }: ModelRequest): void {
  if (gazetteer) checkLabels(labelsOf(sentences), gazetteer, file);
  const distinct = new Set(originalsOf(sentences).map(({ tokens }) => keyOfTokens(tokens))).size;
  if (fold && fold.count > distinct)
    throw new InputError({
      file,
      cause: `${distinct} different sentences cannot make ${fold.count} folds`,
      fix: 'ask for fewer',
    });
}

async function readTrainingData(request: ModelRequest): Promise<Pick<TrainingInput, 'sentences' | 'text'>> {
  const { train, text: parts = [] } = request;
  const text = parts[0] && { ...parts[0].summary, sentences: parts.flatMap(({ path }) => readLabelledText(path)) };
  if (text && statSync(train).size === 0) return { sentences: [], text };
  const sentences = text ? await readTaggedCorpus(train) : requireSize(await readTrainingCorpus(train), train);
  if (!text || originalsOf(sentences).length > 0) checkCorpus(sentences, request);
  return { sentences, text };
}

/** Trains a model, or resumes an interrupted run of the same request. */
export async function buildModel(context: StepContext, request: ModelRequest): Promise<Artifact<ModelSummary>> {
  const { home, onProgress } = context;
  const { train, start, minutesShare, settings: requested, seed, fold } = request;
  const { lang = request.gazetteer!.summary.lang } = request;
  const gazetteer = requested.strategy === 'baseline' ? undefined : request.gazetteer;
  const { sentences, text } = await readTrainingData({ ...request, gazetteer });
  const lowerCase = text?.style.lowerCase ?? isLowerCased(originalsOf(sentences).map(({ tokens }) => tokens));
  const settings = withEncoder(requested, { lang, lowerCase });
  const inputs = {
    lang,
    train: await hashCorpus(train),
    gazetteer: gazetteer?.id,
    settings: { ...settings, encoder: await encoderIdentity(settings.encoder) },
    seed,
    fold,
    text: text && request.text!.map(({ id }) => id),
    start: start?.id,
    minutesShare,
  };
  return produce(context, { kind: 'model', version: 5, inputs }, async (folder, scratch) => {
    const pretrained = await fetchEncoder(settings.encoder, onProgress);
    await ensureTensorflowRuntime(onProgress);
    const { trainNetwork } = await import('./training/train-network.js');
    const from = { encoderFolder: start?.path ?? pretrained, isContinued: start !== undefined };
    const job = { ...from, sentences, text, fold, settings, minutesShare, seed, folder, scratch, onProgress };
    const trainWith = (match: Matcher): ReturnType<typeof trainNetwork> =>
      trainNetwork({ ...job, match }).catch((error: unknown) => Promise.reject(explainMemory(error, MEMORY_FIX)));
    const trained = await (gazetteer
      ? withGazetteer(gazetteer.path, (store) => trainWith(settings.hideMatches ? store.matchAsIfUnseen : store.match))
      : trainWith(() => []));
    const earlier = start && (readCard(start.path) as ModelCard);
    if (earlier) trained.training = continuedRecord(earlier.training, trained.training);
    const sources = sourcesOf([...sentences, ...(text?.sentences ?? [])], earlier?.sources);
    await writeCard(folder, {
      lang,
      gazetteer: gazetteer ? { version: gazetteer.id, home } : null,
      sources,
      features: FEATURE_VERSION,
      encoderRevision: revisionIn(pretrained),
      seed,
      fold,
      ...trained,
    });
    return { sources, settings: trained.settings, training: trained.training };
  });
}
