// What the workflows and activities of the batch tier say to each other. A "provider batch" is one batch at a
// provider's Batch API, as against the batch of rows that a user starts.
import type { BatchRoute, Obstacle } from './calls.js';

export const COLLECTOR_WORKFLOW = 'autoreasonCollector';

export function collectorId(jobId: string): string {
  return `${jobId}/calls`;
}

/** The type of a step's failure that will not pass by itself, as when the key is refused. */
export const REFUSED = 'Refused';

export const WITHDRAWN: Obstacle = { action: 'again', message: 'The call was taken back.', retryInMs: 0 };

/** Names a call that waits for its answer. Its prompt stays in its run's history, and is read from there. */
export interface CallAddress {
  workflowId: string;
  runId: string;
  number: number;
  /** As in its request. */
  sequence: number;
}

export interface ProviderBatchInput {
  /** The collector's workflow id. */
  collector: string;
  model: string;
  route: BatchRoute;
  calls: CallAddress[];
  /** After a try: the most calls to send at once, and the setbacks and the wait since the last success. */
  size?: number;
  setbacks?: number;
  waitedMs?: number;
}

/** One try at sending calls of one model together. */
export interface BatchOrder {
  /** Unique to the try. It goes into every request's `custom_id`. */
  name: string;
  model: string;
  calls: CallAddress[];
}

/** What is known of an order at its provider, as far as it got. */
export interface ProviderObjects {
  name: string;
  mark?: string;
  id?: string;
}

/** Why the provider has not taken a batch. Nothing of it is billed. */
export type Setback =
  /** It may be taken later. */
  | { setback: 'wait'; message: string; waitMs?: number }
  /** The provider's queue has no room for so many calls. */
  | { setback: 'too-large'; message: string }
  | { setback: 'obstacle'; obstacle: Obstacle };

export interface BatchTierActivities {
  /** A local activity. It does nothing if the collector is running. */
  startCollector(workflowId: string): Promise<void>;
  /** Hands back the calls whose runs have been steered or stopped. Gives the indexes of all that are not to be sent. */
  screenCalls(calls: CallAddress[]): Promise<number[]>;
  /** Does all that is safe to repeat. The `mark` is what `findBatch` will know the batch by. */
  prepareBatch(order: BatchOrder): Promise<{ mark: string } | Setback>;
  /** Must not be retried: after a failure, the batch may or may not exist. */
  createBatch(order: BatchOrder, mark: string): Promise<{ id: string } | Setback>;
  /** The id of the batch that a failed `createBatch` made, or null if it made none. */
  findBatch(order: BatchOrder, mark: string): Promise<string | null>;
  /** Is retried until the batch has ended. Gives a setback if the provider ran none of it. */
  awaitBatch(model: string, id: string, options: { cancel: boolean }): Promise<Setback | null>;
  /** Completes each call with its answer, or hands it back. */
  deliverAnswers(order: BatchOrder, id: string, options: { wasWithdrawn: boolean }): Promise<void>;
  /** Fails each call's activity with this obstacle, for its run to handle. */
  handBack(calls: CallAddress[], obstacle: Obstacle): Promise<void>;
  /** Hands back, as lost, calls whose batch may still be at work. */
  giveUp(calls: CallAddress[], why: string): Promise<void>;
  /** Gives up the calls of a provider batch's workflow that has closed, unless it ended them itself. */
  giveUpStranded(workflowId: string): Promise<void>;
  /** Removes from the provider all that an order has left there. */
  removeBatch(model: string, objects: ProviderObjects): Promise<void>;
}
