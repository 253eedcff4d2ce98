import type { Estimate, Forecast } from '../../core/budget/forecast.js';
import { addUsage, NO_USAGE, totalTokens, type Usage, usageSince } from '../../core/budget/usage.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { single } from '../baselines/baselines.js';
import type { Strategy } from '../strategy.js';
import { sharedDraft } from './first-draft.js';
import { score } from './scoring.js';
import { contenderSpec } from './spec.js';

/** One task of a comparison: each strategy's own forecast, with one first draft for all, and the scoring. */
export async function forecastComparison(
  spec: RunSpec,
  strategies: readonly Strategy[],
  forecast: (spec: RunSpec, strategy: Strategy) => Promise<Forecast>,
): Promise<Forecast> {
  let standIn = '';
  const draftAndScoring: Strategy = {
    ...single,
    async start(context) {
      const first = await sharedDraft(context);
      standIn = first.text;
      // At worst every result differs, and the panel reads them all.
      const contenders = (spec.strategies ?? []).map((strategy) => ({
        strategy,
        next: 0,
        best: { ...first, text: first.text + strategy },
        usage: NO_USAGE,
      }));
      await score(context, contenders, NO_USAGE);
      return { state: first, best: first };
    },
  };
  const shared = (await forecast({ ...spec, maxPasses: 0, evaluate: false }, draftAndScoring)).most;
  const own = await Promise.all(
    strategies.map(async (strategy) => {
      const alone = contenderSpec(spec, strategy);
      // What its start would spend on a first draft of its own.
      const start = async (draft?: string): Promise<Usage> =>
        (await forecast({ ...alone, draft, maxPasses: 0 }, strategy)).most;
      const drafting = usageSince(await start(spec.draft ?? standIn), await start(spec.draft));
      return { drafting, ...(await forecast(alone, strategy)) };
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
