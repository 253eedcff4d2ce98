import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import type { Header } from '../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW } from '../core/job/contract.js';
import { rowRunId } from '../core/job/ids.js';
import { inParallel } from './in-parallel.js';
import { isNotFound } from './not-found.js';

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

/** Terminates the rows that a terminated batch has left running. False if the batch is open. */
export async function endRowsOfClosedBatch(client: Client, id: string): Promise<boolean> {
  const batch = await client.workflow.getHandle(id).describe().catch(ignoreNotFound);
  if (batch && isOpen(batch)) return false;
  const ids = batch ? rowsUnderWay(batch) : [];
  while (ids.length > 0) {
    const rows: WorkflowExecutionDescription[] = [];
    await inParallel(ids.splice(0, ROWS_AT_A_TIME), async (row) => {
      const open = await openExecution(client, row);
      if (open) rows.push(open);
    });
    // Whoever starts the batch again has ended its rows first, so those that are open now are new.
    if (rows.length > 0 && (await openExecution(client, id))) return true;
    await inParallel(rows, ({ workflowId, raw }) =>
      client.workflow
        .getHandle(workflowId, undefined, { firstExecutionRunId: raw.workflowExecutionInfo?.firstRunId ?? undefined })
        .terminate('Its batch was terminated.')
        .catch(ignoreNotFound),
    );
  }
  return true;
}

function isOpen({ status }: WorkflowExecutionDescription): boolean {
  return status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
}

function ignoreNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}
