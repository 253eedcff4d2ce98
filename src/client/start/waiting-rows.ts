import type { Forecast } from '../../core/budget/forecast.js';
import { type Amount, totalTokens } from '../../core/budget/usage.js';
import { formatCost } from '../../core/display/labels.js';
import type { Setup } from '../setup.js';
import type { BatchPlan } from './batch-plan.js';
import { forecastBatch, runCount } from './forecast.js';

/**
 * What a row in the batch tier is taken to need until rows have ended: its share of the forecast's `most`. A row that is
 * held back there loses days, so replies count at their usual size and not at their cap, and the figure is kept for a cap
 * that is set later. Nothing if the strategy cannot be forecast.
 */
export async function waitingRowCeiling(setup: Setup, plan: BatchPlan): Promise<Amount | undefined> {
  const forecast = await forecastBatch(setup, plan).catch(() => undefined);
  if (!forecast) return undefined;
  warnIfCapHoldsRowsBack(setup, plan, forecast);
  const { most } = forecast;
  const runs = runCount(plan);
  return { calls: most.calls / runs, tokens: totalTokens(most) / runs, cost: (most.cost ?? 0) / runs };
}

/** A row that a cap holds back waits for whole batches, so the forecast's times no longer hold. */
export function warnIfCapHoldsRowsBack({ log }: Setup, { spec, rows }: BatchPlan, { most }: Forecast): void {
  const share = (spec.maxCost ?? Number.POSITIVE_INFINITY) / (most.cost ?? 0);
  if (spec.serviceTier !== 'batch' || share >= 1 || rows.length < 2) return;
  const first = Math.max(1, Math.floor(share * rows.length));
  log(
    `warning: The cap covers only about ${first} of the ${rows.length} rows at their most. The others start as those end, so the job can take several times as long as forecast. A cap of ${formatCost(Math.ceil((most.cost ?? 0) * 100) / 100)} starts them all.`,
  );
}
