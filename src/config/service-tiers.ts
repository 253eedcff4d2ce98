import { noTierWarning } from '../core/budget/service-tiers.js';
import type { Warning } from '../core/job/warnings.js';
import type { ServiceTier } from '../core/settings/table.js';
import { LOCAL_PROVIDER, locateModel, type Providers } from './providers.js';

const PROVIDERS_WITHOUT_FLEX = ['anthropic', 'ollama', LOCAL_PROVIDER];
const OPENAI_MODELS_WITHOUT_FLEX = /^(ft:|gpt-[34]|chatgpt|o1|o3-mini)/;

/** Whether a model is known not to be sold in a tier. Of any other, only its provider's answers tell. */
export function lacksTier(reference: string, tier: ServiceTier, providers: Providers): boolean {
  const { provider, model } = locateModel(reference, providers);
  if (tier !== 'flex') return tier === 'batch' && !provider.batch;
  if (provider.api === 'anthropic' || PROVIDERS_WITHOUT_FLEX.includes(provider.name)) return true;
  return new URL(provider.baseUrl).host === 'api.openai.com' && OPENAI_MODELS_WITHOUT_FLEX.test(model);
}

/** It is no refusal, since a panel may mix models that have the tier with some that do not. */
export function tierWarnings(models: string[], tier: ServiceTier, providers: Providers): Warning[] {
  const without = models.filter((model) => lacksTier(model, tier, providers));
  return without.length > 0 ? [noTierWarning(tier, without)] : [];
}
