import { expect, test } from 'vitest';
import { error } from '../providers/faults.js';
import { until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { IN_BATCHES, openShop } from './support.js';

const lab = useLab();
const SINGLE = { ...IN_BATCHES, strategy: 'single' };

test.each([
  ['will not give the answers', 'results', (batch) => batch.end()],
  ['will not cancel', 'cancel', () => {}],
])('a run can be stopped although its provider %s, and is charged the reserve', async (_, refused, onBatch) => {
  const { provider, account, config } = await openShop('chat');
  const logged = [];
  provider.onBatch = onBatch;
  provider.onRequest = (step, act) => (step === refused ? error(403, { message: 'Not allowed.' }) : act());
  const run = await lab
    .client({}, { config, log: (line) => logged.push(line) })
    .start({ ...SINGLE, task: account.task });
  await until(() => logged.some((line) => line.startsWith('Sent 1 call')));
  await run.stop();
  expect(await run.result()).toMatchObject({ stopReason: 'stopped', usage: { lost: { calls: 1 } } });
  expect([provider.batches.length, logged.at(-1)]).toEqual([1, expect.stringContaining('A batch is given up')]);
});

slowTest('stop also cancels the batch that a failed row waits for', async () => {
  const tooLong = error(400, { code: 'context_length_exceeded', message: 'Too long.' });
  const { provider, account, config, rows } = await openShop('chat', {
    script: ({ model }) => (model === 'small' ? { fault: tooLong } : {}),
  });
  const isHeld = ({ requests }) => requests[0].body.model === 'slow';
  provider.onBatch = (batch) => isHeld(batch) || batch.end();
  const request = { ...IN_BATCHES, input: rows(1), maxPasses: 1, judges: 2, judgeModel: ['shop:small', 'shop:slow'] };
  const batch = await lab.client({}, { config }).startBatch(request);
  await until(
    () =>
      account.calls.some(({ model }) => model === 'small') &&
      provider.batches.some(isHeld) &&
      provider.holdings().length === 1,
  );
  expect(provider.batches.find(isHeld).status).toBe('in_progress');
  await batch.stop();
  expect([provider.batches.find(isHeld).status, provider.holdings()]).toEqual(['cancelled', []]);
});

slowTest('an error among the results does not hide an answer that is missing from them', async () => {
  const oops = error(500, { type: 'api_error', message: 'Oops.' });
  const { provider, account, config, rows } = await openShop('anthropic', {
    batchWait: '4s',
    script: ({ index }) => (index === 2 ? { fault: oops } : {}),
  });
  let cuts = 1;
  provider.onRequest = async (step, act) => {
    const response = await act();
    return step === 'results' && cuts-- > 0 ? { body: response.body.slice(0, -20) } : response;
  };
  const { usage } = await (await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(3) })).result();
  expect([usage.calls, account.billed.length]).toEqual([3, 3]);
});

slowTest('batches that someone keeps cancelling at the provider park the run', async () => {
  const { provider, account, config } = await openShop('chat');
  provider.onBatch = (batch) => batch.end('cancelled');
  const { parked } = await lab.client({}, { config }).run({ ...SINGLE, task: account.task });
  expect([parked.cause, provider.batches.length]).toEqual(['outage', 5]);
});

slowTest('a reply with a line separator is one result', async () => {
  const { provider, account, config } = await openShop('chat');
  provider.onRequest = async (step, act) => {
    const response = await act();
    return step === 'results' ? { body: response.body.replace('Simulated draft', 'Simulated\u2028draft') } : response;
  };
  const { text } = await lab.client({}, { config }).run({ ...SINGLE, task: account.task });
  expect([text.includes('\u2028'), account.billed.length]).toEqual([true, 1]);
});

test('a pilot that was bought live is kept, and the rest goes in the batch tier, all at once', async () => {
  const { provider, account, config, rows } = await openShop('chat');
  const client = lab.client({}, { config });
  const request = { ...SINGLE, input: rows(12) };
  const pilot = await client.startBatch({ ...request, serviceTier: undefined }, { pilot: 2 });
  await pilot.result();
  const held = [];
  provider.onBatch = (batch) => held.push(batch);
  const rest = await client.startBatch(request);
  await until(() => held.flatMap(({ requests }) => requests).length === 10);
  await expect(client.startBatch({ ...request, serviceTier: 'flex' })).rejects.toThrow('is under way with');
  for (const batch of held) await batch.end();
  expect(await rest.result()).toMatchObject({ id: pilot.id, rows: { succeeded: 12 } });
  expect(account.calls).toHaveLength(12);
});
