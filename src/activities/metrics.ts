import type { Context } from '@temporalio/activity';
import type { CallResult } from '../core/job/calls.js';
import type { Attempt } from '../providers/attempt.js';

export function countCall({ metricMeter }: Context, provider: string, outcome: Attempt['kind']): void {
  metricMeter.createCounter('autoreason_calls', undefined, 'Attempts at model calls').add(1, { provider, outcome });
}

export function countTokens({ metricMeter }: Context, provider: string, { usage }: CallResult): void {
  if (!usage) return;
  const counter = metricMeter.createCounter('autoreason_tokens', undefined, 'Tokens that providers reported');
  counter.add(Math.round(usage.inputTokens), { provider, direction: 'input' });
  counter.add(Math.round(usage.outputTokens), { provider, direction: 'output' });
}
