import { bioTagSet, tagsOf } from '../../corpus/tags.js';
import { type GazetteerSummary, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { type ModelCard, readCard } from '../../model/card.js';
import { costsOf } from '../../model/cost.js';
import { withTagger } from '../../model/inference/open.js';
import { type PartlyTagged, type TagWeights, writeLabelledText } from '../../model/input/partial-labels.js';
import { SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import { loadTokenizer } from '../../model/input/sub-words.js';
import { readEncoderConfig } from '../../model/pretrained/encoder-config.js';
import { type Artifact, produce, type StepContext } from '../../platform/artifacts.js';
import { chunks, mean } from '../../platform/collections.js';
import type { TextStyle } from '../../text/tokens.js';
import { fewOf, type Sample } from '../summary.js';
import { labelByGazetteer } from './match-weights.js';
import { readSample, type TextSample } from './sample.js';

const X = (): Record<string, number> => JSON.parse(process.env.X_T ?? '{}') as Record<string, number>;
/** Of a round's minutes, for labelling the text and learning from it. The rest is for the labelled sentences. */
const TEXT_SHARE = 0.75;
const LENGTH_SAMPLE = 500;

export interface PartRequest {
  sample: TextSample;
  /** The sample is dealt into `count` parts, so that no teacher labels a sentence that it learned from. */
  part: { index: number; count: number };
  gazetteer: Artifact<GazetteerSummary>;
  /** Without one, the gazetteer alone gives the labels. */
  teacher?: Pick<Artifact<unknown>, 'id' | 'path'> | undefined;
  /** The round's. A teacher labels no more than it can then learn from. */
  minutes?: number | null;
  most?: number;
}

export type LabelledPart = Artifact<{
  sentences: number;
  labels: string[];
  style: TextStyle;
  /** The estimate of the labelling's time on two cores. */
  minutes: number;
  samples: Sample[];
}>;

/** How many minutes a model takes to label one of these sentences, and to learn from one. */
async function minutesPerSentence(folder: string, sentences: readonly string[][]): Promise<Record<'labelling' | 'learning', number>> {
  const { settings } = readCard(folder) as ModelCard;
  const costs = costsOf(readEncoderConfig(folder), settings);
  const split = await (await loadTokenizer(folder)).split(sentences.slice(0, LENGTH_SAMPLE));
  const length = 2 + mean(split.map((words) => words.flat().length));
  return {
    labelling: costs.reading(length) / 60,
    learning: costs.step(settings.batchSize * length) / settings.batchSize / 60,
  };
}

function weighMarginals(given: Float64Array, tags: readonly string[]): TagWeights {
  const x = X();
  const marginals = given.map((value, tag) => (tag === 0 ? value * (x.o ?? 1) : value));
  const top = Math.max(...marginals);
  const weights = tags.map((tag, index) => [tag, Number(((marginals[index]! / top) ** (x.gamma ?? 1)).toFixed(2))] as const);
  return Object.fromEntries(weights.filter(([, weight]) => weight > 0));
}

function labelByTeacher(context: StepContext, sentences: readonly string[][], folder: string): Promise<PartlyTagged[]> {
  return withTagger(context, folder, async (tagger) => {
    const tags = bioTagSet(tagger.card.labels);
    const labelled: PartlyTagged[] = [];
    for (const batch of chunks(sentences, SENTENCES_AT_ONCE)) {
      context.onProgress({ task: 'labelling the text', done: labelled.length, total: sentences.length });
      (await tagger.predict(batch)).forEach(({ spans, marginals }, index) => {
        const tokens = batch[index]!;
        const tagWeights = marginals().map((word) => weighMarginals(word, tags));
        labelled.push({ tokens, tags: tagsOf(spans, tokens.length), tagWeights });
      });
    }
    return labelled;
  });
}

export function labelPart(context: StepContext, request: PartRequest): Promise<LabelledPart> {
  const { sample, part, gazetteer, teacher, minutes } = request;
  const inputs = { sample: sample.id, part, gazetteer: gazetteer.id, teacher: teacher?.id, minutes, most: request.most, X: teacher && X(), W: process.env.X_W, H: process.env.X_HIDE };
  return produce(context, { kind: 'text', version: 1, inputs }, async (folder) => {
    const all = readSample(sample).filter((_, index) => index % part.count === part.index);
    const each = teacher && (await minutesPerSentence(teacher.path, all));
    const most = each && minutes ? Math.ceil((TEXT_SHARE * minutes) / (each.labelling + each.learning)) : request.most;
    const sentences = all.slice(0, most);
    const labelled = await (teacher
      ? labelByTeacher(context, sentences, teacher.path)
      : withGazetteer(gazetteer.path, (opened) => labelByGazetteer(sentences, opened)));
    await writeLabelledText(folder, labelled.map((sentence) => ({ ...sentence, kind: 'text' })));
    return {
      sentences: sentences.length,
      labels: teacher ? readCard(teacher.path).labels : Object.keys(gazetteer.summary.labels),
      style: sample.summary.style,
      minutes: sentences.length * (each?.labelling ?? 0),
      samples: fewOf(labelled, part.index),
    };
  });
}
