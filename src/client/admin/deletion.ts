import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { isNotFound } from '../../temporal/not-found.js';

export interface ExecutionId {
  workflowId: string;
  runId: string;
}

const POLL_MS = 100;
/** How long the server may take over one execution, after the one before it. */
const PATIENCE_MS = 10_000;

/** Temporal deletes it in the background. */
export async function deleteExecution(client: Client, workflowExecution: ExecutionId): Promise<void> {
  await client.workflowService
    .deleteWorkflowExecution({ namespace: client.options.namespace, workflowExecution })
    .catch((error) => {
      if (!isNotFound(error)) throw error;
    });
}

/** Waits until Temporal has deleted them, or seems to have put that off. */
export async function untilDeleted(client: Client, executions: ExecutionId[]): Promise<void> {
  for (const { workflowId, runId } of executions) {
    const isGone = (): Promise<boolean> =>
      client.workflow
        .getHandle(workflowId, runId)
        .describe()
        .then(() => false, isNotFound);
    for (const deadline = Date.now() + PATIENCE_MS; !(await isGone()); await sleep(POLL_MS))
      if (Date.now() > deadline) return;
  }
}
