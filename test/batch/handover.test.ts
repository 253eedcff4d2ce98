import { expect, onTestFinished, test } from 'vitest';
import { startWorker } from '../../src/worker/index.js';
import { latch, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const rows = (count) => Array.from({ length: count }, (_, index) => ({ task: `Row ${index + 1}.` }));
let batches = 0;
const rowOf = ({ prompt }) => Number(/Row (\d+)\./.exec(prompt)[1]);

/** Makes a batch continue as new, with large signals that it ignores. */
async function fillHistory(workflow, id) {
  const { runId } = await workflow.getHandle(id).describe();
  const execution = workflow.getHandle(id, runId);
  while ((await execution.describe()).historySize <= 16_000_000)
    await execution.signal('rowResumed', 'x'.repeat(1_900_000));
  // The limit may have been passed by the last workflow task itself, and then only a further one hears of it.
  await execution.signal('rowResumed', 'x').catch(() => {});
  await until(async () => (await workflow.getHandle(id).describe()).runId !== runId);
}

/** A batch whose first rows are held in their first call, with ways to reach its workflows. */
async function held(request, { concurrency, script = () => undefined, ...options }) {
  const holds = request.input.map(() => latch());
  const model = await lab.model((call) => holds[rowOf(call) - 1].opened.then(() => script(call)));
  const client = lab.client(model.env);
  if (options.taskQueue) {
    const worker = await startWorker({ env: { ...lab.env, ...model.env }, config: {}, drainMs: 0, ...options });
    onTestFinished(() => worker.stop());
  }
  const batch = await client.startBatch(request, { id: `batch-${++batches}`, concurrency, ...options });
  await until(() => model.calls.length === concurrency);
  const { workflow } = (await client.session.cluster()).client;
  const handle = workflow.getHandle(batch.id);
  return {
    batch,
    model,
    handle,
    row: (key) => workflow.getHandle(`${batch.id}/${key}`),
    open(key) {
      for (const hold of key ? [holds[key - 1]] : holds) hold.open();
    },
    async stillOpen() {
      const listed = [];
      for await (const { workflowId } of workflow.list({ query: `WorkflowId STARTS_WITH '${batch.id}'` }))
        listed.push(workflowId);
      const described = await Promise.all(listed.map((id) => workflow.getHandle(id).describe()));
      return described.filter(({ status }) => status.name === 'RUNNING').map(({ workflowId }) => workflowId);
    },
    continueAsNew: () => fillHistory(workflow, batch.id),
  };
}

test('rows outlive continue-as-new with their slots, their steering and their allowances', async () => {
  const request = { input: rows(5), strategy: 'improve', maxPasses: 1, maxCalls: 100 };
  const { batch, model, row, open, continueAsNew, stillOpen } = await held(request, { concurrency: 3 });
  await continueAsNew();
  expect(model.calls).toHaveLength(3);

  // Row 2 is charged the allowance that it held, and row 4 takes its slot while the others are still in their calls.
  await row(2).terminate();
  await until(() => model.calls.length === 4);
  await batch.guide('Be warm.');
  open();
  await batch.result();
  const header = await batch.header();
  expect(header).toMatchObject({ stopReason: 'done', rows: { succeeded: 4, failed: 1 }, usage: { calls: 8 } });
  expect(header.charged.calls).toBeGreaterThan(8 + 1);
  expect(model.calls.slice(4).map(({ prompt }) => prompt.includes('Be warm.'))).toEqual(Array(5).fill(true));
  expect(await stillOpen()).toEqual([]);
});

test('the rows of a terminated batch are terminated, whichever execution started them', async () => {
  const request = { input: rows(4), strategy: 'single' };
  const { model, handle, row, open, continueAsNew, stillOpen } = await held(request, {
    concurrency: 2,
    taskQueue: 'shared',
  });
  await continueAsNew();
  open(1);
  await until(() => model.calls.length === 3);
  await handle.terminate();
  await until(async () => (await stillOpen()).every((id) => id.includes('/page-')));
  const statuses = await Promise.all([1, 2, 3].map(async (key) => (await row(key).describe()).status.name));
  expect(statuses).toEqual(['COMPLETED', 'TERMINATED', 'TERMINATED']);
});

slowTest('a cancelled row frees its slot, and a cancelled batch stops the rows that it has taken over', async () => {
  const request = { input: rows(4), strategy: 'single' };
  const { model, handle, row, continueAsNew, stillOpen } = await held(request, {
    concurrency: 2,
    taskQueue: 'cancelled',
  });
  await continueAsNew();
  await row(1).cancel();
  await until(() => model.calls.length === 3);
  await handle.cancel();
  await until(async () => (await handle.describe()).status.name === 'CANCELLED');
  expect(await stillOpen()).toEqual([]);
  expect((await handle.describe()).memo.autoreason).toMatchObject({
    stopReason: 'stopped',
    usage: { lost: { calls: 3 } },
  });
});

slowTest('a cap that is lowered after continue-as-new binds the rows from before it', async () => {
  const { batch, model, open, continueAsNew } = await held(
    { input: rows(6), maxPasses: 1, maxCalls: 5000 },
    { concurrency: 4 },
  );
  await continueAsNew();
  await batch.extend({ maxCalls: 17 });
  await continueAsNew();
  open();
  expect(await batch.result()).toMatchObject({ stopReason: 'budget', rows: { succeeded: 2, cutShort: 2 } });
  expect(model.calls.length).toBeLessThanOrEqual(17);
});

slowTest('a park and a pause last through continue-as-new, and the park is recorded once', async () => {
  let refuses = true;
  const script = () => (refuses ? { status: 401 } : undefined);
  const request = { input: rows(4), strategy: 'single' };
  const { batch, model, open, continueAsNew } = await held(request, { concurrency: 2, script, taskQueue: 'parked' });
  open();
  await until(async () => (await batch.header()).status === 'parked');
  await batch.pause();
  await continueAsNew();
  await continueAsNew();
  expect([(await batch.header()).status, model.calls.length]).toEqual(['parked', 2]);
  refuses = false;
  await batch.resume();
  expect(await batch.result()).toMatchObject({ stopReason: 'done', rows: { succeeded: 4 } });
  expect((await batch.record()).events.map(({ type }) => type)).toEqual(['park', 'pause', 'resume']);
});

slowTest('rows that go on again are counted once, though another execution sees them end', async () => {
  const hold = latch();
  const model = await lab.model(({ index }) => (index < 4 ? undefined : hold.opened));
  const client = lab.client(model.env);
  const batch = await client.startBatch({ input: rows(2), strategy: 'improve', maxPasses: 1 }, { id: 'again' });
  await batch.result();
  await batch.extend({ passes: 1 });
  await until(() => model.calls.length === 6);
  await fillHistory((await client.session.cluster()).client.workflow, batch.id);
  hold.open();
  expect(await batch.result()).toMatchObject({ rows: { total: 2, succeeded: 2 }, usage: { calls: 6 } });
});
