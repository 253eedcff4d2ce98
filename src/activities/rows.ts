import { ApplicationFailure, getClient } from '@temporalio/activity';
import { type Client, WorkflowFailedError } from '@temporalio/client';
import type { ClosedRow, RowActivities } from '../core/job/batch.js';
import type { RowOutcome } from '../core/job/contract.js';
import { rowRunId } from '../core/job/ids.js';
import { inParallel } from '../temporal/in-parallel.js';
import { isNotFound } from '../temporal/not-found.js';
import { endRowsOfClosedBatch, openExecution } from '../temporal/open-rows.js';
import { beating } from './heartbeat.js';

export const rowActivities: RowActivities = {
  async findClosedRows(batchId, keys, withOutcomes) {
    const client = getClient();
    const closed: ClosedRow[] = [];
    await inParallel(keys, async (key) => {
      const id = rowRunId(batchId, key);
      if (await openExecution(client, id)) return;
      closed.push({ key, outcome: withOutcomes ? await outcomeOf(client, id) : undefined });
    });
    return closed;
  },

  endOrphanedRows: (batchId) =>
    beating(async () => {
      if (await endRowsOfClosedBatch(getClient(), batchId)) return;
      const message = 'The batch has continued as new, and will relieve this watchdog.';
      throw ApplicationFailure.create({ type: 'BatchIsOpen', message, category: 'BENIGN' });
    }),
};

async function outcomeOf(client: Client, id: string): Promise<RowOutcome | undefined> {
  try {
    return await client.workflow.getHandle(id).result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError || isNotFound(error))) throw error;
    const { cause } = error as Error;
    return cause instanceof ApplicationFailure ? (cause.details?.[0] as RowOutcome | undefined) : undefined;
  }
}
