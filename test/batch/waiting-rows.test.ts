import { expect, test } from 'vitest';
import { mostCarriedRows, PACKED_ROW_BYTES, packRow, unpackRow } from '../../src/core/job/carried-batch.js';
import { payloadBytes } from '../../src/core/limits.js';
import { IN_BATCHES, openShop } from '../batch-tier/support.js';
import { until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();

test('10,000 rows with the longest figures fit in the input of the next execution', () => {
  const amount = (calls) => ({ calls, tokens: 1234567.8901234567, cost: 0.00012345678901234567 });
  const row = {
    key: '100000.1000',
    ageMs: 9_999_999_999,
    unsent: 99,
    isParked: true,
    isRecalled: true,
    lease: { before: amount(1000), charged: amount(2000), allowance: amount(2000) },
    request: { need: amount(3000), isAhead: true },
  };
  expect(unpackRow(packRow(row))).toEqual(row);
  expect(payloadBytes(packRow(row))).toBeLessThan(PACKED_ROW_BYTES);
  expect(mostCarriedRows('x'.repeat(50_000))).toBeGreaterThanOrEqual(10_000);
});

test('more than 500 rows at once are refused for live calls', async () => {
  const starting = lab.client().startBatch({ input: [{ task: 'One.' }], model: 'm' }, { concurrency: 501 });
  await expect(starting).rejects.toThrow(/limit of 500 for live calls.*--service-tier batch/);
});

slowTest('under a cap of what the rows need, all go at once, and each panel goes together', async () => {
  const { provider, config, rows } = await openShop('chat');
  provider.onBatch = () => {};
  const sent = () => provider.batches.flatMap(({ requests }) => requests).length;
  const request = { ...IN_BATCHES, input: rows(10), maxPasses: 1, maxCalls: 70 };
  const batch = await lab.client({}, { config }).startBatch(request);
  let ended = 0;
  // The provider answers nothing until it has every row's calls of a step.
  for (const calls of [10, 20, 30, 40, 70]) {
    await until(() => sent() === calls, `${calls} calls`);
    const open = provider.batches.slice(ended);
    ended += open.length;
    for (const one of open) await one.end();
  }
  expect(await batch.result()).toMatchObject({ stopReason: 'done', rows: { succeeded: 10 }, usage: { calls: 70 } });
});

slowTest(
  '1,100 rows wait at once, across continue-as-new, and take guidance and a stop',
  async () => {
    const { provider, config, rows } = await openShop('chat');
    provider.onBatch = () => {};
    const client = lab.client({}, { config });
    const batch = await client.startBatch({ ...IN_BATCHES, strategy: 'single', input: rows(1100) });
    const sent = () => provider.batches.flatMap(({ requests }) => requests).length;
    for (let calls = 100; calls <= 1100; calls += 100) await until(() => sent() >= calls);
    const { workflow } = (await client.session.cluster()).client;
    await batch.guide('Be warm.');
    for (let key = 1; key <= 1100; key++) {
      const { memo } = await workflow.getHandle(`${batch.id}/${key}`).describe();
      expect(memo.autoreason.steerings).toBe(1);
    }
    await batch.stop();
    const { stopReason, rows: counts } = await batch.result();
    expect([stopReason, counts.failed + (counts.cutShort ?? 0)]).toEqual(['stopped', 1100]);
    expect(sent(), 'calls of a cancelled batch were sent again').toBe(1100);
  },
  900_000,
);
