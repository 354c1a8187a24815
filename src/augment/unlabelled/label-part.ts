import { type GazetteerSummary, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { type ModelCard, readCard } from '../../model/card.js';
import { costsOf } from '../../model/cost.js';
import { withTagger } from '../../model/inference/open.js';
import { writeLabelledText } from '../../model/input/partial-labels.js';
import { loadTokenizer } from '../../model/input/sub-words.js';
import { readEncoderConfig } from '../../model/pretrained/encoder-config.js';
import { type Artifact, produce, type StepContext } from '../../platform/artifacts.js';
import { mean } from '../../platform/collections.js';
import type { TextStyle } from '../../text/tokens.js';
import { fewOf, type Sample } from '../summary.js';
import { labelByGazetteer } from './match-weights.js';
import { replaceNames } from './replace.js';
import { readSample, type TextSample } from './sample.js';
import { labelByTeacher } from './teacher-weights.js';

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

export function labelPart(context: StepContext, request: PartRequest): Promise<LabelledPart> {
  const { sample, part, gazetteer, teacher, minutes } = request;
  const inputs = { sample: sample.id, part, gazetteer: gazetteer.id, teacher: teacher?.id, minutes, most: request.most, v: teacher && (process.env.X_NOREP ? 2 : 3), W: process.env.X_W, H: process.env.X_HIDE };
  return produce(context, { kind: 'text', version: 1, inputs }, async (folder) => {
    const all = readSample(sample).filter((_, index) => index % part.count === part.index);
    const each = teacher && (await minutesPerSentence(teacher.path, all));
    const most = each && minutes ? Math.ceil((TEXT_SHARE * minutes) / (each.labelling + each.learning)) : request.most;
    const { rates } = sample.summary;
    const sentences = all.slice(0, most);
    const { labelled, replaced } = teacher
      ? await withTagger(context, teacher.path, async (tagger) => {
          const labelled = await labelByTeacher(sentences, tagger, rates && new Map(rates), context.onProgress);
          return { labelled, replaced: process.env.X_NOREP ? [] : await replaceNames(context.home, labelled, { gazetteer, teacher: tagger, seed: part.index }) };
        })
      : { labelled: await withGazetteer(gazetteer.path, (opened) => labelByGazetteer(sentences, opened)), replaced: [] };
    await writeLabelledText(folder, [
      ...labelled.map((sentence) => ({ ...sentence, kind: 'text' })),
      ...replaced.map(({ tokens, tags }) => ({ tokens, tags, kind: 'text-wiki' })),
    ]);
    return {
      sentences: sentences.length,
      labels: teacher ? readCard(teacher.path).labels : Object.keys(gazetteer.summary.labels),
      style: sample.summary.style,
      minutes: sentences.length * (each?.labelling ?? 0),
      samples: fewOf(labelled, part.index),
    };
  });
}
