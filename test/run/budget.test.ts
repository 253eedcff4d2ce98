import { expect, test } from 'vitest';
import { latch, useLab } from '../support/lab.js';

const lab = useLab();
const price = { input: 10, output: 100, cachedInput: 1 };
lab.workerOptions = { config: { prices: { priced: price } } };

test('the call cap returns the best draft, and begins no pass that it cannot finish', async () => {
  const { result, calls } = await lab.run({ maxCalls: 12 });
  expect(result).toMatchObject({ status: 'completed', stopReason: 'budget', text: expect.stringMatching(/draft 1/) });
  expect(calls).toHaveLength(7);
});

test('re-asks and parallel judges count, and extend goes on without paying again', async () => {
  let broken = true;
  const { result, calls, handle } = await lab.run({ maxCalls: 9 }, ({ role }) =>
    role === 'judge' && broken ? 'Hm.' : undefined,
  );
  expect([result.stopReason, result.passes, calls.length]).toEqual(['budget', [], 9]);
  await expect(handle.extend({})).rejects.toThrow(/stopped at its budget.*--max-calls/);
  broken = false;
  await handle.extend({ maxCalls: 100 });
  expect(await handle.result()).toMatchObject({ stopReason: 'converged', usage: { calls: 30 } });
  expect(calls.slice(9, 12).map(({ role }) => role)).toEqual(['judge', 'judge', 'judge']);
});

test.each([
  ['tokens', { maxTotalTokens: 30_000 }, ({ inputTokens, outputTokens }) => (inputTokens + outputTokens) / 30_000],
  ['cost', { maxCost: 2.5, model: 'priced' }, ({ cost }) => cost / 2.5],
])('a cap on %s holds even if every reply uses its whole cap', async (_, budget, shareUsed) => {
  const { result } = await lab.run(budget, ({ prompt, body }) => ({
    usage: { prompt_tokens: prompt.length, completion_tokens: body.max_tokens },
  }));
  expect(result.stopReason).toBe('budget');
  expect(shareUsed(result.usage)).toBeLessThanOrEqual(1);
  expect(shareUsed(result.usage)).toBeGreaterThan(0.8);
});

test('judges whose reserves do not fit together take turns', async () => {
  const { result } = await lab.run({ maxTotalTokens: 7500, maxPasses: 1 });
  expect(result.stopReason).toBe('max-passes');
});

test('a cap too low for a first draft gives no text, and calls nothing', async () => {
  const { result, calls } = await lab.run({ maxTotalTokens: 100 });
  expect([result.stopReason, result.text, calls.length]).toEqual(['budget', null, 0]);
});

test('a lost call is charged at its reserve, and a refused one costs nothing', async () => {
  const faults = [{ status: 500 }, { status: 429, headers: { 'retry-after-ms': '1' } }, { cut: 'midway' }];
  const { result, calls } = await lab.run({ strategy: 'improve', maxCalls: 3 }, ({ index }) => faults[index]);
  expect(calls).toHaveLength(5);
  expect(result).toMatchObject({ stopReason: 'budget', usage: { calls: 2, lost: { calls: 1 } } });
  expect(result.usage.lost.tokens).toBeGreaterThan(4096);
});

test('the time cap ends a call in flight, and keeps the best draft', async () => {
  const never = latch();
  const { result } = await lab.run({ draft: 'Mine.', maxTime: '3s' }, () => never.opened);
  expect(result).toMatchObject({ stopReason: 'budget', text: 'Mine.' });
});

test('cached and reasoning tokens are priced properly', async () => {
  const usageOf = async (usage) =>
    (await lab.run({ strategy: 'single', model: 'priced' }, () => ({ usage }))).result.usage;
  const inCompletion = {
    prompt_tokens: 1000,
    completion_tokens: 300,
    total_tokens: 1300,
    prompt_tokens_details: { cached_tokens: 400 },
    completion_tokens_details: { reasoning_tokens: 200 },
  };
  expect(await usageOf(inCompletion)).toEqual({
    calls: 1,
    inputTokens: 1000,
    outputTokens: 300,
    cachedTokens: 400,
    reasoningTokens: 200,
    cost: 0.0364,
  });
  expect(await usageOf({ prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1300 })).toMatchObject({
    outputTokens: 300,
    cost: 0.04,
  });
  expect(await usageOf(null)).toMatchObject({ calls: 1, inputTokens: null, outputTokens: null, cost: null });
});

test('prices come from the maintained list, and a cost cap needs one', async () => {
  const { result } = await lab.run({ strategy: 'single', model: 'gpt-4o', maxCost: 1 }, () => ({
    usage: { prompt_tokens: 1000, completion_tokens: 100 },
  }));
  expect(result.usage.cost).toBe(0.0035);
  await expect(lab.run({ maxCost: 1 })).rejects.toThrow(/price of "model-\d+" is unknown/);
});
