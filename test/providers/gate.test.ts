import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Gate } from '../../src/providers/gate.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

/** Queues calls, and gives the list that their passes join as they are admitted. */
function queue(gate, count, tokens = 1, signal = undefined) {
  const passes = [];
  for (let index = 0; index < count; index++)
    gate.enter(tokens, signal ?? new AbortController().signal).then((pass) => passes.push(pass));
  return passes;
}

test('requests are spaced to the limit', async () => {
  const passes = queue(new Gate({ requestsPerMinute: 600 }), 1000);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(passes.length).toBeLessThanOrEqual(600);
  expect(passes.length).toBeGreaterThan(580);
});

test('tokens count at their estimate, and then at their real use', async () => {
  const passes = queue(new Gate({ tokensPerMinute: 1000 }), 5, 400);
  await vi.advanceTimersByTimeAsync(1000);
  expect(passes).toHaveLength(2);
  passes[0].leave({ tokens: 100 });
  await vi.advanceTimersByTimeAsync(1000);
  expect(passes).toHaveLength(3);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(passes).toHaveLength(5);
});

test('one rate limit cools every call, and narrows the window once for each burst', async () => {
  const gate = new Gate({});
  const burst = queue(gate, 16);
  await vi.advanceTimersByTimeAsync(10);
  for (const pass of burst) pass.leave({ coolDownMs: 5000 });
  const later = queue(gate, 100);
  await vi.advanceTimersByTimeAsync(4900);
  expect(later).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(200);
  expect(later).toHaveLength(8);

  for (let answered = 0; answered < 20; answered++) {
    later[answered].leave({});
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(later.length - 20).toBe(10);
});

test('a set limit on calls at once holds, and a call that gives up frees its place in the queue', async () => {
  const gate = new Gate({ maxConcurrent: 2 });
  const first = queue(gate, 2);
  const leaving = new AbortController();
  const gaveUp = queue(gate, 1, 1, leaving.signal);
  const last = queue(gate, 2);
  leaving.abort();
  await vi.advanceTimersByTimeAsync(1);
  first[0].leave({});
  await vi.advanceTimersByTimeAsync(1);
  expect([gaveUp, last.length]).toEqual([[null], 1]);
});
