import { once } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { resolveProviders } from '../../src/config/providers.js';
import { withLimits } from '../../src/providers/middleware.js';
import type { Model } from '../../src/providers/model.js';
import { RateLimiter } from '../../src/providers/rate-limiter.js';
import { attempt } from './support.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

const KEY = 'key-0123456789abcdef';
const refusal = (status, waitMs = null) => ({
  kind: 'refusal',
  refusal: { status, codes: [], message: 'No.', waitMs, isPage: false },
});

/** A model with no HTTP and no Chat Completions. Its prompt says what it does. */
class CommandedModel implements Model {
  readonly calledAt = [];

  async call({ prompt }, { abort }) {
    this.calledAt.push(performance.now());
    if (prompt === 'limit') return refusal(429, 5000);
    if (prompt === 'refuse') return refusal(401);
    if (prompt === 'hang') {
      await once(abort, 'abort');
      return { kind: 'network-failure', sent: true, description: `gave no answer (${abort.reason.message})` };
    }
    const usage = { inputTokens: 10, outputTokens: 5, cost: 0.25 };
    return { kind: 'reply', reply: { text: `<think>Hm.</think>It is ${KEY}.`, finishReason: 'end_turn', usage } };
  }
}

test('another implementation of Model gets the same rate limits, deadline, classification and parsing', async () => {
  const settings = { baseUrl: 'http://127.0.0.1', apiKeyEnv: 'KEY', maxConcurrent: 1, callTimeout: '2s' };
  const provider = resolveProviders({ own: settings }, { KEY }).get('own');
  const model = new CommandedModel();
  const endpoint = { provider, model: withLimits(model, provider, new RateLimiter(provider)) };

  const attempts = Promise.all(['limit', 'hang', 'refuse', 'answer'].map((prompt) => attempt(endpoint, { prompt })));
  await vi.runAllTimersAsync();

  expect(model.calledAt.map((at) => at - model.calledAt[0])).toEqual([0, 5000, 7000, 7000]);
  expect(await attempts).toMatchObject([
    { kind: 'rate-limited', waitMs: 5000 },
    { kind: 'outage', billable: true, ms: 2000, message: expect.stringContaining('callTimeout') },
    { kind: 'obstacle', obstacle: { action: 'park', cause: 'key' } },
    { kind: 'answered', result: { answer: 'It is [redacted].', thinking: 'Hm.', cost: 0.25 } },
  ]);
});
