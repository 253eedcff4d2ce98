import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { BatchTierActivities } from '../../core/job/batch-tier.js';

const STEP = { startToCloseTimeout: '2h', heartbeatTimeout: '10s' } as const;

export const { startCollector } = proxyLocalActivities<BatchTierActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

/** Each of these is safe to repeat. */
export const { screenCalls, prepareBatch, findBatch, awaitBatch, deliverAnswers, handBack, removeBatch } =
  proxyActivities<BatchTierActivities>({ ...STEP, retry: { maximumInterval: '1m' } });

export const { createBatch } = proxyActivities<BatchTierActivities>({ ...STEP, retry: { maximumAttempts: 1 } });
