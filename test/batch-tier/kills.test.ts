import { expect, test } from 'vitest';
import { until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { APIS, MODEL, openShop } from './support.js';

const lab = useLab();
const FLAGS = ['--model', MODEL, '--service-tier', 'batch', '--json'];

/** Each request of the protocol, before and after the provider has acted on it. Anthropic lists where OpenAI uploads. */
const momentsOf = (api) => [
  ...(api === 'chat' ? ['before upload', 'after upload'] : ['after list']),
  ...['before create', 'after create', 'after poll', 'after results', 'before delete', 'after delete'],
];

function startIn({ config, rows }, id, args) {
  const file = lab.write(`${id}.json`, JSON.stringify(config));
  lab.write(
    `${id}.jsonl`,
    rows(2)
      .map((row) => JSON.stringify(row))
      .join('\n'),
  );
  return lab.start([...args, '--config', file]);
}

async function killAtEachStep(api) {
  const shop = await openShop(api);
  const { provider, account } = shop;
  const id = `killed-${api}`;
  const moments = momentsOf(api);
  let command;
  const killsAt = async (moment) => {
    if (moments[0] !== moment) return false;
    moments.shift();
    command.child.kill('SIGKILL');
    await command.done;
    return true;
  };
  provider.onRequest = async (step, act) => {
    if (await killsAt(`before ${step}`)) return null;
    const response = await act();
    return (await killsAt(`after ${step}`)) ? null : response;
  };
  command = startIn(shop, id, ['batch', `${id}.jsonl`, '--id', id, '--max-passes', '1', ...FLAGS]);
  let end = await command.done;
  while (end.status === null) {
    command = startIn(shop, id, ['resume', id, '--json']);
    end = await command.done;
  }
  expect([end.status, moments], end.stderr).toEqual([0, []]);
  const { usage, rows } = JSON.parse((await lab.cli(['show', id, '--json'])).stdout);
  expect([rows.succeeded, usage.calls, account.billed.length, provider.holdings()]).toEqual([2, 14, 14, []]);
  expect(usage.cost).toBeCloseTo(account.bill, 9);
}

slowTest(
  'killed at each step of either protocol, a job pays for no call twice, and leaves nothing',
  async () => {
    await Promise.all(APIS.map(killAtEachStep));
  },
  300_000,
);

test('with no worker running, stop cancels the batch, and records what it had answered', async () => {
  const shop = await openShop('chat', { batchWait: '3s' });
  const { provider, account } = shop;
  provider.onBatch = (batch) => batch.run(1);
  const command = startIn(shop, 'shut', ['batch', 'shut.jsonl', '--id', 'shut', ...FLAGS]);
  await until(() => command.output.stderr.includes('Sent 2 calls'));
  command.child.kill('SIGKILL');
  await command.done;
  const waiting = await lab.client().get('shut');
  expect((await waiting.current()).usage.lost).toBeUndefined();
  expect((await lab.client().spend({ by: 'job' })).groups.find(({ key }) => key === 'shut').pending.calls).toBe(2);
  expect((await startIn(shop, 'shut', ['stop', 'shut']).done).status).toBe(0);
  const { usage, stopReason } = JSON.parse((await lab.cli(['show', 'shut', '--json'])).stdout);
  expect([stopReason, usage.calls, account.billed.length]).toEqual(['stopped', 1, 1]);
  expect([provider.batches.map(({ status }) => status), provider.holdings()]).toEqual([['cancelled'], []]);
});
