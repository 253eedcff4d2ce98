import { describe, expect, test } from 'vitest';
import { error } from '../providers/faults.js';
import { until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { APIS, IN_BATCHES, MODEL, openShop, rowsOf } from './support.js';

const lab = useLab();
const SINGLE = { ...IN_BATCHES, strategy: 'single' };
const sizesOf = ({ batches }) => batches.map(({ requests }) => requests.length);
const itemOf = ({ prompt }) => Number(/Item (\d+)/.exec(prompt)[1]);
const billedItems = ({ billed }) => billed.map(itemOf).sort((a, b) => a - b);
/** Long enough for every row to start on a busy machine. */
const TOGETHER = { batchWait: '4s' };

describe.each(APIS)('%s', (api) => {
  const usualTest = api === APIS[0] ? test : slowTest;

  test('a tournament gives what it gives live, at half the price, with the same audit, and leaves nothing', async () => {
    const { provider, account, config } = await openShop(api);
    const client = lab.client({}, { config });
    const request = { task: account.task, model: MODEL, maxPasses: 2, seed: 1 };
    const live = await client.start(request);
    const [liveResult, liveBill] = [await live.result(), account.bill];
    const batched = await client.start({ ...request, serviceTier: 'batch' });
    const result = await batched.result();
    expect([result.text, result.usage.calls]).toEqual([liveResult.text, liveResult.usage.calls]);
    expect(account.bill - liveBill).toBeCloseTo(liveBill / 2, 9);
    expect(result.usage.cost).toBeCloseTo(liveBill / 2, 9);
    const callsOf = async (run) => (await run.record()).calls;
    const said = (calls) => calls.map(({ request, result }) => [request.step, request.prompt, result.reply]).sort();
    expect(said(await callsOf(batched))).toEqual(said(await callsOf(live)));
    expect((await callsOf(batched)).map(({ result }) => result.serviceTier)).toEqual(Array(13).fill('batch'));
    expect([sizesOf(provider), provider.holdings()]).toEqual([[1, 1, 1, 1, 3, 1, 1, 1, 3], []]);
  });

  usualTest(
    'an expired, a cancelled and a partly failed batch keep their answers, and only the rest is sent again',
    async () => {
      const script = ({ index }) => (index === 4 ? { fault: error(500, { type: 'api_error', message: 'Oops.' }) } : {});
      const { provider, account, config, rows } = await openShop(api, { script, ...TOGETHER });
      const fates = [(batch) => batch.end('expired', 2), (batch) => batch.end('cancelled', 2), (batch) => batch.end()];
      provider.onBatch = (batch) => (fates.shift() ?? (() => batch.end()))(batch);
      const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(6) });
      const result = await batch.result();
      expect([result.rows.succeeded, sizesOf(provider), billedItems(account)]).toEqual([
        6,
        [6, 4, 2, 1],
        [1, 2, 3, 4, 5, 6],
      ]);
      expect([result.usage.calls, provider.holdings()]).toEqual([6, []]);
      expect(result.usage.cost).toBeCloseTo(account.bill, 9);
    },
  );

  usualTest('stop cancels at the provider, and keeps and counts what was answered', async () => {
    const { provider, account, config, rows } = await openShop(api, TOGETHER);
    provider.onBatch = (batch) => batch.run(2);
    const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(5) });
    await until(() => account.billed.length === 2);
    await batch.stop();
    const result = await batch.result();
    expect([result.stopReason, provider.batches.map(({ status }) => status)]).toEqual(['stopped', ['cancelled']]);
    expect([result.usage.calls, provider.holdings()]).toEqual([2, []]);
    expect(result.usage.cost).toBeCloseTo(account.bill, 9);
  });

  test('a batch whose id was not heard is found among others, and is not sent again', async () => {
    const { provider, account, config } = await openShop(api);
    const addOthers = () => {
      for (const id of ['a', 'b', 'c'])
        provider.addBatch(api === 'chat' ? 'openai' : api, [{ id }], { inputFile: 'theirs', isTheirs: true });
    };
    provider.onBatch = (batch) => batch.end(batch.isTheirs ? 'expired' : 'completed');
    provider.onRequest = async (step, act) => {
      if (step !== 'create') return act();
      addOthers();
      await act();
      addOthers();
      return null;
    };
    const result = await lab.client({}, { config }).run({ ...SINGLE, task: account.task });
    expect([result.status, account.billed.length, result.usage.calls]).toEqual(['completed', 1, 1]);
    expect(provider.batches.filter(({ isTheirs, isDeleted }) => isTheirs && isDeleted)).toEqual([]);
  });

  usualTest('a refused key parks the job with nothing charged, and it goes on when resumed', async () => {
    const { provider, account, config, rows } = await openShop(api);
    provider.onRequest = () => error(401, { type: 'authentication_error', message: 'Bad key.' });
    const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(2) });
    expect(await batch.result()).toMatchObject({ status: 'parked', parked: { cause: 'key' }, usage: { calls: 0 } });
    provider.onRequest = (_, act) => act();
    await batch.resume();
    expect([(await batch.result()).rows.succeeded, billedItems(account)]).toEqual([2, [1, 2]]);
  });

  usualTest('a field that the model refuses is left out of later batches, and the run says so', async () => {
    const refusal = error(400, { type: 'invalid_request_error', message: 'temperature is not supported.' });
    const script = ({ body }) => ('temperature' in body ? { fault: refusal } : {});
    const { provider, account, config } = await openShop(api, { script });
    const result = await lab.client({}, { config }).run({ ...IN_BATCHES, task: account.task, maxPasses: 1 });
    expect([result.usage.calls, sizesOf(provider)]).toEqual([7, [1, 1, 1, 1, 1, 3]]);
    expect(result.warnings.map(({ code }) => code)).toContain('unsupported-temperature');
  });
});

