import { DEFAULT_CONCURRENCY } from '../job/batch.js';
import type { ServiceTier } from '../settings/table.js';

/** Assumed until a call has been timed: a page, from a model that writes 50 tokens a second. */
export const ASSUMED_CALL_MS = 30_000;
/** What Temporal and the worker add to a call. */
const OVERHEAD_MS = 250;
/** Assumed where a provider's limits are not set. */
const CALLS_AT_ONCE = 100;
const REQUESTS_PER_MINUTE = 3000;

export interface Work {
  /** The calls that must follow one another. */
  waits: number;
  calls: number;
  callMs?: number;
}

/** About how long standard calls take: one after another, or as fast as the provider's limits let them all through. */
export function liveTimeMs(
  { waits, calls, callMs = ASSUMED_CALL_MS }: Work,
  limits: { maxConcurrent?: number; requestsPerMinute?: number } = {},
): number {
  const { maxConcurrent = CALLS_AT_ONCE, requestsPerMinute = REQUESTS_PER_MINUTE } = limits;
  const eachMs = callMs + OVERHEAD_MS;
  return Math.max(waits * eachMs, (calls * eachMs) / maxConcurrent, (calls * 60_000) / requestsPerMinute);
}

/** What a cheaper tier adds to each wait, by providers' own guides: usually, and at most. */
export const TIER_WAIT_MS: Record<ServiceTier, { likely: number; most: number }> = {
  standard: { likely: 0, most: 0 },
  flex: { likely: 5 * 60_000, most: 15 * 60_000 },
  batch: { likely: 3_600_000, most: 24 * 3_600_000 },
};

export interface JobWork {
  runs: number;
  /** Of one run. */
  waits: number;
  /** Of all runs. */
  calls: number;
  callMs?: number;
  /** The job's tier, and the runs at once that it has there if that is set. Another kind of tier has its default. */
  tier: ServiceTier;
  concurrency?: number;
  requestsPerMinute?: number;
}

/** About how long a job takes in a tier, if each wait is as long as usual, or as long as it may be. */
export function timeIn(tier: ServiceTier, work: JobWork, wait: 'likely' | 'most'): number {
  const { runs, waits, calls, callMs = ASSUMED_CALL_MS, requestsPerMinute = Number.POSITIVE_INFINITY } = work;
  const isBatch = tier === 'batch';
  const concurrency = isBatch === (work.tier === 'batch') ? work.concurrency : undefined;
  const rounds = Math.ceil(runs / (concurrency ?? (isBatch ? Math.max(1, runs) : DEFAULT_CONCURRENCY)));
  const waitMs = TIER_WAIT_MS[tier][wait] + (isBatch ? 0 : callMs);
  return Math.round(Math.max(rounds * waits * waitMs, isBatch ? 0 : (calls / requestsPerMinute) * 60_000));
}
