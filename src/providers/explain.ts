import type { Provider } from '../config/providers.js';
import type { CallUsage } from '../core/budget/usage.js';
import type { CallRequest, Obstacle, Park } from '../core/job/calls.js';
import { byteLength, estimateTokens, kilobytes } from '../core/limits.js';
import type { Decision } from './classify.js';
import type { Refusal } from './model.js';

/** A decision to park or fail, in words that name the cause and the fix. */
export function explain(
  decision: Extract<Decision, { action: 'park' | 'fail' }>,
  refusal: Refusal,
  provider: Provider,
  request: CallRequest,
): Obstacle {
  const said = saidBy(provider, refusal);
  const messages = {
    ...accountFaults(provider, refusal),
    model: `The model ${request.model} was not found. ${said}. Check the provider's address, or name another with --${request.role}-model or --model.`,
    setup: `A call to ${request.model} was refused. ${said}. Fix the provider's settings, or name another model with --model.`,
    'too-large': `The prompt of ${request.step} cannot fit ${request.model}: it is ${kilobytes(byteLength(request.prompt))}, about ${estimateTokens(request.prompt)} tokens, with a reply cap of ${request.maxTokens}. ${said}. Shorten the document, or name a model with more room.`,
    content: `The prompt of ${request.step} was refused for its content. ${said}. Reword the task, or name another model.`,
  };
  const message = messages[decision.cause];
  if (decision.action === 'park') return { action: 'park', cause: decision.cause, message };
  return { action: 'fail', message, ...(decision.cause === 'content' && { cause: 'content' }) };
}

/** The faults of an account, which are the same whatever was asked for. */
export function accountFaults(provider: Provider, refusal: Refusal): Record<'key' | 'credit', string> {
  const said = saidBy(provider, refusal);
  return {
    key: `The key was refused. ${said}. Set a valid ${provider.keyVariable ?? `apiKeyEnv for ${provider.name}`} where the worker runs.`,
    credit: `The credit is spent. ${said}. Add credit or raise the spend limit.`,
  };
}

export function saidBy(provider: Provider, { status, message }: Refusal): string {
  return `${addressOf(provider)} answered ${status}: "${message}"`;
}

export function explainNoCap({ model }: CallRequest): Park {
  const message = `${model} takes no cap on its reply, so the budget cannot be held. Name another model.`;
  return { cause: 'setup', message };
}

export function explainTruncation(request: CallRequest, usage: CallUsage): Obstacle {
  return {
    action: 'park',
    cause: 'context',
    message: `${request.model} read only ${usage.inputTokens} tokens of a prompt of about ${estimateTokens(request.prompt)}, so its reply does not count. Raise the server's context window (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), or name another model.`,
  };
}

/** A provider's name and host. The rest of its URL is left out, since a path or a query may hold a token. */
export function addressOf({ name, baseUrl }: Provider): string {
  return `${name} (${new URL(baseUrl).host})`;
}
