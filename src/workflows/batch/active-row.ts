import type { ChildWorkflowHandle } from '@temporalio/workflow';
import type { Usage } from '../../core/budget/usage.js';
import type { RowKey } from '../../core/job/batch.js';
import type { Park } from '../../core/job/calls.js';
import type { RowOutcome, RunInput } from '../../core/job/contract.js';
import type { Outbox } from '../outbox.js';

export type RowWorkflow = (input: RunInput) => Promise<RowOutcome>;

export interface ActiveRow {
  key: RowKey;
  id: string;
  startedAt: number;
  outbox: Outbox;
  /** Set if this execution started it. Temporal tells no other of its end. */
  child?: Promise<ChildWorkflowHandle<RowWorkflow>>;
  /** It will signal its end. */
  reportsEnd: boolean;
  parked?: Park;
  /** Of a row that had ended before. It is not carried, so the row's outcome has it too. */
  usageBefore?: Usage;
}
