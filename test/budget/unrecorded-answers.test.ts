import { expect, test } from 'vitest';
import { useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const codec = {
  async encode(payloads) {
    if (payloads.some(({ data }) => Buffer.from(data ?? []).includes('"finishReason"')))
      throw new Error('The key service is down.');
    return payloads;
  },
  decode: async (payloads) => payloads,
};
lab.workerOptions = { codec };

test('a reply that the worker cannot hand to Temporal is charged, and keeps to the cap', async () => {
  const { result, calls } = await lab.run({ strategy: 'single', maxCalls: 2 });
  expect([result.stopReason, result.usage.lost.calls, calls.length]).toEqual(['budget', 2, 2]);
});

slowTest('with no cap, it is paid for ten times at most, and the run then names the cause', async () => {
  const { result, calls } = await lab.run({ strategy: 'single' });
  expect([result.error, result.usage.lost.calls, calls.length]).toEqual([
    expect.stringContaining('The key service is down.'),
    10,
    10,
  ]);
});

slowTest(
  'a call that the provider keeps losing parks, even if it asks for no wait and so no outage builds up',
  async () => {
    const { result } = await lab.run({ strategy: 'single' }, () => ({ status: 504, headers: { 'retry-after': '0' } }));
    expect(result).toMatchObject({ status: 'parked', parked: { cause: 'outage' }, usage: { lost: { calls: 60 } } });
  },
  240_000,
);
