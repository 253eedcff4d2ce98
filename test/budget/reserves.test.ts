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
