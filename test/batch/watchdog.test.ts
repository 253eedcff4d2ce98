import { expect, onTestFinished, test } from 'vitest';
import { deleteExecution } from '../../src/client/admin/deletion.js';
import { openExecution } from '../../src/temporal/open-rows.js';
import { startWorker } from '../../src/worker/index.js';
import { latch, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();

/** A batch whose row is under way, and whose worker has gone. No call is ever answered. */
async function unserved(id) {
  const model = await lab.model(() => latch().opened);
  const serve = () => startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue: id, drainMs: 0 });
  const first = await serve();
  const client = lab.client(model.env);
  const batch = await client.startBatch({ input: [{ task: 'Write.' }], strategy: 'single' }, { id, taskQueue: id });
  await until(() => model.calls.length === 1);
  await first.stop();
  const temporal = (await client.session.cluster()).client;
  const { runId, raw } = await openExecution(temporal, id);
  return {
    batch,
    temporal,
    runId,
    watchdogId: raw.pendingChildren.find(({ workflowId }) => workflowId.includes('/watchdog-')).workflowId,
    async serveAgain() {
      const second = await serve();
      onTestFinished(() => second.stop());
    },
  };
}

slowTest('the rows of a batch that was deleted before its watchdog looked are terminated', async () => {
  const { temporal, runId, serveAgain } = await unserved('deleted');
  const execution = { workflowId: 'deleted', runId };
  await temporal.workflow.getHandle('deleted').terminate();
  await deleteExecution(temporal, execution);
  await until(() =>
    temporal.workflow
      .getHandle('deleted')
      .describe()
      .then(
        () => false,
        () => true,
      ),
  );
  await serveAgain();
  await until(async () => !(await openExecution(temporal, 'deleted/1')));
  expect((await temporal.workflow.getHandle('deleted/1').describe()).status.name).toBe('TERMINATED');
});

test('the watchdog of a terminated batch ends when the batch has been started again', async () => {
  const { batch, temporal, watchdogId, serveAgain } = await unserved('again');
  await temporal.workflow.getHandle('again').terminate();
  await batch.resume();
  await serveAgain();
  await until(async () => !(await openExecution(temporal, watchdogId)));
  expect(await until(() => openExecution(temporal, 'again/1'))).toBeDefined();
});
