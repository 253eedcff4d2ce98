import { ApplicationFailure, getClient } from '@temporalio/activity';
import type { RowOrder } from '../core/job/batch.js';
import { isNotFound } from '../temporal/not-found.js';
import { firstPayload } from '../temporal/payloads.js';
import { terminateIfOpen } from '../temporal/terminate.js';

export async function readPage(workflowId: string): Promise<RowOrder[]> {
  const client = getClient();
  const history = await client.workflow
    .getHandle(workflowId)
    .fetchHistory()
    .catch((error) => {
      if (!isNotFound(error)) throw error;
      throw ApplicationFailure.nonRetryable(
        `The page ${workflowId} has been deleted. Run the batch command again.`,
        'PageMissing',
      );
    });
  return firstPayload(client, history.events?.[0]?.workflowExecutionStartedEventAttributes?.input);
}

export async function dropPages(workflowIds: string[]): Promise<void> {
  const { workflow } = getClient();
  await Promise.all(
    workflowIds.map((id) => terminateIfOpen(workflow.getHandle(id), 'Its batch has no further use for it.')),
  );
}
