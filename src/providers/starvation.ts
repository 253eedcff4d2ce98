import type { Provider } from '../config/providers.js';
import { formatDuration } from '../core/text/duration.js';
import { mayBeBilled } from './billing.js';
import { classify } from './classify.js';
import { addressOf } from './explain.js';
import type { Model } from './model.js';

/** A limit that asks for one long wait may well lift after it, so one or two refusals never park. */
const FEWEST_WAITS = 2;
/** If no request comes for this long after a wait, nothing was waiting, and the count starts again. */
const IDLE_MS = 300_000;

/** A run of rate limits with no reply between them. */
interface Streak {
  startedAt: number;
  /** When the last wait is over. */
  dueAt: number;
  /** How many waits have ended in another refusal. */
  waits: number;
}

/** Parks the calls to a model whose rate limit has let nothing through for `parkAfter`. Spent credit can look so. */
export function withStarvationLimit(model: Model, provider: Provider): Model {
  let streak: Streak | undefined;
  return {
    async call(request, options) {
      const outcome = await model.call(request, options);
      if (outcome.kind === 'reply') streak = undefined;
      if (outcome.kind !== 'refusal' || classify(outcome.refusal).action !== 'cool-down') return outcome;
      const { status, message: said, waitMs } = outcome.refusal;
      if (mayBeBilled(outcome.refusal, outcome.ms ?? 0)) return outcome;

      const now = performance.now();
      if (!streak || now > streak.dueAt + IDLE_MS) streak = { startedAt: now, dueAt: now, waits: 0 };
      else if (now >= streak.dueAt) streak.waits++;
      streak.dueAt = Math.max(streak.dueAt, now + (waitMs ?? 0));
      if (streak.waits < FEWEST_WAITS || now - streak.startedAt < provider.parkAfterMs) return outcome;
      const message = `A rate limit has let no call to ${request.model} through for ${formatDuration(provider.parkAfterMs)}. ${addressOf(provider)} answered ${status}: "${said}". Check the account's credit and quota.`;
      return { kind: 'blocked', park: { cause: 'credit', message } };
    },
  };
}
