import { expect, onTestFinished, test } from 'vitest';
import { startWorker } from '../../src/worker/index.js';
import { latch, until, useLab } from '../support/lab.js';

const lab = useLab();

test('rows get a pause and a resume in order when both were sent while no worker ran', async () => {
  const hold = latch();
  const model = await lab.model(() => hold.opened);
  const taskQueue = 'away';
  const start = () => startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue, drainMs: 0 });
  const first = await start();
  const client = lab.client(model.env);
  const input = Array.from({ length: 8 }, (_, index) => ({ task: `Row ${index}.` }));
  const batch = await client.startBatch({ input, strategy: 'single' }, { taskQueue, concurrency: 8 });
  await until(() => model.calls.length === 8);
  await first.stop();

  const handle = (await client.session.cluster()).client.workflow.getHandle(batch.id);
  const sent = ['pause', 'resume', 'pause', 'resume'];
  for (const name of sent) await handle.signal(name);
  const second = await start();
  onTestFinished(() => second.stop());
  const received = async (key) => {
    const { events } = await handle.client.getHandle(`${batch.id}/${key}`).fetchHistory();
    return events.flatMap((event) => event.workflowExecutionSignaledEventAttributes?.signalName ?? []);
  };
  for (let key = 1; key <= 8; key++) {
    await until(async () => (await received(key)).length === sent.length);
    expect(await received(key)).toEqual(sent);
  }
  hold.open();
  expect(await batch.result()).toMatchObject({ stopReason: 'done', rows: { succeeded: 8 } });
});

test("signals from before a job's first workflow task count in the order of their arrival", async () => {
  const model = await lab.model();
  const client = lab.client(model.env);
  const taskQueue = 'early';
  const jobs = [
    await client.start({ task: 'Write.', strategy: 'single' }, { taskQueue }),
    await client.startBatch({ input: [{ task: 'Write.' }], strategy: 'single' }, { taskQueue }),
  ];
  const { workflow } = (await client.session.cluster()).client;
  const sent = ['pause', 'resume', 'pause'];
  for (const { id } of jobs) for (const name of ['unknown', ...sent]) await workflow.getHandle(id).signal(name);
  const worker = await startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue, drainMs: 0 });
  onTestFinished(() => worker.stop());
  for (const job of jobs) {
    await until(async () => (await job.record()).events.length === sent.length);
    const { status, events } = await job.record();
    expect([status, events.map(({ type }) => type)]).toEqual(['paused', sent]);
    const { definition } = await workflow.getHandle(job.id).query('__temporal_workflow_metadata');
    expect(definition.signalDefinitions.map(({ name }) => name)).toEqual(expect.arrayContaining(sent));
  }
  expect(model.calls).toEqual([]);
});
