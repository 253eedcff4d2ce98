import type { Estimate, Forecast } from '../../core/budget/forecast.js';
import { addUsage, NO_USAGE, totalTokens, type Usage, usageSince } from '../../core/budget/usage.js';
import type { Draft } from '../../core/job/record.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { single } from '../baselines/baselines.js';
import type { Context, Strategy } from '../strategy.js';
import { drafterFor, writeFirstDraft } from './first-draft.js';
import { score } from './scoring.js';
import { type Side, sideSpec } from './spec.js';

/** One task of a comparison: each side's own forecast, the first drafts that they share, and the scoring. */
export async function forecastComparison(
  spec: RunSpec,
  sides: readonly Side[],
  forecast: (spec: RunSpec, strategy: Strategy) => Promise<Forecast>,
): Promise<Forecast> {
  const usageOf = async (under: RunSpec, work: (context: Context) => Promise<unknown>): Promise<Usage> => {
    const start: Strategy['start'] = (context) => work(context).then(() => ({ state: null, best: null }));
    return (await forecast({ ...under, maxPasses: 0, evaluate: false }, { ...single, start })).most;
  };
  let standIn: Draft = { text: '', failures: [] };
  let shared = NO_USAGE;
  for (const drafter of new Set(sides.map((side) => drafterFor(spec, sides, side)))) {
    const drafting = await usageOf(spec.arms ? sideSpec(spec, drafter) : spec, async (context) => {
      standIn = await writeFirstDraft(context);
    });
    shared = addUsage(shared, drafting);
  }
  // At worst every result differs, and the panel reads them all.
  const contenders = sides.map(({ name }) => ({
    strategy: name,
    next: 0,
    best: { ...standIn, text: standIn.text + name },
    usage: NO_USAGE,
  }));
  shared = addUsage(shared, await usageOf(spec, (context) => score(context, contenders, NO_USAGE)));
  const own = await Promise.all(
    sides.map(async (side) => {
      const alone = sideSpec(spec, side);
      // What its start would spend on a first draft of its own.
      const start = async (draft?: string): Promise<Usage> =>
        (await forecast({ ...alone, draft, maxPasses: 0 }, side.strategy)).most;
      const drafting = usageSince(await start(spec.draft ?? standIn.text), await start(spec.draft));
      return { drafting, ...(await forecast(alone, side.strategy)) };
    }),
  );
  const total = (end: 'least' | 'likely' | 'most'): Estimate => ({
    ...own.map((one) => within(usageSince(one.drafting, one[end]), spec.sameTokens)).reduce(addUsage, shared),
    passes: own.reduce((passes, one) => passes + one[end].passes, 0),
  });
  return { strategy: spec.strategy, least: total('least'), likely: total('likely'), most: total('most') };
}

function within(usage: Usage, cap = Number.POSITIVE_INFINITY): Usage {
  const share = cap / totalTokens(usage);
  if (share >= 1) return usage;
  return {
    calls: Math.ceil(usage.calls * share),
    inputTokens: Math.floor((usage.inputTokens ?? 0) * share),
    outputTokens: Math.floor((usage.outputTokens ?? 0) * share),
    cost: usage.cost === null ? null : usage.cost * share,
  };
}
