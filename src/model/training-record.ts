import { chunks, mean, sortedRecord, sum, tally } from '../platform/collections.js';
import type { TrainingRecord } from './card.js';

const CURVE_POINTS = 60;

/** The mean loss of each of a few equal parts of the steps. */
export function curveOf(losses: readonly number[]): number[] {
  return chunks(losses, Math.ceil(losses.length / CURVE_POINTS) || 1).map((part) => Number(mean(part).toPrecision(4)));
}

/** Each kind of data's share of all these runs' steps. */
export function joinDataShares(records: readonly TrainingRecord[]): Record<string, number> {
  const steps = sum(records.map(({ integrationSteps }) => integrationSteps));
  const shares = new Map<string, number>();
  for (const { dataShares = {}, integrationSteps } of records)
    for (const [kind, share] of Object.entries(dataShares)) tally(shares, kind, (share * integrationSteps) / steps);
  return sortedRecord([...shares].map(([kind, share]) => [kind, Number(share.toFixed(4))] as const));
}

/** A loss for each step again. */
function lossesOf({ curves: { integration }, integrationSteps }: TrainingRecord): number[] {
  const lossAt = (step: number): number => integration[Math.floor((step * integration.length) / integrationSteps)]!;
  return Array.from({ length: integrationSteps }, (_, step) => lossAt(step));
}

/** The record of a model that went on from another, with the steps of both. */
export function continuedRecord(earlier: TrainingRecord, later: TrainingRecord): TrainingRecord {
  const before = earlier.integrationSteps;
  return {
    ...later,
    adaptationSteps: earlier.adaptationSteps,
    integrationSteps: before + later.integrationSteps,
    evaluations: [
      ...earlier.evaluations,
      ...later.evaluations.map(({ step, ...rest }) => ({ ...rest, step: before + step })),
    ],
    curves: { ...earlier.curves, integration: curveOf([earlier, later].flatMap(lossesOf)) },
    dataShares: joinDataShares([earlier, later]),
    chosenStep: before + later.chosenStep,
    seconds: earlier.seconds + later.seconds,
    plannedMinutes: Number((earlier.plannedMinutes! + later.plannedMinutes!).toPrecision(4)),
  };
}
