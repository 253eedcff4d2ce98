import type { Client } from '@temporalio/client';
import { DRAFT, restore, wholeResult } from '../../core/job/abridged.js';
import type { BatchInput } from '../../core/job/batch.js';
import { type CallRequest, type CallResult, callActivityId } from '../../core/job/calls.js';
import type { RunInput } from '../../core/job/contract.js';
import type { CallRecord } from '../../core/job/record.js';
import type { AnyCheckpoint } from '../../store/store.js';
import type { HistoryEvent } from '../../temporal/history.js';
import { isNotFound } from '../../temporal/not-found.js';
import { firstPayload } from '../../temporal/payloads.js';

/** The part of a job's record that one execution's history holds. */
export interface JobHistory {
  spec: object;
  /** The sequence of the header that the execution began with. */
  firstSequence: number;
  previousRunId?: string;
  checkpoints: AnyCheckpoint[];
  /** The answered calls, by number. */
  calls: Map<number, CallRecord>;
}

/** Null if Temporal no longer has the execution. */
export async function historyOf(client: Client, id: string, runId: string): Promise<JobHistory | null> {
  const history = await client.workflow
    .getHandle(id, runId)
    .fetchHistory()
    .catch((error) => {
      if (!isNotFound(error)) throw error;
    });
  if (!history?.events) return null;
  const { input, firstSequence, previousRunId } = await startOf(client, history.events[0]);

  const requests = new Map<string, CallRequest>();
  const calls = new Map<number, CallRecord>();
  const checkpoints: AnyCheckpoint[] = [];
  const sources = new Map([[DRAFT, input.spec.draft ?? '']]);
  for (const event of history.events) {
    const scheduled = event.activityTaskScheduledEventAttributes;
    const completed = event.activityTaskCompletedEventAttributes;
    const marker = event.markerRecordedEventAttributes;
    const request = requests.get(String(completed?.scheduledEventId));
    if (scheduled?.activityType?.name === 'callModel') {
      requests.set(String(event.eventId), await firstPayload(client, scheduled.input));
    } else if (request) {
      const result = wholeResult(await firstPayload<CallResult>(client, completed?.result));
      calls.set(request.number, { request, result });
      sources.set(callActivityId(request.number), result.reply);
    } else if (marker) {
      const result = await firstPayload<AnyCheckpoint | undefined>(client, marker.details?.result);
      if (result?.header) checkpoints.push(restore(result, sources));
    }
  }
  return { spec: input.spec, firstSequence, previousRunId, checkpoints, calls };
}

/** The execution that this one follows. Undefined if there is none, or Temporal no longer has this one. */
export async function previousRunIdOf(client: Client, id: string, runId: string): Promise<string | undefined> {
  const request = { namespace: client.options.namespace, execution: { workflowId: id, runId }, maximumPageSize: 1 };
  const page = await client.workflowService.getWorkflowExecutionHistory(request).catch((error) => {
    if (!isNotFound(error)) throw error;
  });
  const first = page?.history?.events?.[0];
  return first && (await startOf(client, first)).previousRunId;
}

async function startOf(
  client: Client,
  first?: HistoryEvent,
): Promise<Pick<JobHistory, 'firstSequence' | 'previousRunId'> & { input: RunInput | BatchInput }> {
  const started = first?.workflowExecutionStartedEventAttributes;
  const input = await firstPayload<RunInput | BatchInput>(client, started?.input);
  const carried = 'guidance' in input ? input : input.carried;
  return {
    input,
    firstSequence: carried?.header.sequence ?? 0,
    previousRunId: started?.continuedExecutionRunId || carried?.previousRunId,
  };
}
