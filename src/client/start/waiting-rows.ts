import { type Amount, totalTokens } from '../../core/budget/usage.js';
import type { Setup } from '../setup.js';
import type { BatchPlan } from './batch-plan.js';
import { forecastBatch } from './forecast.js';

/**
 * What a row in the batch tier is taken to need until rows have ended: its share of the forecast's `most`. A row that is
 * held back there loses days, so replies count at their usual size and not at their cap, and the figure is kept for a cap
 * that is set later. Nothing if the strategy cannot be forecast.
 */
export async function waitingRowCeiling(setup: Setup, plan: BatchPlan): Promise<Amount | undefined> {
  const forecast = await forecastBatch(setup, plan).catch(() => undefined);
  if (!forecast) return undefined;
  const { most } = forecast;
  const runs = plan.rows.reduce((sum, { sections = 1 }) => sum + sections, 0);
  return { calls: most.calls / runs, tokens: totalTokens(most) / runs, cost: (most.cost ?? 0) / runs };
}
