import { missingKeyMessage, type Provider } from '../config/providers.js';
import type { CallRequest, CallResult, Obstacle } from '../core/job/calls.js';
import { mayBeBilled } from './billing.js';
import { classify } from './classify.js';
import { addressOf, explain } from './explain.js';
import type { CallOptions, Model, ModelOutcome, Refusal } from './model.js';
import type { Redactor } from './redact.js';
import { resultOfException, resultOfObstacle, resultOfOversized, resultOfReply } from './result.js';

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
  /** `billable` if the model may have worked on the request. */
  | { kind: 'outage'; message: string; waitMs: number | null; billable: boolean; ms: number }
  | { kind: 'not-sent' };

export interface AttemptOptions extends CallOptions {
  redact: Redactor;
}

type ReadingOptions = Pick<AttemptOptions, 'redact' | 'defaultWaitMs'>;

/** More than there are fields to adjust. */
const MOST_ADJUSTMENTS = 10;

/** Calls a model, and turns its outcome into a result, a wait or an obstacle. It throws only if nothing was billed. */
export async function attemptCall(
  request: CallRequest,
  { provider, model }: Endpoint,
  options: AttemptOptions,
): Promise<Attempt> {
  if (provider.missingVariable)
    return { kind: 'obstacle', obstacle: { action: 'park', cause: 'key', message: missingKeyMessage(provider) } };
  let outcome = await model.call(request, options);
  for (let left = MOST_ADJUSTMENTS; outcome.kind === 'adjusted' && left > 0; left--)
    outcome = await model.call(request, options);
  return attemptOf(outcome, request, provider, options);
}

export function attemptOf(
  outcome: ModelOutcome,
  request: CallRequest,
  provider: Provider,
  options: ReadingOptions,
): Attempt {
  const { ms = 0 } = outcome;
  switch (outcome.kind) {
    case 'reply':
      return {
        kind: 'answered',
        result: { ...resultOfReply(outcome.reply, request, provider, options.redact), ms },
      };
    case 'oversized':
      return { kind: 'answered', result: { ...resultOfOversized(outcome.limitBytes), ms } };
    case 'exception':
      return { kind: 'answered', result: { ...resultOfException(outcome.error, request, options.redact), ms } };
    case 'adjusted':
    case 'refusal':
      return refusedAttempt(outcome.refusal, ms, request, provider, options);
    case 'no-capacity': {
      if (mayBeBilled(outcome.refusal, ms)) return refusedAttempt(outcome.refusal, ms, request, provider, options);
      const { status, message: said, waitMs } = outcome.refusal;
      const message = options.redact.error(`${addressOf(provider)} has no flex capacity now (${status}: ${said})`);
      return { kind: 'rate-limited', message, waitMs: waitMs || options.defaultWaitMs };
    }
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
  { redact, defaultWaitMs }: ReadingOptions,
): Attempt {
  const decision = classify(refusal);
  const message = redact.error(`${addressOf(provider)} answered ${refusal.status}: ${refusal.message}`);
  const billable = mayBeBilled(refusal, ms);
  if (decision.action === 'cool-down' && !billable)
    return { kind: 'rate-limited', message, waitMs: refusal.waitMs ?? defaultWaitMs };
  if (decision.action === 'cool-down' || decision.action === 'back-off')
    return { kind: 'outage', message, waitMs: refusal.waitMs, billable, ms };
  // A refusal that still asks for an adjustment has nothing left to change.
  const final = decision.action === 'adjust' ? ({ action: 'park', cause: 'setup' } as const) : decision;
  const obstacle = explain(final, refusal, provider, request);
  return billable
    ? { kind: 'answered', result: { ...resultOfObstacle(obstacle), ms } }
    : { kind: 'obstacle', obstacle };
}
