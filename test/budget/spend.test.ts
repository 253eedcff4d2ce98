import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ownQueue } from '../../src/client/hosting/own-queue.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const rows = Array.from({ length: 10 }, (_, index) => ({ task: `${TASK} Row ${index + 1}.` }));

/** Each call costs a cent. A row gets its first draft and one pass, and the critic of its second, and is then held. */
async function heldModel() {
  const hold = latch();
  const counts = new Map();
  const model = await lab.model(async ({ prompt }) => {
    const row = /Row \d+/.exec(prompt)?.[0];
    counts.set(row, (counts.get(row) ?? 0) + 1);
    if (counts.get(row) > 8) await hold.opened;
    return { usage: { prompt_tokens: 400, completion_tokens: 900 } };
  });
  return { ...model, release: () => hold.open(), env: { ...model.env, AUTOREASON_MODEL: 'gpt-4o' } };
}

slowTest(
  'with no row ended, progress, show, list, export and report give what has been spent, after a kill too',
  async () => {
    const model = await heldModel();
    lab.write('ten.json', JSON.stringify(rows));
    const command = lab.start(['batch', 'ten.json', '--id', 'ten', '--concurrency', '10'], model.env);
    await until(() =>
      command.output.stderr.includes('0 of 10 rows · 0 failed · 10 under way · 80 calls · 104000 tokens · $0.80'),
    );
    await until(() => model.calls.length === 90);
    const client = lab.client();
    const batch = await client.get('ten');
    expect((await batch.current()).usage.lost).toBeUndefined();
    command.child.kill('SIGKILL');
    await command.done;

    const { usage } = await batch.current();
    expect(usage).toMatchObject({ calls: 80, cost: 0.8, lost: { calls: 10 } });
    expect(usage.lost.cost).toBeGreaterThanOrEqual(0.1);
    const cost = `$0.80 (and up to $${usage.lost.cost.toFixed(2)} lost)`;
    expect((await lab.cli(['show', 'ten'])).stdout).toContain(
      `interrupted · 80 calls (and 10 lost in flight) · 104000 tokens · ${cost}`,
    );
    expect((await lab.cli(['list'])).stdout).toContain(cost);
    expect((await lab.cli(['export', 'ten'])).json().spent).toEqual(usage);
    expect(await client.report('ten')).toContain(cost);
    const row = await client.get('ten/1');
    expect((await row.current()).usage).toMatchObject({ calls: 8, cost: 0.08, lost: { calls: 1 } });
    expect((await row.record()).spent).toEqual((await row.current()).usage);
  },
);

test('list counts the rows that ended just before a kill', async () => {
  const client = lab.client((await lab.model()).env);
  const batch = await client.startBatch({ input: rows.slice(0, 3), strategy: 'single' });
  await batch.result();
  const path = join(client.session.store.folderOf(batch.id), 'job.json');
  const ended = JSON.parse(readFileSync(path, 'utf8'));
  const behind = { status: 'running', taskQueue: ownQueue(batch.id), rows: { total: 3, succeeded: 1, failed: 0 } };
  writeFileSync(path, JSON.stringify({ ...ended, ...behind }));
  expect((await client.list()).find(({ id }) => id === batch.id)).toMatchObject({
    status: 'interrupted',
    rows: { total: 3, succeeded: 3 },
  });
});

test('a row that goes on after a stop is not counted twice', async () => {
  const model = await heldModel();
  const batch = await lab.client(model.env).startBatch({ input: rows.slice(0, 2) });
  await until(() => model.calls.length === 18);
  await batch.stop();
  await batch.result();
  await batch.resume();
  await until(async () => model.calls.length === 20 && (await batch.header()).active.length === 2);
  expect((await batch.current()).usage).toMatchObject({ calls: 16, cost: 0.16, lost: { calls: 2 } });
  await batch.stop();
});

slowTest('on a fleet, a row under way is counted up to its last pass', async () => {
  const model = await heldModel();
  const { connectionOptions, namespace } = await lab.client().session.cluster();
  const machine = (name) => ({
    ...model.env,
    TEMPORAL_ADDRESS: connectionOptions.address,
    TEMPORAL_NAMESPACE: namespace,
    AUTOREASON_HOME: join(lab.folder, name),
  });
  const worker = lab.start(['worker'], machine('worker'));
  onTestFinished(() => worker.child.kill('SIGKILL'));
  const batch = await lab.client(machine('starter')).startBatch({ input: rows }, { concurrency: 10 });
  await until(async () => model.calls.length === 90 && (await batch.header()).active.length === 10);
  expect((await lab.cli(['show', batch.id], machine('reader'))).stdout).toContain(
    'running · 70 calls · 91000 tokens · $0.70',
  );
  await batch.stop();
});
