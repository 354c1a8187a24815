import { executeChild } from '@temporalio/workflow';
import type { ModelRequest, ModelSummary } from '../src/model/build.js';
import type { Artifact } from '../src/platform/artifacts.js';
import { childId } from './children.js';
import { type EnsemblePlan, QUEUES, TRAIN_MEMBER } from './contract.js';
import { cpu, gpu } from './queues.js';

type Trained = Pick<Artifact<unknown>, 'id' | 'path' | 'seconds'>;
type MemberOrder = Omit<ModelRequest, 'train'> & { data: { path: string } };

/** One fold of one method. */
export async function trainMember(order: MemberOrder): Promise<Trained> {
  const { id, path, seconds } = await gpu.trainModel(order);
  return { id, path, seconds };
}

/** The ensemble's time includes its members'. */
export async function joinModels(trained: readonly Trained[]): Promise<Artifact<ModelSummary>> {
  const ensemble = await cpu.buildEnsemble(trained);
  return { ...ensemble, seconds: trained.reduce((total, { seconds }) => total + seconds, ensemble.seconds) };
}

/** All members start at once, and the workers of the `gpu` queue take as many as they have room for. */
export async function trainEnsemble(
  { methods, folds }: EnsemblePlan,
  order: Omit<MemberOrder, 'settings'>,
): Promise<Artifact<ModelSummary>> {
  const members = methods.flatMap((settings, method) =>
    Array.from({ length: folds }, (_, index) =>
      executeChild<typeof trainMember>(TRAIN_MEMBER, {
        taskQueue: QUEUES.gpu,
        workflowId: childId(`method-${method + 1}-fold-${index + 1}`),
        args: [{ ...order, settings, ...(folds > 1 && { fold: { index, count: folds } }) }],
      }),
    ),
  );
  return joinModels(await Promise.all(members));
}
