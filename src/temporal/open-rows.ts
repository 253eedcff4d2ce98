import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import type { Header } from '../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW } from '../core/job/contract.js';
import { rowRunId } from '../core/job/ids.js';
import { inParallel } from './in-parallel.js';
import { isNotFound } from './not-found.js';
import { terminateIfOpen } from './terminate.js';

const ROWS_AT_A_TIME = 100;

/**
 * The ids of the rows that a job may have under way. Temporal lists only those that this execution started, and the
 * header only those that had started when it was written.
 */
export function rowsUnderWay({ workflowId, memo, raw }: WorkflowExecutionDescription): string[] {
  const header = memo?.[HEADER_MEMO] as Header | undefined;
  if (header?.kind !== 'batch') return [];
  const children = (raw.pendingChildren ?? []).filter(({ workflowTypeName }) => workflowTypeName === RUN_WORKFLOW);
  return [
    ...new Set([
      ...header.active.map((key) => rowRunId(workflowId, key)),
      ...children.map((child) => child.workflowId ?? ''),
    ]),
  ];
}

/** The workflow's latest execution, if it has not closed. */
export async function openExecution(client: Client, id: string): Promise<WorkflowExecutionDescription | undefined> {
  const latest = await client.workflow.getHandle(id).describe().catch(ignoreNotFound);
  return latest && isOpen(latest) ? latest : undefined;
}

/** Terminates the rows that a terminated or deleted batch has left running. Gives the batch instead if it is open. */
export async function endRowsOfClosedBatch(
  client: Client,
  id: string,
): Promise<WorkflowExecutionDescription | undefined> {
  const batch = await client.workflow.getHandle(id).describe().catch(ignoreNotFound);
  if (batch && isOpen(batch)) return batch;
  const ids = batch ? rowsUnderWay(batch) : await listOpenRows(client, id);
  while (ids.length > 0) {
    const rows: WorkflowExecutionDescription[] = [];
    await inParallel(ids.splice(0, ROWS_AT_A_TIME), async (row) => {
      const open = await openExecution(client, row);
      if (open) rows.push(open);
    });
    // Whoever starts the batch again has ended its rows first, so those that are open now are new.
    const startedAgain = rows.length > 0 && (await openExecution(client, id));
    if (startedAgain) return startedAgain;
    await inParallel(rows, (row) =>
      terminateIfOpen(
        client.workflow.getHandle(row.workflowId, undefined, { firstExecutionRunId: firstRunIdOf(row) }),
        'Its batch was terminated.',
      ),
    );
  }
}

export function firstRunIdOf({ raw }: WorkflowExecutionDescription): string | undefined {
  return raw.workflowExecutionInfo?.firstRunId || undefined;
}

/** From Temporal's index, which may be a moment behind. Nothing else names the rows of a deleted batch. */
async function listOpenRows(client: Client, batchId: string): Promise<string[]> {
  const query = `ParentWorkflowId = ${JSON.stringify(batchId)} AND WorkflowType = '${RUN_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  const ids: string[] = [];
  for await (const { workflowId } of client.workflow.list({ query })) ids.push(workflowId);
  return ids;
}

function isOpen({ status }: WorkflowExecutionDescription): boolean {
  return status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
}

function ignoreNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}
