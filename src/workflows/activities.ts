import { type ActivityOptions, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { RunActivities } from '../core/job/activities.js';

/** Activities beat from a timer, so this is how soon a killed worker's work is taken up again. */
const HEARTBEAT_TIMEOUT = '10s';

/** Ending a job needs only these, so a worker that calls no model can do it. */
export const local = proxyLocalActivities<
  Pick<RunActivities, 'describeWorker' | 'recordValue' | 'saveCheckpoint' | 'dropPages'>
>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

/** A tool's activity. It costs nothing, so it is retried until `runTool` parks or fails the run. */
export function toolActivity<Run extends (...args: never) => Promise<unknown>>(name: string, summary: string): Run {
  const activities = proxyActivities({
    summary,
    startToCloseTimeout: '6h',
    heartbeatTimeout: HEARTBEAT_TIMEOUT,
    retry: { maximumInterval: '1m' },
  });
  return activities[name] as unknown as Run;
}

export const pages = proxyActivities<Pick<RunActivities, 'readPage'>>({
  startToCloseTimeout: '10s',
  retry: { maximumInterval: '1m' },
});

export function models(
  options: Pick<ActivityOptions, 'activityId' | 'summary' | 'taskQueue'>,
): Pick<RunActivities, 'callModel'> {
  return proxyActivities<RunActivities>({
    ...options,
    // A call may wait long for its rate limit. The activity holds the deadline of the call itself.
    startToCloseTimeout: '7d',
    heartbeatTimeout: HEARTBEAT_TIMEOUT,
    // Only the activity knows whether a call that is cancelled had been sent, and so must be charged.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    // If the operator drops a provider's queue, nothing serves it: the workflow must ask for the route again.
    scheduleToStartTimeout: options.taskQueue ? '30m' : undefined,
    // A call that died with its worker may have been billed, so it returns to the workflow to be charged.
    retry: { nonRetryableErrorTypes: ['TemporalTimeout:Heartbeat', 'TemporalTimeout:StartToClose'] },
  });
}

/** The activity of a call in the batch tier. No worker holds it while it waits, so it has no heartbeat. */
export function batchedModels(
  options: Pick<ActivityOptions, 'activityId' | 'summary'>,
): Pick<RunActivities, 'callModel'> {
  return proxyActivities<RunActivities>({
    ...options,
    // Providers keep a batch's results no longer than this.
    startToCloseTimeout: '32d',
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    retry: { nonRetryableErrorTypes: ['TemporalTimeout:StartToClose'] },
  });
}
