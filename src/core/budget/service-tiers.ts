import type { Warning } from '../job/warnings.js';
import type { Price } from '../settings/budget.js';
import type { ServiceTier } from '../settings/table.js';

type Rates = Pick<Price, 'input' | 'output' | 'cachedInput' | 'cacheWrite'>;

/** The share of each standard price that another tier costs, unless the price says otherwise. */
const SHARE = 0.5;

/** The tiers that may serve a call that asks for each. A provider is free to serve a live call in another. */
export const SERVING_TIERS: Record<ServiceTier, readonly ServiceTier[]> = {
  standard: ['standard', 'flex'],
  flex: ['standard', 'flex'],
  batch: ['batch'],
};

/** What a model costs in one service tier. */
export function priceAt(price: Price, tier: ServiceTier): Price;
export function priceAt(price: Price | undefined, tier: ServiceTier): Price | undefined;
export function priceAt(price: Price | undefined, tier: ServiceTier): Price | undefined {
  if (!price || tier === 'standard') return price;
  return {
    ...discounted(price),
    request: price.request && price.request * SHARE,
    tiers: price.tiers?.map((rates) => ({ above: rates.above, ...discounted(rates) })),
    ...price[tier],
  };
}

function discounted({ input, output, cachedInput, cacheWrite }: Rates): Rates {
  return {
    input: input * SHARE,
    output: output * SHARE,
    cachedInput: cachedInput && cachedInput * SHARE,
    cacheWrite: cacheWrite && cacheWrite * SHARE,
  };
}

export function noTierWarning(tier: ServiceTier, models: string[]): Warning {
  const message = `There is no ${tier} tier for ${models.join(', ')}, so those calls are standard ones, at the standard price.`;
  return { code: `no-${tier}`, message };
}
