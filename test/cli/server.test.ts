import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runningServer } from '../../src/local/server/record.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const single = ['run', '--task', TASK, '--strategy', 'single', '--json'];

test('commands that start together share one server, which serves the UI and exits when idle', async () => {
  const allIn = latch();
  const model = await lab.model(({ index }) => (index === 2 ? allIn.open() : allIn.opened));
  const env = { ...model.env, AUTOREASON_SERVER_IDLE: '4s' };
  const holder = lab.client(env);
  const [ui, ...runs] = await Promise.all([
    holder.server.uiAddress(),
    ...['a', 'b', 'c'].map((id) => lab.cli([...single, '--id', id], env)),
  ]);
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
  const servers = execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes('start-dev') && line.includes(lab.home));
  expect(servers).toHaveLength(1);

  expect((await lab.cli(['ui', 'a'])).stdout).toBe(`${ui}/a\n`);
  const { config } = await (await fetch(new URL('/api/v1/namespaces/autoreason', ui))).json();
  expect(Number.parseInt(config.workflowExecutionRetentionTtl, 10)).toBeGreaterThan(365 * 86_400);
  await holder.close();
  await until(() => runningServer(lab.home) === null);
});

slowTest('a run outlives the death of its server, which comes back on its port', async () => {
  let killed;
  const model = await lab.model(({ index }) => {
    if (index !== 1) return;
    killed = runningServer(lab.home);
    process.kill(killed.pid, 'SIGKILL');
  });
  const { usage, stopReason } = (
    await lab.cli(['run', '--task', TASK, '--max-passes', '1', '--json'], model.env)
  ).json();
  expect([stopReason, usage.calls]).toEqual(['max-passes', 7]);
  const { port, pid } = runningServer(lab.home);
  expect([port, pid === killed.pid]).toEqual([killed.port, false]);
});

slowTest('prune deletes finished jobs only, from the store and from Temporal', async () => {
  const model = await lab.model(() => ({ status: 401 }));
  await lab.cli([...single, '--id', 'parked'], model.env);
  const client = lab.client();
  expect((await lab.cli(['prune'])).status).toBe(2);
  await expect(client.prune({ ids: ['parked'] })).rejects.toThrow('has not finished');
  expect(await client.prune({ olderThanMs: 86_400_000 })).toEqual([]);
  expect(await client.prune({ olderThanMs: 0, dryRun: true })).toHaveLength(4);
  expect((await lab.cli(['prune', '--older-than', '0s', '--json'])).json()).toHaveLength(4);
  expect((await client.list()).map(({ id }) => id)).toEqual(['parked']);
  await expect(client.get('a')).rejects.toThrow('no run or batch');
  const well = await lab.model();
  expect((await lab.cli([...single, '--id', 'a', '--seed', '1'], well.env)).json().status).toBe('completed');
});