slowTest('a full queue gets smaller batches, and a rate limit is waited out', async () => {
  const { provider, account, config, rows } = await openShop('chat', TOGETHER);
  const limits = [error(429, { message: 'Rate limit reached.' })];
  provider.onRequest = (step, act) => (step === 'create' && limits.shift()) || act();
  provider.onBatch = (batch) =>
    batch.requests.length > 3 ? batch.fail('token_limit_exceeded', 'Enqueued token limit reached.') : batch.end();
  const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(6) });
  expect([(await batch.result()).rows.succeeded, sizesOf(provider)]).toEqual([6, [6, 3, 3]]);
  expect([billedItems(account), provider.holdings()]).toEqual([[1, 2, 3, 4, 5, 6], []]);
});

slowTest('files that are named late, and results that come cut short, are waited for', async () => {
  const { provider, account, config, rows } = await openShop('chat');
  const faults = { poll: 3, results: 1 };
  provider.onRequest = async (step, act) => {
    const { body, ...rest } = await act();
    if (step === 'poll' && body.status === 'completed' && faults.poll-- > 0)
      return { body: { ...body, output_file_id: null } };
    return { ...rest, body: step === 'results' && faults.results-- > 0 ? body.slice(0, -20) : body };
  };
  const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(2) });
  expect([(await batch.result()).usage.calls, billedItems(account)]).toEqual([2, [1, 2]]);
  expect(Math.max(...Object.values(faults))).toBeLessThan(0);
});

test.each([
  [
    'has no Batch API',
    (provider) => Object.assign(provider, { onRequest: () => error(404, { message: 'No.' }) }),
    'setup',
  ],
  [
    'fails the batch for its model',
    (provider) => Object.assign(provider, { onBatch: (batch) => batch.fail('model_not_found', 'No.') }),
    'model',
  ],
  [
    'lets every batch expire',
    (provider) => Object.assign(provider, { onBatch: (batch) => batch.end('expired') }),
    'outage',
  ],
])('a provider that %s parks the run, and no live call is made instead', async (_, breakIt, cause) => {
  const { provider, account, config } = await openShop('chat');
  breakIt(provider);
  const result = await lab.client({}, { config }).run({ ...SINGLE, task: account.task });
  expect([result.status, result.parked.cause, account.calls, result.usage.calls]).toEqual(['parked', cause, [], 0]);
});

slowTest('a call that waits for others takes guidance that comes meanwhile', async () => {
  const { provider, account, config, rows } = await openShop('chat', { batchWait: '6s' });
  const batch = await lab.client({}, { config }).startBatch({ ...SINGLE, input: rows(2) });
  await until(async () => (await batch.header()).active.length === 2);
  await batch.guide('Mention the lifts.');
  await batch.result();
  expect(account.billed.map(({ prompt }) => prompt.includes('Mention the lifts.'))).toEqual([true, true]);
  expect(sizesOf(provider)).toEqual([2]);
});

test("a budget holds by the provider's own bill, and is reserved at the batch price", async () => {
  const { account, config, rows } = await openShop('chat');
  const settings = { ...IN_BATCHES, strategy: 'critique-revise', maxPasses: 1, maxTokens: 500, maxCost: 0.0045 };
  const batch = await lab.client({}, { config }).startBatch({ ...settings, input: rows(12) });
  const result = await batch.result();
  expect([result.stopReason, account.bill <= settings.maxCost]).toEqual(['budget', true]);
  expect(result.usage.cost).toBeCloseTo(account.bill, 9);
  expect((await rowsOf(batch)).filter(({ text }) => text).length).toBeGreaterThan(0);
});
