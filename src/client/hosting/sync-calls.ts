import type { Client } from '@temporalio/client';
import { BATCH_WORKFLOW, type Header } from '../../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW } from '../../core/job/contract.js';
import { isFinished } from '../../core/job/record.js';
import { labelOf } from '../../store/job-values.js';
import type { CallLabel } from '../../store/log/entries.js';
import type { RunStore } from '../../store/store.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { latestExecution } from './executions.js';
import type { ClusterCalls } from './hosting.js';
import { historyOf } from './job-history.js';
import { fillStore } from './sync.js';

/** Stores the record of every job that has been open since this time, and of all the rows of such a batch. */
export async function syncCalls(client: Client, store: RunStore, since: number): Promise<ClusterCalls> {
  const fetched = new Map<string, CallLabel[]>();
  const listed: Header[] = [];
  // Batches go first: a row is told from a pruned one, and gets its tags, by its batch's header.
  for (const type of [BATCH_WORKFLOW, RUN_WORKFLOW]) {
    const from = listed.reduce((earliest, { startedAt }) => Math.min(earliest, Date.parse(startedAt)), since);
    const { ids, headers } = await executionsSince(client, store, type, from);
    await inParallel(ids, async (id) => {
      const execution = await latestExecution(client, id);
      if (!execution || store.wasPruned(execution.header)) return;
      await fillStore(store, client, execution);
      const { status, runId } = execution.description;
      if (type === BATCH_WORKFLOW || status.name === 'COMPLETED') return;
      const history = await historyOf(client, id, runId);
      if (history) fetched.set(id, [...history.calls.values()].map(labelOf));
    });
    for (const header of headers) if (!store.wasPruned(header)) listed.push(header);
  }
  return { fetched, listed };
}

/** The ids whose records the store lacks, and the header of each execution. */
async function executionsSince(
  client: Client,
  store: RunStore,
  type: string,
  since: number,
): Promise<{ ids: string[]; headers: Header[] }> {
  const query = `WorkflowType = '${type}' AND (ExecutionStatus = 'Running' OR CloseTime >= '${new Date(since).toISOString()}')`;
  const ids = new Set<string>();
  const headers: Header[] = [];
  for await (const { workflowId, status, memo } of client.workflow.list({ query })) {
    // The execution that follows it is listed too.
    if (status.name === 'CONTINUED_AS_NEW') continue;
    const header = memo?.[HEADER_MEMO] as Header | undefined;
    if (header) headers.push(header);
    if (status.name !== 'COMPLETED' || !header || !isStored(store, header)) ids.add(workflowId);
  }
  return { ids: [...ids], headers };
}

function isStored(store: RunStore, { id, startedAt, sequence }: Header): boolean {
  const stored = store.header(id);
  return stored?.startedAt === startedAt && stored.sequence >= sequence && isFinished(stored.status);
}
