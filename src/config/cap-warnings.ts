import type { Warning } from '../core/job/warnings.js';
import type { Budget } from '../core/settings/budget.js';
import { locateModel, type Providers } from './providers.js';

interface CapRisk {
  /** Tested against the provider's name and host, and the model's name. */
  pattern: RegExp;
  caps: (keyof Budget)[];
  /** Completes a sentence whose subject is the model. */
  reason: string;
}

const RISKS: CapRisk[] = [
  {
    pattern: /\bapi\.x\.ai\b|\bgrok/i,
    caps: ['maxCost', 'maxTotalTokens'],
    reason: "may reason past its reply cap, since xAI's cap leaves out reasoning tokens",
  },
  {
    pattern: /deep-research|[-:](search|online)\b/i,
    caps: ['maxCost', 'maxTotalTokens'],
    reason: 'searches the web, and its searches are billed beyond the prompt and the reply',
  },
  {
    pattern: /\bopenrouter\b/i,
    caps: ['maxCost'],
    reason: 'may be routed to an upstream that charges more than the price known here',
  },
];

/** Says which models can cost more than a call's reserve, if the budget relies on reserves. */
export function capWarnings(models: string[], budget: Budget, providers: Providers): Warning[] {
  const risks = RISKS.filter(({ caps }) => caps.some((cap) => budget[cap] !== undefined));
  const sentences = models.flatMap((reference) => {
    const { provider, model } = locateModel(reference, providers);
    const subject = `${provider.name} ${new URL(provider.baseUrl).host} ${model}`;
    return risks.filter(({ pattern }) => pattern.test(subject)).map(({ reason }) => `${reference} ${reason}.`);
  });
  if (sentences.length === 0) return [];
  const limit =
    'So the cap can be passed, by what the calls then in flight use beyond their reserves. No call starts once it is reached.';
  return [{ code: 'cap-unsure', message: [...sentences, limit].join(' ') }];
}
