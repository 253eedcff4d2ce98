import type { Price } from '../settings/budget.js';
import type { ServiceTier } from '../settings/table.js';
import { type Amount, costOf, eachPart, larger, NOTHING, plus, type Usage } from './usage.js';

/** What a batch knows of how much one row takes. */
export interface RowUse {
  /** The cap on passes under which all this was learnt. */
  maxPasses: number;
  /** About the most that a row takes, at its cap on passes. It stands in until rows have ended. */
  ceiling?: Amount;
  /** The rows that have run to their own end, with the sum of their charges and of those charges' squares. */
  count: number;
  sum: Amount;
  squares: Amount;
  largestReserve: Amount;
  /** What rows have learnt to add to each reserve. */
  overrun?: Amount;
}

export function newRowUse(maxPasses: number, ceiling?: Amount): RowUse {
  return { maxPasses, ceiling, count: 0, sum: NOTHING, squares: NOTHING, largestReserve: NOTHING };
}

/**
 * Rows that ended under another cap on passes say little of what a row takes now, so one row goes first and shows it.
 * In the batch tier that would take days, so there what was known is scaled to the new cap.
 */
export function forPasses(
  use: RowUse | undefined,
  { maxPasses, serviceTier }: { maxPasses: number; serviceTier?: ServiceTier },
): RowUse {
  if (use?.maxPasses === maxPasses) return use;
  const scales = serviceTier === 'batch' && use && isKnown(use);
  const ceiling = scales
    ? plus(NOTHING, cautiousUse(use), Math.max(1, maxPasses / Math.max(1, use.maxPasses)))
    : undefined;
  return { ...newRowUse(maxPasses, ceiling), overrun: use?.overrun };
}

/** Whether there is anything to go by. */
export function isKnown({ count, ceiling }: RowUse): boolean {
  return count > 0 || ceiling !== undefined;
}

export function withWholeRow(use: RowUse, charged: Amount, largestReserve: Amount | undefined): RowUse {
  return {
    ...use,
    count: use.count + 1,
    sum: plus(use.sum, charged),
    squares: eachPart((part) => use.squares[part] + charged[part] ** 2),
    largestReserve: larger(use.largestReserve, largestReserve),
  };
}

/** The mean of the whole rows; nothing while there are none. */
export function likelyUse({ count, sum }: RowUse): Amount {
  return eachPart((part) => sum[part] / Math.max(1, count));
}

/** One standard deviation above the mean. Short rows end first, so the ceiling counts as one more row. */
export function cautiousUse(use: RowUse): Amount {
  const { count, squares, ceiling } = use;
  const mean = likelyUse(use);
  return eachPart((part) => {
    const high = mean[part] + Math.sqrt(Math.max(0, squares[part] / Math.max(1, count) - mean[part] ** 2));
    return Math.max(high, (count * high + (ceiling?.[part] ?? 0)) / (count + 1));
  });
}

/** A row's last call needs room for its whole reserve, though it uses only about a mean call's share. */
export function headroomOf({ sum, largestReserve }: RowUse): Amount {
  return eachPart((part) => Math.max(0, largestReserve[part] - sum[part] / Math.max(1, sum.calls)));
}

/** What a row would take if it made these calls with every reply at its cap, on the dearest of these models. */
export function ceilingOf(most: Usage, maxTokens: number, prices: Price[]): Amount {
  const perCall = (tokens: number | null): number => (tokens ?? 0) / Math.max(1, most.calls);
  const call = {
    inputTokens: perCall(most.inputTokens),
    outputTokens: Math.max(maxTokens, perCall(most.outputTokens)),
  };
  const cost = Math.max(0, ...prices.map((price) => costOf(call, price) ?? 0));
  return plus(NOTHING, { calls: 1, tokens: call.inputTokens + call.outputTokens, cost }, most.calls);
}
