import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { COLLECTOR_WORKFLOW } from '../../src/core/job/batch-tier.js';
import { firstPayload } from '../../src/temporal/payloads.js';
import { until, useLab } from '../support/lab.js';

const lab = useLab();

test('withdrawals that are too many for one workflow task, or one history, reach every provider batch', async () => {
  await lab.run({ strategy: 'single' });
  const { client } = await lab.client().session.cluster();
  const open = Array.from({ length: 20 }, (_, index) => `wide/calls/${index}`);
  for (const workflowId of open) await client.workflow.start('unserved', { workflowId, taskQueue: 'unserved' });
  const runs = Array.from({ length: 5000 }, () => ({ runId: randomUUID(), isStopped: true }));
  const collector = await client.workflow.signalWithStart(COLLECTOR_WORKFLOW, {
    workflowId: 'wide/calls',
    taskQueue: 'lab',
    args: [{ groups: [], open }],
    signal: 'withdrawCalls',
    signalArgs: [runs],
  });

  const heardBy = async (id) => {
    const { events } = await client.workflow.getHandle(id).fetchHistory();
    const signals = events.flatMap((event) => event.workflowExecutionSignaledEventAttributes ?? []);
    return (await Promise.all(signals.map(({ input }) => firstPayload(client, input)))).flat();
  };
  for (const id of open) {
    await until(async () => {
      expect((await collector.describe()).status.name).toBe('RUNNING');
      return (await heardBy(id)).length >= runs.length;
    });
  }
  expect(await heardBy(open.at(-1))).toEqual(runs);
  expect((await collector.describe()).runId).not.toBe(collector.signaledRunId);
});
