import { type Client, type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';
import type { BatchInput, Header } from '../core/job/batch.js';
import type { CallRequest, CallResult } from '../core/job/calls.js';
import { HEADER_MEMO, type RunInput } from '../core/job/contract.js';
import { jobIdOf } from '../core/job/ids.js';
import { type CallRecord, isFinished } from '../core/job/record.js';
import type { AnyCheckpoint, RunStore } from '../store/store.js';
import { isNotFound } from '../temporal/not-found.js';
import { firstPayload } from '../temporal/payloads.js';
import type { Session } from './session.js';

export interface Sighting {
  header: Header;
  description: WorkflowExecutionDescription;
  isOpen: boolean;
}

export function describeIfAny(client: Client, id: string): Promise<WorkflowExecutionDescription | null> {
  return client.workflow
    .getHandle(id)
    .describe()
    .catch((error) => {
      if (error instanceof WorkflowNotFoundError) return null;
      throw error;
    });
}

/** A job's header from its memo, which needs no worker. Null if Temporal does not have the job. */
export async function lookUp(client: Client, id: string): Promise<Sighting | null> {
  const description = await describeIfAny(client, id);
  const header = description && headerIn(description);
  return header && { header, description, isOpen: description.status.name === 'RUNNING' };
}

export function headerIn({ memo, status }: Pick<WorkflowExecutionDescription, 'memo' | 'status'>): Header | null {
  const header = memo?.[HEADER_MEMO] as Header | undefined;
  if (!header) return null;
  if (status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW' || isFinished(header.status)) return header;
  return {
    ...header,
    status: 'failed',
    parked: undefined,
    error: `Its workflow is ${status.name.toLowerCase()} in Temporal.`,
  };
}

/** Brings the store up to date with Temporal, which on a fleet holds the only record. */
export async function syncJob(session: Session, id: string): Promise<Header | null> {
  const { client } = await session.cluster();
  const sighting = await lookUp(client, id);
  if (!sighting || wasPruned(session, sighting.header)) return null;
  await fillStore(session.store, client, sighting);
  return sighting.header;
}

export function wasPruned({ store }: Session, { id, startedAt }: Header): boolean {
  const batchStart = jobIdOf(id) === id ? null : store.prunedStart(jobIdOf(id));
  return store.prunedStart(id) === startedAt || (batchStart !== null && !store.header(jobIdOf(id)));
}

export async function fillStore(store: RunStore, client: Client, { header, description }: Sighting): Promise<void> {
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
