import { defineSignal, getExternalWorkflowHandle, type SignalDefinition } from '@temporalio/workflow';
import type { CallAddress } from '../../core/job/batch-tier.js';
import type { BatchRoute } from '../../core/job/calls.js';

export interface QueuedCall {
  address: CallAddress;
  model: string;
  route: BatchRoute;
  bytes: number;
}

export interface Withdrawal {
  runId: string;
  /** The run is ending. If not, it only has no more time for this tier. */
  isStopped: boolean;
}

/** From a run to its job's collector. */
export const queueCalls = defineSignal<[calls: QueuedCall[]]>('queueCalls');
/** These executions have cancelled their calls. From a run to the collector, and from there to each provider batch. */
export const withdrawCalls = defineSignal<[runs: Withdrawal[]]>('withdrawCalls');
/** No run waits for an answer any more. From a job to its collector, and from there to each provider batch. */
export const jobEnds = defineSignal('jobEnds');
/** From a provider batch to the collector. */
export const batchEnded = defineSignal<[workflowId: string]>('batchEnded');

/** False if the workflow is not running. */
export function trySignal<Args extends unknown[]>(
  workflowId: string,
  signal: SignalDefinition<Args>,
  ...args: Args
): Promise<boolean> {
  return getExternalWorkflowHandle(workflowId)
    .signal(signal, ...args)
    .then(
      () => true,
      () => false,
    );
}
