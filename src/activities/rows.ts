import { ApplicationFailure, getClient } from '@temporalio/activity';
import { type Client, WorkflowFailedError } from '@temporalio/client';
import type { ClosedRow, RowActivities } from '../core/job/batch.js';
import { outcomeInFailure, type RowOutcome } from '../core/job/contract.js';
import { rowRunId } from '../core/job/ids.js';
import { inParallel } from '../temporal/in-parallel.js';
import { isNotFound } from '../temporal/not-found.js';
import { endRowsOfClosedBatch, firstRunIdOf, openExecution } from '../temporal/open-rows.js';
import { terminateIfOpen } from '../temporal/terminate.js';
import { parkingOnSetupError } from './heartbeat.js';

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

  endOrphanedRows: (batchId, firstRunId) =>
    parkingOnSetupError(async () => {
      const open = await endRowsOfClosedBatch(getClient(), batchId);
      // A batch that has been started again has a watchdog of its own.
      if (!open || (firstRunIdOf(open) ?? firstRunId) !== firstRunId) return;
      const message = 'The batch has continued as new, and will relieve this watchdog.';
      throw ApplicationFailure.create({ type: 'BatchIsOpen', message, category: 'BENIGN' });
    }),

  endWatchdog: (id) => terminateIfOpen(getClient().workflow.getHandle(id), 'Its batch has relieved it.'),
};

async function outcomeOf(client: Client, id: string): Promise<RowOutcome | undefined> {
  try {
    return await client.workflow.getHandle(id).result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError || isNotFound(error))) throw error;
    return outcomeInFailure(error);
  }
}
