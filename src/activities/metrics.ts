import type { Context } from '@temporalio/activity';
import type { EndedCall } from './ended-call.js';

/** Temporal's counters take only whole numbers, and a call may cost less than a millionth of a dollar. */
const NANODOLLARS = 1e9;

export function countCall({ metricMeter }: Context, { provider, request, outcome, result }: EndedCall): void {
  const add = (name: string, description: string, amount: number, labels: Record<string, string> = {}): void =>
    metricMeter
      .createCounter(name, undefined, description)
      // A counter throws on a negative amount, which would fail a call that has been paid for.
      .add(Math.max(0, Math.round(amount)), { provider: provider.name, model: request.model, ...labels });

  add('autoreason_calls', 'Attempts at model calls', 1, { outcome });
  if (!result) return;
  const { usage, cost } = result;
  if (cost === null) add('autoreason_unpriced_calls', 'Answered calls whose cost is unknown', 1);
  else
    add('autoreason_cost_nanodollars', 'The cost of answered calls, in billionths of a US dollar', cost * NANODOLLARS);
  if (!usage) return;
  add('autoreason_tokens', 'Tokens that providers reported', usage.inputTokens, { direction: 'input' });
  add('autoreason_tokens', 'Tokens that providers reported', usage.outputTokens, { direction: 'output' });
}
