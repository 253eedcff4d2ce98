import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import { type BatchTierActivities, REFUSED } from '../../core/job/batch-tier.js';

const STEP = { startToCloseTimeout: '2h', heartbeatTimeout: '10s' } as const;

export const { startCollector } = proxyLocalActivities<BatchTierActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

/** For the steps that are safe to repeat. */
export const patient = proxyActivities<BatchTierActivities>({ ...STEP, retry: { maximumInterval: '1m' } });

/** The same steps, while a run that has been stopped waits for them. At two seconds each, the tries outlast a cancellation. */
export const bounded = proxyActivities<BatchTierActivities>({
  ...STEP,
  retry: { maximumInterval: '2s', maximumAttempts: 360, nonRetryableErrorTypes: [REFUSED] },
});

export const { createBatch } = proxyActivities<BatchTierActivities>({ ...STEP, retry: { maximumAttempts: 1 } });
