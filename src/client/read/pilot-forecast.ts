import { type Providers, slowestLimit } from '../../config/providers.js';
import { totalTokens, type Usage } from '../../core/budget/usage.js';
import type { BatchHeader } from '../../core/job/batch.js';
import { wasCutShort } from '../../core/job/record.js';
import { namedModels } from '../../core/settings/models.js';
import { settingOf } from '../../core/settings/settings.js';
import { bootstrapInterval } from '../../core/statistics/bootstrap.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import { forecastTiers, type TierForecast } from './pilot-tiers.js';

/** What the rows that have not run are likely to take, going by those that have. */
export interface PilotForecast {
  sampled: number;
  remaining: number;
  calls: number;
  tokens: number;
  /** US dollars, with a 95% bootstrap interval over the sampled rows. Null if the price is unknown. */
  cost: { likely: number; low: number; high: number } | null;
  /** At the batch's concurrency, and no faster than `requestsPerMinute` allows. */
  ms: number;
  /** The same work in each service tier. Absent if the run store holds none of the pilot's calls. */
  byTier?: TierForecast;
}

export function forecastRest(store: RunStore, header: BatchHeader, providers: Providers): PilotForecast | null {
  const states = new RowStates(store, header);
  const rows = new Manifest(store, header.id).identities();
  const ended = rows.flatMap(({ key }) => states.ended(key) ?? []);
  // A row that failed or was cut short says little of what a whole one takes.
  const whole = ended.filter((run) => run.stopReason !== null && !wasCutShort(run));
  const sample = whole.map(({ usage }) => usage);
  if (sample.length === 0) return null;
  const remaining = rows.length - ended.length;
  const scaled = (of: (usage: Usage) => number): number =>
    Math.round((sample.reduce((sum, usage) => sum + of(usage), 0) / sample.length) * remaining);
  const costs = sample.flatMap(({ cost }) => cost ?? []);
  const interval = costs.length === sample.length ? bootstrapInterval(costs, 0) : null;
  const calls = scaled((usage) => usage.calls);
  const spec = store.spec(header.id);
  const tier = settingOf(spec, 'serviceTier');
  const requestsPerMinute = slowestLimit(namedModels(spec), providers);
  const work = { runs: remaining, calls, tier, concurrency: header.concurrency, requestsPerMinute };
  const byRate = tier === 'batch' ? 0 : (calls / requestsPerMinute) * 60_000;
  const byConcurrency = (header.rowMs / sample.length) * Math.ceil(remaining / header.concurrency);
  return {
    sampled: sample.length,
    remaining,
    calls,
    tokens: scaled(totalTokens),
    cost: interval && {
      likely: interval.mean * remaining,
      low: interval.low * remaining,
      high: interval.high * remaining,
    },
    ms: Math.round(Math.max(byConcurrency, byRate)),
    byTier: forecastTiers(store, whole, work, providers),
  };
}
