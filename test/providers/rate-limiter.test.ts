import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RateLimiter } from '../../src/providers/rate-limiter.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

/** Queues calls, and gives the list that their permits join as they are admitted. */
function queue(limiter, count, tokens = 1, signal = undefined) {
  const permits = [];
  for (let index = 0; index < count; index++)
    limiter.acquire(tokens, signal ?? new AbortController().signal).then((permit) => permits.push(permit));
  return permits;
}

test('requests are spaced to the limit', async () => {
  const permits = queue(new RateLimiter({ requestsPerMinute: 600 }), 1000);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(permits.length).toBeLessThanOrEqual(600);
  expect(permits.length).toBeGreaterThan(580);
});

test('tokens count at their estimate, and then at their real use', async () => {
  const permits = queue(new RateLimiter({ tokensPerMinute: 1000 }), 5, 400);
  await vi.advanceTimersByTimeAsync(1000);
  expect(permits).toHaveLength(2);
  permits[0].release({ tokens: 100 });
  await vi.advanceTimersByTimeAsync(1000);
  expect(permits).toHaveLength(3);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(permits).toHaveLength(5);
});

test('one rate limit cools every call, and lowers the concurrency once for each burst', async () => {
  const limiter = new RateLimiter({});
  const burst = queue(limiter, 16);
  await vi.advanceTimersByTimeAsync(10);
  for (const permit of burst) permit.release({ coolDownMs: 5000 });
  const later = queue(limiter, 100);
  await vi.advanceTimersByTimeAsync(4900);
  expect(later).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(200);
  expect(later).toHaveLength(8);

  for (let answered = 0; answered < 20; answered++) {
    later[answered].release({});
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(later.length - 20).toBe(10);
});

test('a set limit on calls at once holds, and a call that gives up frees its place in the queue', async () => {
  const limiter = new RateLimiter({ maxConcurrent: 2 });
  const first = queue(limiter, 2);
  const leaving = new AbortController();
  const gaveUp = queue(limiter, 1, 1, leaving.signal);
  const last = queue(limiter, 2);
  leaving.abort();
  await vi.advanceTimersByTimeAsync(1);
  first[0].release({});
  await vi.advanceTimersByTimeAsync(1);
  expect([gaveUp, last.length]).toEqual([[null], 1]);
});
