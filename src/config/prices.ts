import type { ModelPrice } from '@pydantic/genai-prices';
import type { Price } from '../core/settings/budget.js';
import { DEFAULT_PROVIDER, LOCAL_PROVIDER, locateModel, type Providers } from './providers.js';

const FREE_PROVIDERS = [LOCAL_PROVIDER, 'ollama'];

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
  const listed = calcPrice({ input_tokens: 1 }, model, host && { providerId: host.id })?.model_price;
  if (!listed?.input_mtok && !listed?.output_mtok)
    return listed && Object.keys(listed).length === 0 && host ? { input: 0, output: 0 } : undefined;
  const starts = [listed.input_mtok, listed.output_mtok].flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers : [],
  );
  const tiers = [...new Set(starts.map(({ start }) => start))]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...ratesAbove(listed, above) }));
  return { ...ratesAbove(listed, -1), ...(tiers.length > 0 && { tiers }) };
}

function ratesAbove(listed: ModelPrice, tokens: number): Price {
  const rate = (key: string): number | undefined => {
    const value = listed[key];
    return typeof value === 'object'
      ? (value.tiers.findLast(({ start }) => start <= tokens)?.price ?? value.base)
      : value;
  };
  return { input: rate('input_mtok') ?? 0, output: rate('output_mtok') ?? 0, cachedInput: rate('cache_read_mtok') };
}
