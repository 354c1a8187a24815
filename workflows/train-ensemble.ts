import { executeChild } from '@temporalio/workflow';
import type { ModelRequest, ModelSummary } from '../src/model/build.js';
import type { Artifact } from '../src/platform/artifacts.js';
import { childId } from './children.js';
import { type EnsemblePlan, QUEUES, TRAIN_MEMBER } from './contract.js';
import { cpu, gpu } from './queues.js';

type MemberOrder = Omit<ModelRequest, 'train'> & { data: { path: string } };

/** One fold of one method. */
export async function trainMember(order: MemberOrder): Promise<{ id: string; path: string; seconds: number }> {
  const { id, path, seconds } = await gpu.trainModel(order);
  return { id, path, seconds };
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
  const trained = await Promise.all(members);
  const ensemble = await cpu.buildEnsemble(trained);
  return { ...ensemble, seconds: trained.reduce((total, { seconds }) => total + seconds, ensemble.seconds) };
}
