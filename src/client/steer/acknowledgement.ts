import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Header } from '../../core/job/batch.js';
import { SEND_WITHIN_MS } from '../../core/job/calls.js';
import { rowsUnderWay } from '../../temporal/open-rows.js';
import { type Execution, latestExecution } from '../hosting/executions.js';

/** Longer than a killed worker's workflow task takes to time out. */
export const ACKNOWLEDGE_WITHIN_MS = 20_000;
const POLL_MS = 100;
/** For a request's way to its provider, and for clocks that differ. */
const MARGIN_MS = 500;

/**
 * Waits until a job and each of its rows has taken in the signal that was sent after `before`, and then until no call
 * from before that can still be sent. False if no worker has taken it in time.
 */
export async function untilSteered(client: Client, before: Header, sendsNoCalls: boolean): Promise<boolean> {
  const counted = before.steerings ?? 0;
  for (const deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const job = await latestExecution(client, before.id);
    if (!job?.isOpen) return true;
    const hasCounted = countOf(job) > counted;
    // Release 1.0 keeps no count, but a workflow with no task pending has handled every signal.
    if (!hasCounted && job.description.raw.pendingWorkflowTask) continue;
    const rows = await untilRowsCount(client, job, hasCounted ? rowsUnderWay(job.description) : []);
    if (!rows) return false;
    if ((hasPendingCalls(job) || rows.haveCalls) && !sendsNoCalls) await sleep(SEND_WITHIN_MS + MARGIN_MS);
    return true;
  }
  return false;
}

/** Thousands of rows take minutes, in any order, so the wait lasts for as long as they grow fewer. Null if they do not. */
async function untilRowsCount(client: Client, batch: Execution, ids: string[]): Promise<{ haveCalls: boolean } | null> {
  const left = new Set(ids);
  let haveCalls = false;
  for (let deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const { size } = left;
    // A row that is closed or unknown may be one that the batch is still starting.
    const now = size > 0 ? await latestExecution(client, batch.header.id) : null;
    const children = new Set(now?.description.raw.pendingChildren?.map(({ workflowId }) => workflowId));
    for (const id of left) {
      const row = await latestExecution(client, id);
      if (row?.isOpen ? countOf(row) < countOf(batch) : children.has(id)) continue;
      left.delete(id);
      haveCalls ||= row?.isOpen === true && hasPendingCalls(row);
    }
    if (left.size === 0) return { haveCalls };
    if (left.size < size) deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS;
  }
  return null;
}

function countOf({ header }: Execution): number {
  return header.steerings ?? 0;
}

function hasPendingCalls({ description }: Execution): boolean {
  return (description.raw.pendingActivities ?? []).length > 0;
}
