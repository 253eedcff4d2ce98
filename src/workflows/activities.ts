import { type ActivityOptions, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { RunActivities } from '../core/contract.js';

/** Activities beat from a timer, so this is how soon a killed worker's work is taken up again. */
const HEARTBEAT_TIMEOUT = '10s';

export const local = proxyLocalActivities<Pick<RunActivities, 'describeWorker' | 'saveCheckpoint'>>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

/** For work that is free, and so can be repeated after any fault. */
export function tools(
  summary: string,
): Pick<RunActivities, 'checkDraft' | 'describeVerifier' | 'verify' | 'testProgram' | 'actOnProject'> {
  return proxyActivities<RunActivities>({
    summary,
    startToCloseTimeout: '6h',
    heartbeatTimeout: HEARTBEAT_TIMEOUT,
    retry: { maximumInterval: '1m' },
  });
}

export const pages = proxyActivities<Pick<RunActivities, 'readPage' | 'dropPages'>>({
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
    // If the operator drops a provider's queue, nothing serves it: the workflow must ask for the route again.
    scheduleToStartTimeout: options.taskQueue ? '30m' : undefined,
    // A call that died with its worker may have been billed, so it returns to the workflow to be charged.
    retry: { nonRetryableErrorTypes: ['TemporalTimeout:Heartbeat', 'TemporalTimeout:StartToClose'] },
  });
}
