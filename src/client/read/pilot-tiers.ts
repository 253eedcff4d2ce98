import type { Providers } from '../../config/providers.js';
import { lacksTier } from '../../config/service-tiers.js';
import { priceAt } from '../../core/budget/service-tiers.js';
import { type JobWork, timeIn } from '../../core/budget/tier-time.js';
import { costOf } from '../../core/budget/usage.js';
import type { CallRecord } from '../../core/job/record.js';
import { SERVICE_TIERS, type ServiceTier } from '../../core/settings/table.js';
import type { RunStore } from '../../store/store.js';

/** Enough for a mean, and few enough to read their calls at once. */
const MOST_RUNS = 100;

export interface TierForecast {
  /** The calls of one pass, and of one run, that follow one another. A panel's calls are one wait. */
  waits: { perPass: number; perRun: number };
  /** The mean time of a standard call, if the pilot made any. */
  callMs?: number;
  /** US dollars, or null if unknown, and milliseconds with the usual waits and with the longest. */
  tiers: Record<ServiceTier, { cost: number | null; likelyMs: number; mostMs: number }>;
}

/** Prices and times the calls of the runs that have ended in each tier, and scales them to the `work` that is left. */
export function forecastTiers(
  store: RunStore,
  sample: { id: string }[],
  work: Omit<JobWork, 'waits' | 'callMs'>,
  providers: Providers,
): TierForecast | undefined {
  const runs = sample.slice(0, MOST_RUNS).map(({ id }) => [...store.loggedCalls(id).values()]);
  const calls = runs.flat();
  if (calls.length === 0) return undefined;
  const later = runs.flatMap((run) => passesOf(run).filter(([call]) => call?.request.pass !== 0));
  const waits = { perPass: Math.round(mean(later.map(waitsIn)) ?? 0), perRun: mean(runs.map(waitsIn)) ?? 0 };
  const callMs = mean(calls.filter(({ request }) => !request.serviceTier).map(({ result }) => result.ms));
  const tiers = SERVICE_TIERS.map((tier) => {
    const served = calls.map(({ request }) => (lacksTier(request.model, tier, providers) ? 'standard' : tier));
    const costs = calls.map(({ request, result: { usage } }, index) => {
      // A cost that the provider stated is that of the tier which served the call.
      return usage && costOf({ ...usage, cost: undefined }, priceAt(request.price, served[index] ?? tier));
    });
    const perCall = costs.includes(null) ? undefined : mean(costs as number[]);
    const timeOf = (wait: 'likely' | 'most'): number =>
      timeIn(served.includes(tier) ? tier : 'standard', { ...work, waits: waits.perRun, callMs }, wait);
    const cost = perCall === undefined ? null : perCall * work.calls;
    return [tier, { cost, likelyMs: timeOf('likely'), mostMs: timeOf('most') }];
  });
  return { waits, callMs, tiers: Object.fromEntries(tiers) };
}

function passesOf(calls: CallRecord[]): CallRecord[][] {
  const passes = new Set(calls.map(({ request }) => request.pass));
  return [...passes].map((pass) => calls.filter(({ request }) => request.pass === pass));
}

function waitsIn(calls: CallRecord[]): number {
  const waitOf = ({ request: { role, pass, attempt, number } }: CallRecord): string =>
    role === 'judge' || role === 'evaluator' ? `${role} ${pass} ${attempt}` : String(number);
  return new Set(calls.map(waitOf)).size;
}

function mean(values: number[]): number | undefined {
  return values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : undefined;
}
