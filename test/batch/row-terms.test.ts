import { expect, test } from 'vitest';
import { firstPayload } from '../../src/temporal/payloads.js';
import { useLab } from '../support/lab.js';

const lab = useLab();

test("each row is told the job's deadline and how many rows are left, also when the rows go on again", async () => {
  const model = await lab.model();
  const client = lab.client(model.env);
  const input = [{ task: 'One.' }, { task: 'Two.' }, { task: 'Three.' }];
  const request = { input, strategy: 'improve', maxPasses: 1, serviceTier: 'flex', finishBy: '2h' };
  const batch = await client.startBatch(request, { concurrency: 1 });
  const temporal = (await client.session.cluster()).client;
  const startOf = async (id) =>
    (await temporal.workflow.getHandle(id).fetchHistory()).events[0].workflowExecutionStartedEventAttributes;
  const terms = () =>
    Promise.all(
      [1, 2, 3].map(async (key) => (await firstPayload(temporal, (await startOf(`${batch.id}/${key}`)).input)).row),
    );
  await batch.result();
  const { startTime, closeTime } = await temporal.workflow.getHandle(batch.id).describe();
  const first = await terms();
  expect(first.map(({ rowsLeft }) => rowsLeft)).toEqual([3, 2, 1]);
  expect(new Set(first.map(({ finishAt }) => finishAt)).size).toBe(1);
  expect(first[0].finishAt - 7_200_000).toBeGreaterThanOrEqual(startTime.getTime() - 1);
  expect(first[0].finishAt - 7_200_000).toBeLessThan(closeTime.getTime());

  await batch.extend({ passes: 1 });
  await batch.result();
  expect((await terms()).map(({ rowsLeft }) => rowsLeft)).toEqual([3, 2, 1]);
});
