import type { ModelPrice } from '@pydantic/genai-prices';
import type { Price } from '../core/settings/budget.js';
import { DEFAULT_PROVIDER, LOCAL_PROVIDER, locateModel, type Providers } from './providers.js';

const FREE_PROVIDERS = [LOCAL_PROVIDER, 'ollama'];
/** OpenAI's models before GPT-5 have no cached price in batches. */
const UNCACHED_IN_BATCHES = /^(gpt-4|o\d)/;

/** The prices of models: from the config, or else from the genai-prices package. An unknown model is left out. */
export async function lookUpPrices(
  references: string[],
  configured: Record<string, Price> | undefined,
  providers: Providers,
): Promise<Record<string, Price>> {
  const own = new Map(Object.entries(configured ?? {}));
  const prices: Record<string, Price> = {};
  for (const reference of references) {
    const { provider, model } = locateModel(reference, providers);
    const free = FREE_PROVIDERS.includes(provider.name) ? { input: 0, output: 0 } : undefined;
    const price =
      own.get(reference) ?? own.get(model) ?? free ?? (await listedPrice(model, provider.baseUrl, provider.name));
    if (price) prices[reference] = price;
  }
  return prices;
}

async function listedPrice(model: string, baseUrl: string, providerName: string): Promise<Price | undefined> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const host =
    findProvider({ providerApiUrl: baseUrl }) ??
    (providerName === DEFAULT_PROVIDER ? undefined : findProvider({ providerId: providerName }));
  // An unknown address is taken for a proxy, which passes on the price of the model's maker.
  const listedAt = (timestamp: Date) =>
    calcPrice({ input_tokens: 1 }, model, { ...(host && { providerId: host.id }), timestamp });
  const now = listedAt(new Date());
  if (!now) return undefined;
  if (!now.model_price.input_mtok && !now.model_price.output_mtok)
    return Object.keys(now.model_price).length === 0 && host ? { input: 0, output: 0 } : undefined;
  // A price is frozen for the whole job, so one that varies by the hour is taken at its dearest.
  const hours = Array.isArray(now.model.prices) ? halfHoursOfNextDay() : [];
  const price = dearestOf([now, ...hours.map(listedAt)].map((listed) => (listed ?? now).model_price));
  return UNCACHED_IN_BATCHES.test(now.model.id) ? { ...price, batch: { cachedInput: price.input / 2 } } : price;
}

function halfHoursOfNextDay(): Date[] {
  return Array.from({ length: 48 }, (_, index) => new Date(Date.now() + index * 30 * 60_000));
}

function dearestOf(listings: ModelPrice[]): Price {
  const rate = (key: string, tokens: number): number | undefined => {
    const rates = listings.flatMap(({ [key]: value }) =>
      typeof value === 'object'
        ? (value.tiers.findLast(({ start }) => start <= tokens)?.price ?? value.base)
        : (value ?? []),
    );
    return rates.length > 0 ? Math.max(...rates) : undefined;
  };
  const ratesAbove = (tokens: number): Price => ({
    input: rate('input_mtok', tokens) ?? 0,
    output: rate('output_mtok', tokens) ?? 0,
    cachedInput: rate('cache_read_mtok', tokens),
    cacheWrite: rate('cache_write_mtok', tokens),
  });
  const starts = listings
    .flatMap((listed) => [listed.input_mtok, listed.output_mtok])
    .flatMap((value) => (typeof value === 'object' ? value.tiers : []));
  const tiers = [...new Set(starts.map(({ start }) => start))]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...ratesAbove(above) }));
  const perThousandRequests = rate('requests_kcount', -1);
  return {
    ...ratesAbove(-1),
    ...(perThousandRequests && { request: perThousandRequests / 1000 }),
    ...(tiers.length > 0 && { tiers }),
  };
}
