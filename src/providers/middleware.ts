import type { Provider } from '../config/providers.js';
import { estimateTokens } from '../core/limits.js';
import { formatDuration } from '../core/text/duration.js';
import { classify } from './classify.js';
import type { Model, ModelOutcome } from './model.js';
import type { PermitUse, RateLimiter } from './rate-limiter.js';
import { withStarvationLimit } from './starvation.js';

/** Within the activity's own time-out, and within what `setTimeout` can wait. */
const LONGEST_CALL_MS = 6 * 24 * 3_600_000;

/** Holds a model to its provider's limits. The deadline starts only once the rate limiter lets the request go. */
export function withLimits(model: Model, provider: Provider, limiter: RateLimiter): Model {
  return withStarvationLimit(withRateLimit(withDeadline(model, provider), limiter), provider);
}

/** For a model that has no flex tier, so that its faults are not taken for a lack of capacity. */
export function withoutFlex(model: Model): Model {
  return { call: ({ serviceTier, ...request }, options) => model.call(request, options) };
}

/** Aborts each request at its deadline, and records how long it took. An exception becomes an outcome. */
function withDeadline(model: Model, { callTimeoutMs, flexWaitMs }: Provider): Model {
  return {
    async call(request, options) {
      const [timeoutMs, settings] =
        request.serviceTier === 'flex'
          ? [callTimeoutMs + flexWaitMs, 'callTimeout and flexWait']
          : [callTimeoutMs, 'callTimeout'];
      // Not `AbortSignal.any`: Node keeps such a signal alive while it has a listener, and `openai` never removes its own.
      const controller = new AbortController();
      const cancel = (): void => controller.abort(options.abort.reason);
      if (options.abort.aborted) cancel();
      options.abort.addEventListener('abort', cancel);
      const timer = setTimeout(
        () => controller.abort(new Error(`nothing came within its ${settings} of ${formatDuration(timeoutMs)}`)),
        Math.min(timeoutMs, LONGEST_CALL_MS),
      );
      const startedAt = performance.now();
      try {
        const outcome = await model
          .call(request, { ...options, abort: controller.signal })
          .catch((error: unknown): ModelOutcome => ({ kind: 'exception', error }));
        return { ...outcome, ms: Math.round(performance.now() - startedAt) };
      } finally {
        clearTimeout(timer);
        options.abort.removeEventListener('abort', cancel);
      }
    },
  };
}

/** Makes each request wait for a permit, and tells the limiter what the request used. */
function withRateLimit(model: Model, limiter: RateLimiter): Model {
  return {
    async call(request, options) {
      const { stopWaiting, defaultWaitMs } = options;
      const tokens = estimateTokens(request.prompt) + request.maxTokens;
      const permit = await limiter.acquire(tokens, stopWaiting, request.serviceTier === 'flex', options.runId);
      if (!permit) return stopWaiting.aborted ? { kind: 'not-sent' } : { kind: 'deferred', waitMs: limiter.coolDownMs };
      let use: PermitUse = { tokens: 0 };
      try {
        if ((await options.maySend?.()) === false) return { kind: 'not-sent' };
        const outcome = await model.call(request, options);
        use = permitUseOf(outcome, defaultWaitMs);
        return outcome;
      } finally {
        permit.release(use);
      }
    },
  };
}

function permitUseOf(outcome: ModelOutcome, defaultWaitMs: number): PermitUse {
  if (outcome.kind === 'adjusted' || outcome.kind === 'blocked' || outcome.kind === 'no-capacity') return { tokens: 0 };
  if (outcome.kind === 'refusal' && classify(outcome.refusal).action === 'cool-down')
    return { tokens: 0, coolDownMs: outcome.refusal.waitMs ?? defaultWaitMs };
  const usage = outcome.kind === 'reply' ? outcome.reply.usage : null;
  return usage ? { tokens: usage.inputTokens + usage.outputTokens } : {};
}
