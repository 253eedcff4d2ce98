import { missingKeyMessage, type Provider } from '../config/providers.js';
import type { CallRequest, CallResult, Obstacle } from '../core/job/calls.js';
import { classify } from './classify.js';
import { addressOf, explain } from './explain.js';
import type { CallOptions, Model, ModelOutcome, Refusal } from './model.js';
import type { Redactor } from './redact.js';
import { resultOfOversized, resultOfReply } from './result.js';

/** A model, with the settings of the provider that serves it. */
export interface Endpoint {
  provider: Provider;
  model: Model;
}

/** How one attempt at a call ended. */
export type Attempt =
  | { kind: 'answered'; result: CallResult }
  | { kind: 'obstacle'; obstacle: Obstacle }
  | { kind: 'rate-limited'; message: string; waitMs: number }
  /** `billable` if the request was sent and nothing refused it. */
  | { kind: 'outage'; message: string; waitMs: number | null; billable: boolean; ms: number }
  | { kind: 'not-sent' };

export interface AttemptOptions extends CallOptions {
  redact: Redactor;
}

/** Calls a model, and turns its outcome into a result, a wait or an obstacle. */
export async function attemptCall(
  request: CallRequest,
  { provider, model }: Endpoint,
  options: AttemptOptions,
): Promise<Attempt> {
  if (provider.missingVariable)
    return { kind: 'obstacle', obstacle: { action: 'park', cause: 'key', message: missingKeyMessage(provider) } };
  let outcome: ModelOutcome;
  do outcome = await model.call(request, options);
  while (outcome.kind === 'adjusted');

  const { ms = 0 } = outcome;
  switch (outcome.kind) {
    case 'reply':
      return {
        kind: 'answered',
        result: { ...resultOfReply(outcome.reply, request, provider, options.redact.reply), ms },
      };
    case 'oversized':
      return { kind: 'answered', result: { ...resultOfOversized(outcome.limitBytes), ms } };
    case 'refusal':
      return refusedAttempt(outcome.refusal, ms, request, provider, options);
    case 'network-failure': {
      const message = options.redact.error(`${addressOf(provider)} ${outcome.description}`);
      return { kind: 'outage', message, waitMs: null, billable: outcome.sent, ms };
    }
    case 'blocked':
      return { kind: 'obstacle', obstacle: { action: 'park', ...outcome.park } };
    case 'deferred':
      return {
        kind: 'rate-limited',
        message: `${addressOf(provider)} has asked for a long wait`,
        waitMs: outcome.waitMs,
      };
    case 'not-sent':
      return { kind: 'not-sent' };
  }
}

function refusedAttempt(
  refusal: Refusal,
  ms: number,
  request: CallRequest,
  provider: Provider,
  { redact, defaultWaitMs }: AttemptOptions,
): Attempt {
  const decision = classify(refusal);
  const message = redact.error(`${addressOf(provider)} answered ${refusal.status}: ${refusal.message}`);
  switch (decision.action) {
    case 'cool-down':
      return { kind: 'rate-limited', message, waitMs: refusal.waitMs ?? defaultWaitMs };
    case 'back-off':
      return { kind: 'outage', message, waitMs: refusal.waitMs, billable: false, ms };
    case 'adjust':
      // The model returned the refusal instead of `adjusted`, so it has nothing left to change.
      return { kind: 'obstacle', obstacle: explain({ action: 'park', cause: 'setup' }, refusal, provider, request) };
    default:
      return { kind: 'obstacle', obstacle: explain(decision, refusal, provider, request) };
  }
}
