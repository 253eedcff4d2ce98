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
