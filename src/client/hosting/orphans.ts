import { isDeepStrictEqual } from 'node:util';
import { ActivityNotFoundError, type Client, type WorkflowExecutionDescription } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { obstacleFailure } from '../../activities/heartbeat.js';
import { type CallRequest, type CallResult, callActivityId, wasWaiting } from '../../core/job/calls.js';
import { MAX_PAYLOAD_BYTES, payloadBytes } from '../../core/limits.js';
import type { RunStore } from '../../store/store.js';
import { latestEvents } from '../../temporal/history.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { rowsUnderWay } from '../../temporal/open-rows.js';
import { firstPayload } from '../../temporal/payloads.js';
import type { PendingActivity } from '../../temporal/pending-activity.js';
import { describeIfAny } from './executions.js';

/** Temporal's `PendingActivityState`s in which a worker holds the activity: started, and asked to cancel. */
const HELD_BY_A_WORKER = [2, 3];

/**
 * Ends the activities that a dead worker left started, in a job and in its rows, so that none waits for its heartbeat
 * to time out. The caller must hold the job's worker lock, and must not be polling yet.
 */
export async function endOrphanedActivities(client: Client, store: RunStore, id: string): Promise<void> {
  const description = await describeIfAny(client, id);
  if (description?.status.name !== 'RUNNING') return;
  const { workflowId, runId, raw } = description;
  const orphans = (raw.pendingActivities ?? []).filter(isHeld);
  const answers = await loggedAnswers(client, store, description, orphans.filter(isCall));
  const sent = orphans.some(isCall) ? [...store.sentCalls(workflowId).keys()].map(callActivityId) : [];
  await inParallel(orphans, async (orphan) => {
    const activity = { workflowId, runId, activityId: orphan.activityId ?? '' };
    const answer = answers.get(activity.activityId);
    try {
      if (answer) await client.activity.complete(activity, answer);
      else await client.activity.fail(activity, await failureOf(client, orphan, sent));
    } catch (error) {
      // The activity has timed out meanwhile.
      if (!(error instanceof ActivityNotFoundError)) throw error;
    }
  });
  await inParallel(rowsUnderWay(description), (row) => endOrphanedActivities(client, store, row));
}

/** A call of the batch tier has no heartbeat: it is started, but waits at its provider. */
function isHeld(activity: PendingActivity): boolean {
  const isBatched = isCall(activity) && !Number(activity.activityOptions?.heartbeatTimeout?.seconds ?? 0);
  return HELD_BY_A_WORKER.includes(activity.state ?? 0) && !isBatched;
}

function isCall({ activityType }: PendingActivity): boolean {
  return activityType?.name === 'callModel';
}

/** By activity id, the answers that the worker logged for exactly these requests but did not live to report. */
async function loggedAnswers(
  client: Client,
  store: RunStore,
  description: WorkflowExecutionDescription,
  calls: PendingActivity[],
): Promise<Map<string, CallResult>> {
  const answers = new Map<string, CallResult>();
  const logged = calls.length > 0 ? store.loggedCalls(description.workflowId) : undefined;
  if (!logged?.size) return answers;
  const unread = new Set(calls.map(({ activityId }) => activityId));
  for await (const { activityTaskScheduledEventAttributes: scheduled } of latestEvents(client, description)) {
    if (!scheduled?.activityId || !unread.delete(scheduled.activityId)) continue;
    const request = await firstPayload<CallRequest>(client, scheduled.input);
    const call = logged.get(request.number);
    if (call && isDeepStrictEqual(call.request, request) && payloadBytes(call.result) <= MAX_PAYLOAD_BYTES)
      answers.set(scheduled.activityId, call.result);
    if (unread.size === 0) break;
  }
  return answers;
}

async function failureOf(client: Client, orphan: PendingActivity, sent: string[]): Promise<ApplicationFailure> {
  const message = 'its worker died';
  if (!isCall(orphan)) return ApplicationFailure.create({ type: 'WorkerDied', message, nextRetryDelay: 1 });
  // A late heartbeat can say that a call is waiting when it has just been sent.
  const isUnsent =
    wasWaiting(await firstPayload(client, orphan.heartbeatDetails)) && !sent.includes(orphan.activityId ?? '');
  return obstacleFailure(
    isUnsent
      ? { action: 'again', message: 'The worker died before the call was sent.', retryInMs: 0 }
      : { action: 'lost', message, retryInMs: 0, outageMs: 0 },
  );
}
