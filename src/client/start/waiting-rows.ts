import { type Amount, NOTHING, plus, totalTokens } from '../../core/budget/usage.js';
import type { Setup } from '../setup.js';
import type { BatchPlan } from './batch-plan.js';
import { forecastBatch, withCostByTier } from './forecast.js';

/**
 * What a row in the batch tier is taken to need until rows have ended: its share of the forecast's `most`. A row that is
 * held back there loses days, so replies count at their usual size and not at their cap, and the figure is kept for a cap
 * that is set later. Nothing if the strategy cannot be forecast.
 */
export async function waitingRowCeiling(setup: Setup, plan: BatchPlan): Promise<Amount | undefined> {
  const forecast = await withCostByTier(setup, (forecastOf) => forecastBatch(plan, forecastOf)).catch(() => undefined);
  if (!forecast) return undefined;
  const { most } = forecast;
  const runs = plan.rows.reduce((sum, { sections = 1 }) => sum + sections, 0);
  return plus(NOTHING, { calls: most.calls, tokens: totalTokens(most), cost: most.cost ?? 0 }, 1 / runs);
}
