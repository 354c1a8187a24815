import { type GazetteerSummary, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { type ModelCard, readCard } from '../../model/card.js';
import { costsOf } from '../../model/cost.js';
import { withTagger } from '../../model/inference/open.js';
import { type PartlyTagged, writeLabelledText } from '../../model/input/partial-labels.js';
import { loadTokenizer } from '../../model/input/sub-words.js';
import { readEncoderConfig } from '../../model/pretrained/encoder-config.js';
import { type Artifact, produce, type StepContext } from '../../platform/artifacts.js';
import { mean } from '../../platform/collections.js';
import type { TextStyle } from '../../text/tokens.js';
import { fewOf, type Sample } from '../summary.js';
import { labelByGazetteer } from './match-weights.js';
import { REPLACED_SHARE, replaceNames } from './replace.js';
import { readSample, type TextSample } from './sample.js';
import { labelByTeacher } from './teacher-weights.js';

/** Of a round's minutes, for labelling the text and learning from it. The rest is for the other sentences. */
const MINUTES_FOR_TEXT = 0.7;
const LENGTH_SAMPLE = 500;

export interface PartRequest {
  sample: TextSample;
  /** Positions in the sample. Parts never overlap, so no teacher labels a sentence that it learned from. */
  part: { start: number; end: number };
  gazetteer: Artifact<GazetteerSummary>;
  /** Without one, the gazetteer alone gives the labels. */
  teacher?: Pick<Artifact<unknown>, 'id' | 'path'>;
  /** The round's. A teacher labels no more than it can then learn from. */
  minutes?: number | null;
}

export type LabelledPart = Artifact<{
  sentences: number;
  hasMentions: boolean;
  labels: string[];
  style: TextStyle;
  /** The estimate of the labelling's time on two cores. */
  minutes: number;
  samples: Sample[];
}>;

interface Labelling extends Pick<LabelledPart['summary'], 'labels' | 'minutes'> {
  labelled: PartlyTagged[];
  replaced: PartlyTagged[];
}

/** How many minutes a model takes to label one of these sentences, and to learn from one. */
async function minutesPerSentence(
  folder: string,
  sentences: readonly string[][],
): Promise<Record<'labelling' | 'learning', number>> {
  const { settings } = readCard(folder) as ModelCard;
  const costs = costsOf(readEncoderConfig(folder), settings);
  const split = await (await loadTokenizer(folder)).split(sentences.slice(0, LENGTH_SAMPLE));
  const length = 2 + mean(split.map((words) => words.flat().length));
  return {
    labelling: ((1 + REPLACED_SHARE) * costs.reading(length)) / 60,
    learning: costs.step(settings.batchSize * length) / settings.batchSize / 60,
  };
}

async function byTeacher(
  context: StepContext,
  all: string[][],
  folder: string,
  { gazetteer, part, minutes }: PartRequest,
): Promise<Labelling> {
  const { labelling, learning } = await minutesPerSentence(folder, all);
  const sentences = minutes ? all.slice(0, Math.ceil((MINUTES_FOR_TEXT * minutes) / (labelling + learning))) : all;
  return withTagger(context, folder, async (teacher) => {
    const labelled = await labelByTeacher(sentences, teacher, context.onProgress);
    const replaced = await replaceNames(context.home, labelled, { gazetteer, teacher, seed: part.start });
    return { labelled, replaced, labels: teacher.card.labels, minutes: sentences.length * labelling };
  });
}

function byGazetteer(sentences: string[][], folder: string): Promise<Labelling> {
  return withGazetteer(folder, (gazetteer) => ({
    labelled: labelByGazetteer(sentences, gazetteer),
    replaced: [],
    labels: gazetteer.labels,
    minutes: 0,
  }));
}

/** Gives a part of the sample partial labels. */
export function labelPart(context: StepContext, request: PartRequest): Promise<LabelledPart> {
  const { sample, part, gazetteer, teacher, minutes } = request;
  const inputs = { sample: sample.id, part, gazetteer: gazetteer.id, teacher: teacher?.id, minutes };
  return produce(context, { kind: 'text', version: 1, inputs }, async (folder) => {
    context.onProgress({ task: 'labelling the text' });
    const sentences = readSample(sample).slice(part.start, part.end);
    const { labelled, replaced, ...rest } = await (teacher
      ? byTeacher(context, sentences, teacher.path, request)
      : byGazetteer(sentences, gazetteer.path));
    await writeLabelledText(folder, { text: labelled, 'text-wiki': replaced });
    const named = labelled.filter(({ tags }) => tags.some((tag) => tag !== 'O'));
    const samples = fewOf(named, part.start);
    return { ...rest, sentences: labelled.length, hasMentions: named.length > 0, style: sample.summary.style, samples };
  });
}
