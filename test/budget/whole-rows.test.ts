import { expect, test } from 'vitest';
import { hash } from '../../src/core/random.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
const rows = (count) => Array.from({ length: count }, (_, index) => ({ task: `${TASK} Row ${index + 1}.` }));
const rowOf = ({ prompt }) => Number(/Row (\d+)\./.exec(prompt)[1]);
/** At gpt-4o's $2.50 and $10 for a million tokens. */
const costing = (dollars) => ({
  usage: { prompt_tokens: 400, completion_tokens: Math.round((dollars - 0.001) * 1e5) },
});

test('200 rows at $0.25, 100 at once, under a cap of $5 give at least 16 whole rows', async () => {
  // One pass makes seven calls, and each reserves four times what it costs.
  const model = await lab.model(() => ({ usage: { prompt_tokens: 400, completion_tokens: 1000 } }));
  const config = lab.write(
    'quarter.json',
    JSON.stringify({ maxPasses: 1, prices: { scripted: { input: 0, output: 250 / 7 } } }),
  );
  lab.write('catalogue.json', JSON.stringify(rows(200)));
  const args = ['batch', 'catalogue.json', '--config', config, '--max-cost', '5', '--concurrency', '100'];
  const { status, stdout, stderr } = await lab.cli(args, model.env);
  const whole = stdout
    .trim()
    .split('\n')
    .filter((line) => JSON.parse(line).stopReason === 'max-passes').length;
  console.log(`${whole} whole rows for ${model.calls.length} calls`);
  expect(whole).toBeGreaterThanOrEqual(16);
  expect((model.calls.length * 0.25) / 7).toBeLessThanOrEqual(5);
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${whole} of 200 rows succeeded`)]);
});

slowTest('rows that cost from a fifth to twice the mean still spend most of the cap on whole rows', async () => {
  const costOf = (call) => 0.004 + (hash(`${rowOf(call)}`) % 36) / 1000;
  const model = await lab.model((call) => costing(costOf(call)));
  const request = { input: rows(100), model: 'gpt-4o', maxPasses: 1, maxCost: 3 };
  const batch = await lab.client(model.env).startBatch(request, { concurrency: 50 });
  const { usage } = await batch.result();
  let onWholeRows = 0;
  for await (const row of batch.rows()) if (row.stopReason === 'max-passes') onWholeRows += row.usage.cost;
  expect(usage.cost).toBeCloseTo(model.calls.reduce((sum, call) => sum + costOf(call), 0));
  expect(usage.cost).toBeLessThanOrEqual(3);
  expect(onWholeRows).toBeGreaterThan(0.8 * 3);
});

slowTest(
  'a row that the cap cuts short is counted apart, by the summary, show and list, and the command exits 1',
  async () => {
    const model = await lab.model();
    lab.write('one.json', JSON.stringify(rows(1)));
    const { status, stderr } = await lab.cli(['batch', 'one.json', '--id', 'one', '--max-calls', '10'], model.env);
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('0 of 1 rows succeeded · 1 cut short · 0 failed · 0 not ended'),
    ]);
    expect((await lab.cli(['show', 'one'])).stdout).toContain('0 of 1 rows succeeded, 1 were cut short, and 0 failed');
    expect((await lab.cli(['list'])).stdout).toContain('1 of 1 rows (1 cut short)');
    const counts = { total: 1, succeeded: 0, failed: 0, cutShort: 1 };
    expect((await lab.cli(['list', '--json'])).json().find(({ id }) => id === 'one').rows).toEqual(counts);

    expect((await lab.cli(['extend', 'one', '--max-calls', '25'], model.env)).status).toBe(0);
    expect((await lab.cli(['list', '--json'])).json().find(({ id }) => id === 'one').rows).toEqual({
      total: 1,
      succeeded: 1,
      failed: 0,
    });
    expect(model.calls).toHaveLength(25);
  },
);

test.each([...slowCases(['a new cap', {}]), ['a lower cap', { maxCalls: 5000 }]])(
  'an open batch takes %s, and spends it on whole rows',
  async (name, budget) => {
    const hold = latch();
    const model = await lab.model(() => hold.opened);
    const batch = await lab
      .client(model.env)
      .startBatch({ input: rows(20), maxPasses: 1, ...budget }, { id: name.replaceAll(' ', '-'), concurrency: 10 });
    await until(() => model.calls.length === 10);
    await batch.extend({ maxCalls: 40 });
    hold.open();
    const { stopReason, usage, rows: counts } = await batch.result();
    expect([stopReason, usage.calls]).toEqual(['budget', model.calls.length]);
    expect(model.calls.length).toBeLessThanOrEqual(40);
    // The ten first drafts leave room for the other six calls of five rows.
    expect(counts).toEqual({ total: 20, succeeded: 5, cutShort: 5, failed: 0 });
  },
);

test('under a cap that is lowered below what is spent, no further call starts', async () => {
  const hold = latch();
  const model = await lab.model(() => hold.opened);
  const batch = await lab.client(model.env).startBatch({ input: rows(8) }, { concurrency: 4 });
  await until(() => model.calls.length === 4);
  await batch.extend({ maxCalls: 2 });
  hold.open();
  expect(await batch.result()).toMatchObject({ stopReason: 'budget', rows: { succeeded: 0, cutShort: 4 } });
  expect(model.calls).toHaveLength(4);
});

slowTest('passes that are added under a cap go to whole rows, and a higher cap gives them to the rest', async () => {
  const model = await lab.model();
  const batch = await lab.client(model.env).startBatch({ input: rows(4), maxPasses: 1 }, { id: 'added' });
  await batch.result();
  const passes = async () => [...(await batch.record()).runs].map((run) => run.passes.length - 1);
  await batch.extend({ passes: 2, maxCalls: 4 * 7 + 2 * 12 + 5 });
  expect([await batch.result(), await passes()]).toMatchObject([
    { stopReason: 'budget', rows: { succeeded: 4 } },
    [3, 3, 1, 1],
  ]);
  await batch.extend({ maxCalls: 4 * 19 });
  expect([(await batch.result()).stopReason, await passes()]).toEqual(['done', [3, 3, 3, 3]]);
});

test('a first cost cap is refused while calls without a price are under way', async () => {
  const never = latch();
  const model = await lab.model(() => never.opened);
  const config = lab.write('prices.json', '{}');
  const batch = await lab.client(model.env, { config }).startBatch({ input: rows(2) }, { id: 'unpriced' });
  await until(() => model.calls.length === 2);
  lab.write('prices.json', JSON.stringify({ prices: { scripted: { input: 1, output: 1 } } }));
  expect(await lab.cli(['extend', 'unpriced', '--max-cost', '1', '--config', config], model.env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('calls under way that have no price'),
  });
  await batch.stop();
});
