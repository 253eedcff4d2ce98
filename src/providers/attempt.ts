import { missingKeyMessage } from '../config/providers.js';
import type { CallRequest, CallResult, Obstacle } from '../core/job/calls.js';
import { estimateTokens } from '../core/limits.js';
import { formatDuration } from '../core/text/duration.js';
import { oversized, parseCompletion, resultOfCompletion, wasTruncated } from './completion.js';
import { decide } from './decide.js';
import type { ChatRequest } from './dialect.js';
import type { Endpoint } from './endpoints.js';
import { addressOf, explain, explainTruncation } from './explain.js';
import type { Redactor } from './redact.js';
import { refusalOf } from './refusal.js';
import { type Exchange, send } from './transport.js';

/** How one attempt at a call ended. It knows nothing of Temporal. */
export type Outcome =
  | { kind: 'answered'; result: CallResult }
  | { kind: 'obstacle'; obstacle: Obstacle }
  | { kind: 'rate-limited'; message: string; waitMs: number }
  /** `billable` if the request was sent and nothing refused it. */
  | { kind: 'outage'; message: string; waitMs: number | null; billable: boolean; ms: number }
  | { kind: 'not-sent' };

export interface AttemptOptions {
  redact: Redactor;
  /** Ends the wait for the provider's rate limit. */
  stopWaiting: AbortSignal;
  /** Ends a call in flight. */
  abort: AbortSignal;
  /** The cool-down after a rate limit that gives no hint. */
  defaultWaitMs: number;
}

export async function attemptCall(request: CallRequest, endpoint: Endpoint, options: AttemptOptions): Promise<Outcome> {
  const { provider, gate, dialect } = endpoint;
  if (provider.missingVariable) return parked('key', missingKeyMessage(provider));
  for (;;) {
    if (request.capped && !dialect.takesCap) {
      return parked(
        'setup',
        `${request.model} takes no cap on its reply, so the budget cannot be held. Name another model.`,
      );
    }
    const pass = await gate.enter(estimateTokens(request.prompt) + request.maxTokens, options.stopWaiting);
    if (!pass && options.stopWaiting.aborted) return { kind: 'not-sent' };
    if (!pass)
      return {
        kind: 'rate-limited',
        message: `${addressOf(provider)} has asked for a long wait`,
        waitMs: gate.coolingMs,
      };
    let outcome: Outcome | 'adjusted' | undefined;
    try {
      outcome = await exchangeOnce(request, endpoint, options);
    } finally {
      pass.leave(costToGate(outcome));
    }
    if (outcome !== 'adjusted') return outcome;
  }
}

function costToGate(outcome: Outcome | 'adjusted' | undefined): { tokens?: number; coolDownMs?: number } {
  if (typeof outcome !== 'object') return { tokens: 0 };
  if (outcome.kind === 'rate-limited') return { tokens: 0, coolDownMs: outcome.waitMs };
  const usage = outcome.kind === 'answered' ? outcome.result.usage : null;
  return usage ? { tokens: usage.inputTokens + usage.outputTokens } : {};
}

async function exchangeOnce(
  request: CallRequest,
  endpoint: Endpoint,
  options: AttemptOptions,
): Promise<Outcome | 'adjusted'> {
  const { provider, dialect } = endpoint;
  const chat = dialect.chatRequest(request, endpoint.model, provider.constrained);
  const startedAt = performance.now();
  const exchange = await sendWithDeadline(endpoint, chat, options.abort);
  const ms = Math.round(performance.now() - startedAt);
  const outage = (what: string, billable: boolean, waitMs: number | null = null): Outcome => ({
    kind: 'outage',
    message: options.redact.error(`${addressOf(provider)} ${what}`),
    waitMs,
    billable,
    ms,
  });

  if (exchange.kind === 'oversized') {
    return {
      kind: 'answered',
      result: { finishReason: 'none', usage: null, cost: null, ms, ...oversized('', 'over 16 MB') },
    };
  }
  if (exchange.kind !== 'reply') {
    const wasCut = exchange.kind === 'cut';
    return outage(`${wasCut ? 'gave no answer' : 'cannot be reached'} (${exchange.reason})`, wasCut);
  }
  const completion = exchange.status < 300 ? parseCompletion(exchange.body) : null;
  if (completion) {
    const result = { ...resultOfCompletion(completion, request, options.redact.reply), ms };
    result.warnings?.push(...dialect.warnings);
    if (provider.detectTruncation && result.usage && wasTruncated(request.prompt, result.usage, provider.constrained)) {
      const obstacle = explainTruncation(request, result.usage);
      return { kind: 'answered', result: { ...result, answer: undefined, fault: 'the prompt was cut', obstacle } };
    }
    return { kind: 'answered', result };
  }
  // The start of a completion, ended by a closed connection.
  if (
    exchange.status < 300 &&
    /^\s*\{[\s\S]{0,2000}"content"/.test(exchange.body) &&
    !exchange.body.trimEnd().endsWith('}')
  ) {
    return outage('broke off its answer', true);
  }

  const refusal = refusalOf(exchange, options.redact.error);
  const decision = decide(refusal);
  const said = `answered ${refusal.status}: ${refusal.message}`;
  switch (decision.action) {
    case 'cool-down':
      return {
        kind: 'rate-limited',
        message: `${addressOf(provider)} ${said}`,
        waitMs: refusal.waitMs ?? options.defaultWaitMs,
      };
    case 'back-off':
      return outage(said, false, refusal.waitMs);
    case 'adjust':
      if (dialect.learn(decision.field, refusal.message, chat)) return 'adjusted';
      return { kind: 'obstacle', obstacle: explain({ action: 'park', cause: 'setup' }, refusal, provider, request) };
    default:
      return { kind: 'obstacle', obstacle: explain(decision, refusal, provider, request) };
  }
}

async function sendWithDeadline(
  { provider, baseUrl }: Endpoint,
  chat: ChatRequest,
  abort: AbortSignal,
): Promise<Exchange> {
  const deadline = new AbortController();
  const overdue = new Error(`nothing came within its callTimeout of ${formatDuration(provider.callTimeoutMs)}`);
  const timer = setTimeout(() => deadline.abort(overdue), provider.callTimeoutMs);
  try {
    return await send(provider, baseUrl, chat, AbortSignal.any([deadline.signal, abort]));
  } finally {
    clearTimeout(timer);
  }
}

function parked(cause: 'key' | 'setup', message: string): Outcome {
  return { kind: 'obstacle', obstacle: { action: 'park', cause, message } };
}
