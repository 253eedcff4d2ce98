import type { Client } from '@temporalio/client';
import { settleEnd, settleEnds } from '../../activities/job-ends.js';
import type { BatchInput, Header } from '../../core/job/batch.js';
import type { CallRequest, CallResult } from '../../core/job/calls.js';
import type { RunInput } from '../../core/job/contract.js';
import { type CallRecord, isFinished } from '../../core/job/record.js';
import type { AnyCheckpoint, RunStore } from '../../store/store.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { isNotFound } from '../../temporal/not-found.js';
import { firstPayload } from '../../temporal/payloads.js';
import type { LazyConnection } from './connection.js';
import { type Execution, latestExecution } from './executions.js';

/** Brings the store up to date with Temporal, which on a cluster holds the only record. */
export async function syncJob(connection: LazyConnection, store: RunStore, id: string): Promise<Header | null> {
  const { client } = await connection.open();
  const execution = await latestExecution(client, id);
  if (!execution || store.wasPruned(execution.header)) return null;
  await fillStore(store, client, execution);
  return execution.header;
}

/** Stores the record of each of these runs whose workflow has closed. */
export async function syncClosedRuns(connection: LazyConnection, store: RunStore, ids: string[]): Promise<void> {
  const { client } = await connection.open();
  await inParallel(ids, async (id) => {
    const execution = await latestExecution(client, id);
    if (execution && !execution.isOpen) await fillStore(store, client, execution);
  });
}

export async function syncEnds(connection: LazyConnection, store: RunStore, ids: string[]): Promise<void> {
  await settleEnds((await connection.open()).client, store, ids);
}

export async function fillStore(store: RunStore, client: Client, { header, description }: Execution): Promise<void> {
  await settleEnd(client, store, header.id);
  let stored = store.header(header.id);
  if (stored && stored.startedAt !== header.startedAt) {
    // The id has been used again since that record was fetched. The old one is set aside, never lost.
    await store.setAside(stored);
    stored = null;
  }
  const have = stored?.sequence ?? -1;
  if (have < header.sequence) await readExecution(store, client, header.id, description.runId, have);
  const now = store.header(header.id);
  // A run that has no checkpoint yet, or that was terminated, has a header that no checkpoint holds.
  if (!now || (now.sequence === header.sequence && now.status !== header.status)) {
    await store.saveHeader(header);
  } else if (description.status.name === 'TERMINATED' && !isFinished(now.status)) {
    // The memo may be older than the last checkpoint.
    await store.saveHeader({ ...now, status: header.status, parked: undefined, error: header.error });
  }
}

/** Stores the checkpoints of one execution, after those of the earlier ones that the store lacks. */
async function readExecution(store: RunStore, client: Client, id: string, runId: string, have: number): Promise<void> {
  const { events } = await client.workflow.getHandle(id, runId).fetchHistory();
  const started = events?.[0]?.workflowExecutionStartedEventAttributes;
  const input = await firstPayload<RunInput | BatchInput>(client, started?.input);
  const carried = 'guidance' in input ? input : input.carried;
  const previous = started?.continuedExecutionRunId || carried?.previousRunId;
  if (previous && (carried?.header.sequence ?? 0) > have) {
    await readExecution(store, client, id, previous, have).catch((error) => {
      // Retention has ended for that execution, so the record starts later.
      if (!isNotFound(error)) throw error;
    });
  }
  await store.saveSpec(id, input.spec);

  const requests = new Map<string, CallRequest>();
  const calls = new Map<number, CallRecord>();
  for (const event of events ?? []) {
    const scheduled = event.activityTaskScheduledEventAttributes;
    const completed = event.activityTaskCompletedEventAttributes;
    const request = requests.get(String(completed?.scheduledEventId));
    if (scheduled?.activityType?.name === 'callModel') {
      requests.set(String(event.eventId), await firstPayload(client, scheduled.input));
    } else if (request) {
      calls.set(request.number, { request, result: await firstPayload<CallResult>(client, completed?.result) });
    } else if (event.markerRecordedEventAttributes) {
      const result = await firstPayload<AnyCheckpoint | undefined>(
        client,
        event.markerRecordedEventAttributes.details?.result,
      );
      if (!result?.header || result.header.sequence <= have) continue;
      for (const call of 'calls' in result ? result.calls.flatMap((number) => calls.get(number) ?? []) : [])
        store.saveCall(id, call);
      await store.save(result);
    }
  }
}
