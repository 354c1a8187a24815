import { workflowInfo } from '@temporalio/workflow';

/** A run that was killed may still have children, so each run names its own. */
export const childId = (part: string): string =>
  `${workflowInfo().workflowId}-${part}-${workflowInfo().runId.slice(-8)}`;
