import { expect, onTestFinished, test } from 'vitest';
import { stopServer } from '../../src/local/server/ensure.js';
import { startWorker } from '../../src/worker/index.js';
import { latch, TASK, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();

slowTest('a finished job that was started again counts as open before any worker has recorded it', async () => {
  const model = await lab.model();
  const taskQueue = 'away';
  const start = () => startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue, drainMs: 0 });
  const first = await start();
  const client = lab.client(model.env);
  const request = { strategy: 'improve', maxPasses: 1 };
  const input = [{ task: `${TASK} One.` }, { task: `${TASK} Two.` }];
  const batch = await client.startBatch({ ...request, input }, { taskQueue });
  const run = await client.start({ ...request, task: TASK }, { taskQueue });
  await Promise.all([batch.result(), run.result()]);
  await first.stop();

  await batch.extend({ passes: 1 });
  await batch.extend({ passes: 1 });
  await run.extend({ passes: 1 });
  const statuses = [(await batch.header()).status, (await run.header()).status];
  const second = await start();
  onTestFinished(() => second.stop());
  await Promise.all([batch.result(), run.result()]);

  // A draft and three passes for each row, and a draft and two for the run. A row queued twice would pay twice.
  expect(model.calls).toHaveLength(11);
  expect([...(await batch.record()).runs].flatMap(({ calls }) => calls)).toHaveLength(8);
  expect(statuses).toEqual(['running', 'running']);
});

test('such a job is not pruned, and can be stopped after its server has stopped', async () => {
  const model = await lab.model();
  const taskQueue = 'gone';
  const worker = await startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue, drainMs: 0 });
  const client = lab.client(model.env);
  const run = await client.start({ strategy: 'improve', maxPasses: 1, task: TASK }, { taskQueue });
  await run.result();
  await worker.stop();
  await run.extend({ passes: 1 });
  expect(await client.prune({ olderThanMs: 0 })).not.toContain(run.id);

  await client.close();
  await stopServer(lab.home);
  const later = lab.client(model.env);
  const job = await later.get(run.id);
  const stopping = job.stop();
  const hold = await lab.model(() => latch().opened);
  const next = await startWorker({ env: { ...lab.env, ...hold.env }, config: {}, taskQueue, drainMs: 0 });
  onTestFinished(() => next.stop());
  await stopping;
  expect(await job.header()).toMatchObject({ status: 'completed', stopReason: 'stopped' });
});
