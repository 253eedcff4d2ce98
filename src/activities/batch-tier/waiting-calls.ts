// A call of the batch tier is a `callModel` activity that no worker holds. These read and end it through Temporal.
import { setTimeout as sleep } from 'node:timers/promises';
import { ActivityNotFoundError, type Client, type WorkflowExecutionDescription } from '@temporalio/client';
import { tsToMs } from '@temporalio/common';
import { abridgedResult } from '../../core/job/abridged.js';
import type { BatchHeader } from '../../core/job/batch.js';
import type { CallAddress } from '../../core/job/batch-tier.js';
import { type CallRequest, type CallResult, callActivityId, type Obstacle } from '../../core/job/calls.js';
import { HEADER_MEMO } from '../../core/job/contract.js';
import { jobIdOf } from '../../core/job/ids.js';
import type { RunHeader } from '../../core/job/record.js';
import { type HistoryEvent, latestEvents } from '../../temporal/history.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { isNotFound } from '../../temporal/not-found.js';
import { openExecution } from '../../temporal/open-rows.js';
import { firstPayload } from '../../temporal/payloads.js';
import { obstacleFailure } from '../heartbeat.js';

/** Two of Temporal's `PendingActivityState`s. */
const SCHEDULED = 1;
const STARTED = 2;
const LOOK_AGAIN_MS = 250;

export interface WaitingCall {
  address: CallAddress;
  /** Its place among the calls that were asked for. */
  index: number;
  request: CallRequest;
  /** In milliseconds since 1970. */
  scheduledAt: number;
}

type Placed = Pick<WaitingCall, 'address' | 'index'>;

/** Gives `work` each call whose activity has not ended, with its request from history. */
export function forEachWaiting(
  client: Client,
  calls: CallAddress[],
  work: (call: WaitingCall) => Promise<void> | void,
): Promise<void> {
  return forEachRun(calls, async (run, placed) => {
    const unread = new Map(placed.map((call) => [callActivityId(call.address.number), call]));
    const ended = new Set<string>();
    const waiting: WaitingCall[] = [];
    try {
      for await (const event of latestEvents(client, run)) {
        ended.add(String(activityEndedBy(event)));
        const scheduled = event.activityTaskScheduledEventAttributes;
        const call = unread.get(scheduled?.activityId ?? '');
        if (!call) continue;
        if (!ended.has(String(event.eventId))) {
          const request = await firstPayload<CallRequest>(client, scheduled?.input);
          waiting.push({ ...call, request, scheduledAt: tsToMs(event.eventTime) });
        }
        if (unread.delete(callActivityId(call.address.number)) && unread.size === 0) break;
      }
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
    await Promise.all(waiting.map(work));
  });
}

/**
 * The indexes of the calls that must not be sent, because they have ended or been cancelled, or their job has been
 * steered or stopped. Only an activity that has started can be failed, so this waits for those that have not.
 */
export async function unwantedAmong(client: Client, calls: CallAddress[], signal: AbortSignal): Promise<number[]> {
  // A stop takes a while to reach every row. Meanwhile, the calls of a batch that it has cancelled would be sent again.
  const isStopping = await isJobStopping(client, calls);
  const unwanted: number[] = [];
  await forEachRun(calls, async (run, placed) => {
    let description = await describeOpen(client, run);
    while (placed.some(({ address }) => stateOf(description, address) === SCHEDULED)) {
      await sleep(LOOK_AGAIN_MS, undefined, { signal });
      description = await describeOpen(client, run);
    }
    const sequence = (description?.memo?.[HEADER_MEMO] as RunHeader | undefined)?.sequence ?? 0;
    for (const { address, index } of placed)
      if (isStopping || stateOf(description, address) !== STARTED || sequence > address.sequence) unwanted.push(index);
  });
  return unwanted;
}

/** The calls are all of one job. */
async function isJobStopping(client: Client, [call]: CallAddress[]): Promise<boolean> {
  const job = call && (await openExecution(client, jobIdOf(call.workflowId)));
  return (job?.memo?.[HEADER_MEMO] as BatchHeader | undefined)?.isStopping === true;
}

/** Ends a call's activity, unless it has ended already. */
export async function endCall(
  client: Client,
  address: CallAddress,
  end: { result: CallResult } | { obstacle: Obstacle },
): Promise<void> {
  const { workflowId, runId, number } = address;
  const activity = { workflowId, runId, activityId: callActivityId(number) };
  try {
    if ('result' in end) await client.activity.complete(activity, abridgedResult(end.result));
    else await client.activity.fail(activity, obstacleFailure(end.obstacle));
  } catch (error) {
    // Temporal says the same of an activity that has ended and of one that has yet to start.
    if (!(error instanceof ActivityNotFoundError)) throw error;
    if (stateOf(await describeOpen(client, address), address) !== undefined) throw error;
  }
}

/** The input of a workflow that has closed without completing. */
export async function inputIfCutOff<Input>(client: Client, workflowId: string): Promise<Input | undefined> {
  try {
    const handle = client.workflow.getHandle(workflowId);
    if (['RUNNING', 'COMPLETED'].includes((await handle.describe()).status.name)) return undefined;
    const { events } = await handle.fetchHistory();
    return await firstPayload(client, events?.[0]?.workflowExecutionStartedEventAttributes?.input);
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

function forEachRun(calls: CallAddress[], work: (run: CallAddress, placed: Placed[]) => Promise<void>): Promise<void> {
  const byRun = new Map<string, [CallAddress, Placed[]]>();
  for (const [index, address] of calls.entries()) {
    const [, placed] = byRun.get(address.runId) ?? [];
    byRun.set(address.runId, [address, [...(placed ?? []), { address, index }]]);
  }
  return inParallel([...byRun.values()], (run) => work(...run));
}

async function describeOpen(
  client: Client,
  { workflowId, runId }: CallAddress,
): Promise<WorkflowExecutionDescription | undefined> {
  try {
    const description = await client.workflow.getHandle(workflowId, runId).describe();
    return description.status.name === 'RUNNING' ? description : undefined;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

function stateOf(run: WorkflowExecutionDescription | undefined, { number }: CallAddress): number | undefined {
  const id = callActivityId(number);
  return run?.raw.pendingActivities?.find(({ activityId }) => activityId === id)?.state ?? undefined;
}

/** The id of the event that scheduled the activity which this event ends. */
function activityEndedBy(event: HistoryEvent): unknown {
  const end =
    event.activityTaskCompletedEventAttributes ??
    event.activityTaskFailedEventAttributes ??
    event.activityTaskCanceledEventAttributes ??
    event.activityTaskTimedOutEventAttributes;
  return end?.scheduledEventId;
}
