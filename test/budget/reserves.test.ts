import { expect, test } from 'vitest';
import { useLab } from '../support/lab.js';

const lab = useLab();
lab.workerOptions = { config: { prices: { reasoner: { input: 3, output: 15 } } } };

test('where reasoning tokens fall outside the reply cap, later reserves allow for them, and the run says so', async () => {
  // As xAI reports them: in the total, and not in `completion_tokens`. Each call costs $0.3045.
  const usage = {
    prompt_tokens: 500,
    completion_tokens: 200,
    total_tokens: 20_700,
    completion_tokens_details: { reasoning_tokens: 20_000 },
  };
  const { result, calls } = await lab.run({ model: 'reasoner', maxCost: 1.5 }, () => ({ usage }));
  expect(result).toMatchObject({ stopReason: 'budget', usage: { cost: expect.closeTo(calls.length * 0.3045) } });
  expect(result.usage.cost).toBeLessThanOrEqual(1.5);
  expect(result.warnings.map(({ code }) => code)).toContain('reserve-passed');
});

test('a cap or a model that comes later gets the warning of a cap that is unsure', async () => {
  const { handle } = await lab.run({ model: 'grok-4', maxCalls: 1 });
  const warnings = [];
  const job = await lab.client({}, { log: (line) => warnings.push(line) }).get(handle.id);
  await job.extend({ maxTotalTokens: 100_000 });
  expect(warnings).toEqual([expect.stringContaining('grok-4 may reason past its reply cap')]);
  await job.result();
});
