import { expect, test } from 'vitest';
import { error } from '../providers/faults.js';
import { useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { IN_BATCHES, MODEL, openShop } from './support.js';

const lab = useLab();
const REVISED = { strategy: 'critique-revise', maxPasses: 1 };
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const tiersOf = async (run) => (await run.record()).calls.map(({ result }) => result.serviceTier ?? 'standard');

test('with time to spare, no standard call is bought', async () => {
  const { account, config } = await openShop('chat');
  const run = await lab.client({}, { config }).start({ ...IN_BATCHES, ...REVISED, task: account.task, finishBy: '2h' });
  expect(codesOf(await run.result())).not.toContain('finish-by');
  expect(await tiersOf(run)).toEqual(['batch', 'batch', 'batch']);
});

test('a batch that does not end in time is cancelled, keeps its answers, and the rest is bought live', async () => {
  const { provider, account, config, rows } = await openShop('chat', { batchWait: '3s' });
  provider.onBatch = (batch) => batch.run(1);
  const request = { ...IN_BATCHES, ...REVISED, input: rows(3), finishBy: '25s' };
  const result = await (await lab.client({}, { config }).startBatch(request)).result();
  expect([result.rows.succeeded, result.usage.calls, account.billed.length]).toEqual([3, 9, 9]);
  expect(result.usage.cost).toBeCloseTo(account.bill, 9);
  const inBatches = account.billed.filter(({ headers }) => headers['x-tier'] === 'batch');
  expect([provider.batches[0].status, inBatches.length]).toEqual(['cancelled', provider.batches.length]);
  expect([codesOf(result), provider.holdings()]).toEqual([expect.arrayContaining(['finish-by']), []]);
});

slowTest('a flex call that finds no capacity goes standard when time is short', async () => {
  const busy = { fault: error(429, { message: 'Resource Unavailable' }) };
  const { account, config } = await openShop('chat', { script: ({ body }) => (body.service_tier ? busy : {}) });
  const request = { ...REVISED, model: MODEL, task: account.task, serviceTier: 'flex', finishBy: '15s' };
  const run = await lab.client({}, { config }).start(request);
  const result = await run.result();
  expect([result.status, await tiersOf(run)]).toEqual(['completed', ['standard', 'standard', 'standard']]);
  expect(account.calls.some(({ body }) => body.service_tier === 'flex')).toBe(true);
  expect(result.usage.cost).toBeCloseTo(account.bill, 9);
});

test('a deadline without a cheaper tier is refused, and names --max-time', async () => {
  await expect(lab.client().forecast({ task: 'Write.', model: 'gpt-5', finishBy: '1h' })).rejects.toThrow(/--max-time/);
});

test('a forecast gives the cost and the time of each tier, and counts a panel as one wait', async () => {
  const { config, rows } = await openShop('chat');
  const request = { model: MODEL, input: rows(16), maxPasses: 2 };
  const { waits, costByTier, timeByTier } = await lab.client({}, { config }).forecastBatch(request);
  expect(waits).toMatchObject({ perPass: 4, most: 9 });
  expect(costByTier.batch.most).toBeCloseTo(costByTier.standard.most / 2, 9);
  // Live, 16 rows go in two rounds of eight. In batches they all go at once.
  expect([timeByTier.standard.most, timeByTier.batch.most]).toEqual([2 * 9 * 30_000, 9 * 24 * 3_600_000]);
});

test('a forecast warns of a cap that would hold rows back, and names one that would not', async () => {
  const { config, rows } = await openShop('chat');
  const logged = [];
  const client = lab.client({}, { config, log: (line) => logged.push(line) });
  const request = { ...IN_BATCHES, input: rows(10) };
  const { most } = await client.forecastBatch(request);
  await client.forecastBatch({ ...request, maxCost: most.cost * 0.45 }, {});
  expect(logged).toEqual([expect.stringContaining('only about 4 of the 10 rows')]);
  await client.forecastBatch({ ...request, maxCost: Number(/\$([\d.]+) starts/.exec(logged[0])[1]) }, {});
  expect(logged).toHaveLength(1);
});

test("a pilot prices its own calls in each tier, by the provider's bill", async () => {
  const { account, config, rows } = await openShop('chat');
  const batch = await lab
    .client({}, { config })
    .startBatch({ model: MODEL, input: rows(4), maxPasses: 1 }, { pilot: 1 });
  await batch.result();
  const { waits, tiers } = (await batch.forecastRest()).byTier;
  expect([waits, tiers.batch.likelyMs]).toEqual([{ perPass: 4, perRun: 5 }, 5 * 3_600_000]);
  expect(tiers.standard.cost).toBeCloseTo(3 * account.bill, 9);
  expect(tiers.batch.cost).toBeCloseTo(1.5 * account.bill, 9);
});
