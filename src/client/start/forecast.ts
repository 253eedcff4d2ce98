import { type Providers, resolveProviders, slowestLimit } from '../../config/providers.js';
import { lacksTier } from '../../config/service-tiers.js';
import type { Estimate, Forecast } from '../../core/budget/forecast.js';
import { ceilingOf } from '../../core/budget/row-use.js';
import { priceAt } from '../../core/budget/service-tiers.js';
import { timeIn } from '../../core/budget/tier-time.js';
import { type Amount, addUsage, NO_USAGE, NOTHING, plus } from '../../core/budget/usage.js';
import type { RowOrder } from '../../core/job/batch.js';
import { lowersCaps } from '../../core/job/steering.js';
import { namedModels } from '../../core/settings/models.js';
import { type RunSpec, settingOf, withoutUndefined } from '../../core/settings/settings.js';
import { SERVICE_TIERS, type ServiceTier } from '../../core/settings/table.js';
import { forecast } from '../../strategies/forecast.js';
import { ownSettings } from '../row-settings.js';
import type { Setup } from '../setup.js';
import type { BatchPlan } from './batch-plan.js';
import type { Prepared } from './prepare.js';
import type { SharedSettings } from './settings-template.js';

/** Gives the calls, tokens and cost that a run with this spec may take. It calls no model. */
export type Forecaster = (spec: RunSpec) => Promise<Forecast>;

export interface BatchForecast extends Forecast {
  /** `settings` are those of the template that take from columns, as the row fills them. */
  rows: { row: number; task: string; id?: string; draft?: string; settings?: SharedSettings }[];
}

/** Prices the calls in `tier`, or else in the spec's own. A model that is known to have no flex keeps its standard price. */
function forecasterFor(setup: Setup, tier?: ServiceTier): Forecaster {
  let providers: Providers | undefined;
  return async (spec) => {
    const [config, registry] = await Promise.all([setup.config(), setup.registry()]);
    providers ??= resolveProviders(config.providers ?? {}, setup.env);
    const wanted = tier ?? settingOf(spec, 'serviceTier');
    const prices = { ...spec.prices };
    for (const [model, price] of Object.entries(prices))
      if (!lacksTier(model, wanted, providers)) prices[model] = priceAt(price, wanted);
    return forecast({ ...spec, prices }, registry.named(spec.strategy));
  };
}

/** A job's forecast in the tier that it asks for, with its cost and its time in each tier. */
async function withTiers<Total extends Forecast>(
  setup: Setup,
  job: { spec: RunSpec | BatchPlan['spec']; runs: number; concurrency?: number },
  total: (forecastOf: Forecaster) => Promise<Total>,
): Promise<Total> {
  const { spec, runs, concurrency } = job;
  const ownTier = settingOf(spec, 'serviceTier');
  const own = await total(forecasterFor(setup));
  const providers = resolveProviders((await setup.config()).providers ?? {}, setup.env, setup.options.limits);
  const work = { runs, concurrency, tier: ownTier, requestsPerMinute: slowestLimit(namedModels(spec), providers) };
  const costs = [];
  const times = [];
  for (const tier of SERVICE_TIERS) {
    const { least, likely, most } = tier === ownTier ? own : await total(forecasterFor(setup, tier));
    const served = namedModels(spec).every((model) => lacksTier(model, tier, providers)) ? 'standard' : tier;
    const timeOf = (end: 'likely' | 'most'): number =>
      timeIn(served, { ...work, calls: own[end].calls, waits: own.waits?.[end] ?? own[end].calls / runs }, end);
    costs.push([tier, { least: least.cost, likely: likely.cost, most: most.cost }]);
    times.push([tier, { likely: timeOf('likely'), most: timeOf('most') }]);
  }
  return { ...own, costByTier: Object.fromEntries(costs), timeByTier: Object.fromEntries(times) };
}

export async function forecastRun(setup: Setup, prepared: Prepared, concurrency?: number): Promise<Forecast> {
  const { spec } = prepared;
  if (!spec.bySection) return withTiers(setup, { spec, runs: 1 }, (forecastOf) => forecastOf(spec));
  const { planDocument } = await import('./document-plan.js');
  const { rows, ...total } = await forecastBatch(setup, await planDocument(setup, 'new', prepared), concurrency);
  return total;
}

export function forecastBatch(setup: Setup, plan: BatchPlan, concurrency?: number): Promise<BatchForecast> {
  const job = { spec: plan.spec, runs: runCount(plan), concurrency };
  return withTiers(setup, job, (forecastOf) => sumOfRows(plan, forecastOf));
}

export function runCount({ rows }: BatchPlan): number {
  return rows.reduce((sum, { sections = 1 }) => sum + sections, 0);
}

/** Each row's task, and the sum of the rows' forecasts. */
async function sumOfRows(
  { table, spec, rows, settings, sections }: BatchPlan,
  forecastOf: Forecaster,
): Promise<BatchForecast> {
  const none: Estimate = { ...NO_USAGE, passes: 0 };
  const total: BatchForecast = { strategy: spec.strategy, least: none, likely: none, most: none, rows: [] };
  const byGroup = new Map<string, Forecast>();
  for (const [index, { row, cells }] of table.rows.entries()) {
    const own = ownSettings(table.layout, cells);
    const { filled, frozen } = settings[index] ?? {};
    for (const run of sections[index]?.map((section) => ({ ...own, ...section })) ?? [own]) {
      const group = groupOf(run, filled);
      const one = byGroup.get(group) ?? (await forecastOf({ ...spec, ...frozen, ...run }));
      byGroup.set(group, one);
      if (one.waits && one.waits.most >= (total.waits?.most ?? 0)) total.waits = one.waits;
      for (const end of ['least', 'likely', 'most'] as const) {
        total[end] = { ...addUsage(total[end], one[end]), passes: Math.max(total[end].passes, one[end].passes) };
      }
    }
    total.rows.push({
      row,
      task: own.task,
      id: rows[index]?.id,
      draft: own.draft,
      ...(filled && { settings: filled }),
    });
  }
  return total;
}

/** About the most that a row or a section takes, for a batch that has a cap. Nothing if its strategy cannot be forecast. */
export async function rowCeiling(setup: Setup, plan: BatchPlan): Promise<Amount | undefined> {
  if (!lowersCaps({}, plan.budget)) return undefined;
  const all = await sumOfRows(plan, forecasterFor(setup)).catch(() => undefined);
  const { maxTokens, prices } = plan.spec;
  return all && plus(NOTHING, ceilingOf(all.most, maxTokens, Object.values(prices)), 1 / runCount(plan));
}

/** Rows whose sizes are within about 10%, and which fill the same settings, cost about the same and share a forecast. */
function groupOf(own: RowOrder['own'], { scope, reference, checks = {}, ...exact }: SharedSettings = {}): string {
  const { required, forbidden, sections, ...limits } = checks;
  const texts = [own.task, own.draft ?? '', JSON.stringify([scope, reference, required, forbidden, sections])];
  const sizes = texts.map(({ length }) => Math.round(Math.log(length + 1) * 10));
  return JSON.stringify([sizes, Object.keys(withoutUndefined(own)), exact, limits]);
}
