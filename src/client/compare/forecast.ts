import { addUsage, NO_USAGE } from '../../core/budget/usage.js';
import { forecastComparison } from '../../strategies/compare/forecast.js';
import type { Estimate, Forecast } from '../../strategies/forecast.js';
import type { BatchForecast } from '../batch/forecast.js';
import { ownSettings } from '../batch/input.js';
import type { BatchPlan } from '../batch/start-batch.js';
import type { Session } from '../session.js';

/** As `forecastBatch`, where rows differ in how they are scored too. */
export async function forecastTasks({ options }: Session, { table, spec, rows }: BatchPlan): Promise<BatchForecast> {
  const none: Estimate = { ...NO_USAGE, passes: 0 };
  const total: BatchForecast = { strategy: spec.strategy, least: none, likely: none, most: none, rows: [] };
  const byKind = new Map<string, Forecast>();
  for (const [index, { row, cells }] of table.rows.entries()) {
    const own = ownSettings(table.layout, cells);
    const sizes = [own.task, own.draft ?? ''].map(({ length }) => Math.round(Math.log(length + 1) * 10));
    const kind = [...sizes, own.answer === undefined, own.tests === undefined].join();
    const one = byKind.get(kind) ?? (await forecastComparison({ ...spec, ...own }, options.strategies));
    byKind.set(kind, one);
    for (const end of ['least', 'likely', 'most'] as const) {
      total[end] = { ...addUsage(total[end], one[end]), passes: one[end].passes };
    }
    total.rows.push({ row, task: own.task, id: rows[index]?.id, draft: own.draft });
  }
  return total;
}
