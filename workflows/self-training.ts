import type { StepActivities } from '../activities/steps.js';
import type { LabelledPart } from '../src/augment/unlabelled/label-part.js';
import type { TextSample } from '../src/augment/unlabelled/sample.js';
import type { ModelRequest, ModelSummary } from '../src/model/build.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { Round } from '../src/report/findings.js';

type Model = Artifact<ModelSummary>;
type Queues = Record<'cpu' | 'gpu', StepActivities>;

/** The second round already adds little. */
const ROUNDS = 2;
/** The first model's share of the minutes, unless one pass over the corpus needs more. */
const FIRST_SHARE = 0.5;
/** With less of the minutes left than this, the rounds would be too short to help. */
const MIN_SHARE_LEFT = 0.2;
/** With no corpus, the gazetteer labels this share of the text. */
const GAZETTEER_SHARE = 0.5;
/** With more passes over the gazetteer's labels, a model would learn its mistakes too. */
const GAZETTEER_EPOCHS = 2;
/** In macro-F1. The rounds go on while a gain this large is within chance of the measured one. */
const WORTHWHILE_GAIN = 0.015;

export interface SelfTrainingPlan extends Pick<ModelRequest, 'settings' | 'seed'> {
  data: { path: string };
  gazetteer: NonNullable<ModelRequest['gazetteer']>;
  sample: TextSample;
  hasCorpus: boolean;
}

export interface SelfTraining {
  model: Model;
  /** The parts of the text that the model learned from. */
  text: LabelledPart[];
  rounds: Round[];
  warnings: string[];
}

const heldOutF1 = ({ summary: { training } }: Model): number | null =>
  training.evaluations.find(({ step }) => step === training.chosenStep)?.f1 ?? null;

const stepsOf = ({ summary }: Model): number => summary.training.integrationSteps;

/** Whether to keep the student, and whether to go on from it. A few held-out mentions can show only a large change. */
export function judgeRound(
  before: number | null,
  after: number | null,
  mentions: number,
): Record<'isKept' | 'goesOn', boolean> {
  if (before === null || after === null) return { isKept: true, goesOn: true };
  const highestGain = after - before + 0.5 / Math.sqrt(mentions);
  return { isKept: highestGain >= 0, goesOn: highestGain >= WORTHWHILE_GAIN };
}

/** It learns from the generated data, and from the corpus or else from the gazetteer's labels for the text up to `end`. */
async function trainFirst(
  { cpu, gpu }: Queues,
  { sample, hasCorpus, ...request }: SelfTrainingPlan,
  end: number,
): Promise<SelfTraining> {
  const { gazetteer, settings } = request;
  const part = hasCorpus ? undefined : await cpu.labelPart({ sample, gazetteer, part: { start: 0, end } });
  const model = await gpu.trainModel({
    ...request,
    ...(part && { text: [part], settings: { ...settings, epochs: Math.min(settings.epochs, GAZETTEER_EPOCHS) } }),
    minutesShare: sample.summary.step.kept > end ? FIRST_SHARE : undefined,
  });
  const round = { sentences: part?.summary.sentences ?? 0, steps: stepsOf(model), f1: heldOutF1(model), isKept: true };
  const warnings = [
    ...(sample.summary.step.kept === 0
      ? ['the text has no sentence that the corpora lack, so nothing was learned from it']
      : []),
    ...(part?.summary.hasMentions === false
      ? ['the gazetteer matches no name in the text: check that --lang is its language']
      : []),
  ];
  return { model, text: part ? [part] : [], rounds: [round], warnings };
}

/** In each round, the model so far labels a part of the text that it has never seen, and goes on training with it. */
export async function selfTrain(queues: Queues, plan: SelfTrainingPlan): Promise<SelfTraining> {
  const { sample, hasCorpus, ...request } = plan;
  const { gazetteer, settings, seed } = request;
  const size = sample.summary.step.kept;
  const first = hasCorpus ? 0 : Math.ceil(GAZETTEER_SHARE * size);
  const state = await trainFirst(queues, plan, first);

  const left = settings.minutes && settings.minutes - state.model.summary.training.plannedMinutes!;
  if (settings.minutes && left! < MIN_SHARE_LEFT * settings.minutes) {
    const warning =
      'the first model took nearly all the minutes, so it was not self-trained on the text: raise --minutes';
    return size > first ? { ...state, warnings: [...state.warnings, warning] } : state;
  }
  const minutes = left && left / ROUNDS;
  const partSize = Math.ceil((size - first) / ROUNDS);
  for (let start = first; start < size; start += partSize) {
    const { model } = state;
    const teacher = { id: model.id, path: model.path };
    const part = await queues.gpu.labelPart({
      sample,
      gazetteer,
      part: { start, end: start + partSize },
      teacher,
      minutes,
    });
    const onePass = { adaptationEpochs: 0, epochs: 1, minutes: minutes && minutes - part.summary.minutes };
    const student = await queues.gpu.trainModel({
      ...request,
      text: [part],
      start: teacher,
      // So that the other sentences come in a new order.
      seed: seed + state.rounds.length,
      settings: { ...model.summary.settings, ...onePass },
    });
    const f1 = heldOutF1(student);
    const { isKept, goesOn } = judgeRound(heldOutF1(model), f1, student.summary.training.heldOutMentions!);
    state.rounds.push({ sentences: part.summary.sentences, steps: stepsOf(student) - stepsOf(model), f1, isKept });
    state.model = { ...(isKept ? student : model), seconds: model.seconds + part.seconds + student.seconds };
    if (isKept) state.text.push(part);
    if (!goesOn) break;
  }
  return state;
}
