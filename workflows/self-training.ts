import type { StepActivities } from '../activities/steps.js';
import type { TextSample } from '../src/augment/unlabelled/sample.js';
import type { LabelledPart } from '../src/augment/unlabelled/label-part.js';
import type { ModelRequest, ModelSummary } from '../src/model/build.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { Round } from '../src/report/findings.js';

type Model = Artifact<ModelSummary>;

const ROUNDS = 3;
/** The first model's share of the minutes, unless one pass over the corpus needs more. */
const FIRST_SHARE = 0.4;
/** With less of the minutes left than this, the rounds would be too short to help. */
const MIN_SHARE_LEFT = 0.2;
/** In macro-F1. The rounds go on while a gain this large is within chance of the measured one. */
const WORTHWHILE_GAIN = 0.015;

export interface SelfTrainingPlan extends Required<Pick<ModelRequest, 'settings' | 'seed'>> {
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

const stepsOf = ({ summary }: Model): number => summary.training.integrationSteps;

const heldOutF1 = ({ summary: { training } }: Model): number | null =>
  training.evaluations.find(({ step }) => step === training.chosenStep)?.f1 ?? null;

/** Whether to keep the student, and whether to go on from it. A few held-out mentions can show only a large change. */
export function judgeRound(before: number | null, after: number | null, mentions: number): Record<'isKept' | 'goesOn', boolean> {
  if (before === null || after === null) return { isKept: true, goesOn: true };
  const highestGain = after - before + 0.5 / Math.sqrt(mentions);
  return { isKept: highestGain >= 0, goesOn: highestGain >= WORTHWHILE_GAIN };
}

/**
 * Trains a first model. In each round, the model so far then labels a part of the text that it has never seen, and
 * goes on training with it. With no corpus, the gazetteer labels a part for the first model.
 */
export async function selfTrain(
  { cpu, gpu }: Record<'cpu' | 'gpu', StepActivities>,
  { sample, hasCorpus, ...request }: SelfTrainingPlan,
): Promise<SelfTraining> {
  const { gazetteer, settings, seed } = request;
  const count = Math.min(ROUNDS + Number(!hasCorpus), sample.summary.step.kept);
  const text = hasCorpus ? [] : [await cpu.labelPart({ sample, gazetteer, part: { index: 0, count } })];
  let model = await gpu.trainModel({ ...request, text, minutesShare: FIRST_SHARE });
  let { seconds } = model;
  const sentences = text[0]?.summary.sentences ?? 0;
  const rounds: Round[] = [{ sentences, f1: heldOutF1(model), isKept: true, steps: stepsOf(model) }];

  const left = settings.minutes && settings.minutes - model.summary.training.plannedMinutes!;
  if (settings.minutes && left! < MIN_SHARE_LEFT * settings.minutes) {
    const warning = 'the corpus took nearly all the minutes, so the text was not learned from: raise --minutes';
    return { model, text, rounds, warnings: [warning] };
  }
  for (let index = Number(!hasCorpus); index < count; index++) {
    const teacher = { id: model.id, path: model.path };
    const minutes = left && left / ROUNDS;
    const part = await gpu.labelPart({ sample, gazetteer, part: { index, count }, teacher, minutes });
    const student = await gpu.trainModel({
      ...request,
      text: [part],
      start: teacher,
      seed: seed + index + 1,
      settings: { ...model.summary.settings, adaptationEpochs: 0, epochs: 1, minutes: minutes && minutes - part.summary.minutes },
    });
    seconds += part.seconds + student.seconds;
    const { isKept, goesOn } = judgeRound(heldOutF1(model), heldOutF1(student), student.summary.training.heldOutMentions!);
    rounds.push({ sentences: part.summary.sentences, f1: heldOutF1(student), isKept, steps: stepsOf(student) - stepsOf(model) });
    if (isKept) {
      model = student;
      text.push(part);
    }
    if (!goesOn) break;
  }
  return { model: { ...model, seconds }, text, rounds, warnings: [] };
}
