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

/** Queues a call for each run, and adds the run to `admitted` when its call is. The call ends a second later. */
function callFrom(limiter, runIds, admitted, { tokens = 1, used = tokens, givesWay = false } = {}) {
  for (const runId of runIds) {
    limiter.acquire(tokens, new AbortController().signal, givesWay, runId).then((permit) => {
      admitted.push(runId);
      setTimeout(() => permit.release({ tokens: used }), 1000);
    });
  }
}
const rowsOf = (batch, count) => Array.from({ length: count }, (_, index) => `${batch}/${index + 1}`);

test('jobs take turns, and calls that give way stay behind them all', async () => {
  const limiter = new RateLimiter({ maxConcurrent: 1 });
  const admitted = [];
  callFrom(limiter, rowsOf('a', 5), admitted);
  callFrom(limiter, ['flex'], admitted, { givesWay: true });
  await vi.advanceTimersByTimeAsync(1500);
  callFrom(limiter, [...rowsOf('b', 2), 'run', 'run'], admitted);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(admitted).toEqual(['a/1', 'a/2', 'a/3', 'b/1', 'run', 'a/4', 'b/2', 'run', 'a/5', 'flex']);
});

test('a batch spreads its tokens over the minute, so a run finds room within seconds and the limit is still used', async () => {
  const limiter = new RateLimiter({ tokensPerMinute: 120_000 });
  const admitted = [];
  callFrom(limiter, rowsOf('batch', 2000), admitted, { tokens: 2000, used: 500 });
  for (let second = 0; second < 180; second += 5) {
    callFrom(limiter, [`run-${second}`], admitted, { tokens: 2000, used: 500 });
    await vi.advanceTimersByTimeAsync(5000);
    expect(admitted).toContain(`run-${second}`);
  }
  expect(admitted.length * 500).toBeGreaterThan(0.95 * 3 * 120_000);
  expect(admitted.length * 500).toBeLessThanOrEqual(3 * 120_000 + 2000);
});
