import { addUsage, NO_USAGE, totalTokens, type Usage } from '../../core/budget/usage.js';
import type { BatchHeader } from '../../core/job/batch.js';
import { bootstrapInterval } from '../../core/statistics/bootstrap.js';
import { type Estimate, type Forecast, forecast } from '../../strategies/forecast.js';
import { strategyNamed } from '../../strategies/spec.js';
import type { Session } from '../session.js';
import { ownSettings } from './input.js';
import { Manifest } from './manifest.js';
import { RowStates } from './rows.js';
import type { BatchPlan } from './start-batch.js';

export interface BatchForecast extends Forecast {
  rows: { row: number; task: string; id?: string; draft?: string }[];
}

/** Each row's task, and the sum of the rows' forecasts. It calls nothing. */
export async function forecastBatch({ options }: Session, { table, spec, rows }: BatchPlan): Promise<BatchForecast> {
  const strategy = strategyNamed(spec.strategy, options.strategies);
  const none: Estimate = { ...NO_USAGE, passes: 0 };
  const total: BatchForecast = { strategy: spec.strategy, least: none, likely: none, most: none, rows: [] };
  // Rows of about one size cost about the same, so a few rehearsals do for any number of them.
  const bySize = new Map<string, Forecast>();
  for (const [index, { row, cells }] of table.rows.entries()) {
    const own = ownSettings(table.layout, cells);
    const size = [own.task, own.draft ?? ''].map(({ length }) => Math.round(Math.log(length + 1) * 10)).join();
    const one = bySize.get(size) ?? (await forecast({ ...spec, ...own }, strategy));
    bySize.set(size, one);
    for (const end of ['least', 'likely', 'most'] as const)
      total[end] = { ...addUsage(total[end], one[end]), passes: one[end].passes };
    total.rows.push({ row, task: own.task, id: rows[index]?.id, draft: own.draft });
  }
  return total;
}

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
}

export function forecastRest(
  session: Session,
  header: BatchHeader,
  requestsPerMinute = Number.POSITIVE_INFINITY,
): PilotForecast | null {
  const states = new RowStates(session, header);
  const rows = new Manifest(session, header.id).identities();
  const ended = rows.flatMap(({ key }) => states.ended(key) ?? []);
  // A row that failed or was cut short says little of what a whole one takes.
  const sample = ended
    .filter(({ stopReason }) => ![null, 'budget', 'stopped'].includes(stopReason))
    .map(({ usage }) => usage);
  if (sample.length === 0) return null;
  const remaining = rows.length - ended.length;
  const scaled = (of: (usage: Usage) => number): number =>
    Math.round((sample.reduce((sum, usage) => sum + of(usage), 0) / sample.length) * remaining);
  const costs = sample.flatMap(({ cost }) => cost ?? []);
  const interval = costs.length === sample.length ? bootstrapInterval(costs, 0) : null;
  const calls = scaled((usage) => usage.calls);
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
    ms: Math.round(Math.max(byConcurrency, (calls / requestsPerMinute) * 60_000)),
  };
}
