import type { Price } from '../settings/budget.js';

/** What one call used, as its provider reported it. */
export interface CallUsage {
  inputTokens: number;
  /** Reasoning tokens included. */
  outputTokens: number;
  /** The part of the input that came from the provider's cache. */
  cachedTokens?: number;
  /** The part of the input that was written to that cache. */
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  /** US dollars, from providers that state it. */
  cost?: number;
}

/** An amount of everything that a budget caps, but for time. */
export interface Amount {
  calls: number;
  tokens: number;
  cost: number;
}

export const NOTHING: Amount = { calls: 0, tokens: 0, cost: 0 };

export function plus(a: Amount, b: Amount, times = 1): Amount {
  return { calls: a.calls + b.calls * times, tokens: a.tokens + b.tokens * times, cost: a.cost + b.cost * times };
}

export function minus(a: Amount, b: Amount): Amount {
  return plus(a, b, -1);
}

export function eachPart(amountOf: (part: keyof Amount) => number): Amount {
  return { calls: amountOf('calls'), tokens: amountOf('tokens'), cost: amountOf('cost') };
}

export function larger(a: Amount = NOTHING, b: Amount = NOTHING): Amount {
  return eachPart((part) => Math.max(a[part], b[part]));
}

/** Totals over answered calls. Null means unknown: some call had no reported usage, or no price. */
export interface Usage {
  calls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  /** US dollars. */
  cost: number | null;
  cachedTokens?: number;
  reasoningTokens?: number;
  /** Where the counts are unknown: all tokens, with an estimate for each call that reported none. */
  estimatedTokens?: number;
  /** Calls lost in flight, at their reserves. They count against a budget, since the provider may bill them. */
  lost?: Amount;
}

export const NO_USAGE: Usage = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 };

export function costOf(usage: CallUsage, price: Price | undefined): number | null {
  if (usage.cost !== undefined) return usage.cost;
  if (!price) return null;
  const rate = price.tiers?.findLast((tier) => usage.inputTokens > tier.above) ?? price;
  const cached = Math.min(usage.cachedTokens ?? 0, usage.inputTokens);
  const written = rate.cacheWrite === undefined ? 0 : Math.min(usage.cacheWriteTokens ?? 0, usage.inputTokens - cached);
  const input =
    (usage.inputTokens - cached - written) * rate.input +
    cached * (rate.cachedInput ?? rate.input) +
    written * (rate.cacheWrite ?? 0);
  return (input + usage.outputTokens * rate.output) / 1e6 + (price.request ?? 0);
}

/** The reported count, or else the estimate. */
export function totalTokens(usage: Usage): number {
  return usage.estimatedTokens ?? (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = (x: number | null, y: number | null): number | null => (x === null || y === null ? null : x + y);
  const cost = sum(a.cost, b.cost);
  const total: Usage = {
    calls: a.calls + b.calls,
    inputTokens: sum(a.inputTokens, b.inputTokens),
    outputTokens: sum(a.outputTokens, b.outputTokens),
    // Rounded, so that the total does not depend on the order in which parallel calls end.
    cost: cost === null ? null : Math.round(cost * 1e10) / 1e10,
  };
  for (const part of ['cachedTokens', 'reasoningTokens'] as const) {
    if (a[part] || b[part]) total[part] = (a[part] ?? 0) + (b[part] ?? 0);
  }
  if (total.inputTokens === null) total.estimatedTokens = totalTokens(a) + totalTokens(b);
  if (a.lost || b.lost) total.lost = plus(a.lost ?? NOTHING, b.lost ?? NOTHING);
  return total;
}

/** What was used since `before`. */
export function usageSince(before: Usage, now: Usage): Usage {
  const negative = (value: number | null | undefined): number => -(value ?? 0);
  return addUsage(now, {
    calls: -before.calls,
    inputTokens: before.inputTokens === null ? null : negative(before.inputTokens),
    outputTokens: negative(before.outputTokens),
    cost: negative(before.cost),
    cachedTokens: negative(before.cachedTokens),
    reasoningTokens: negative(before.reasoningTokens),
    estimatedTokens: -totalTokens(before),
    lost: before.lost && minus(NOTHING, before.lost),
  });
}
