import { expect, test } from 'vitest';
import { latch, until, useLab } from '../support/lab.js';

const lab = useLab();

test("a batch goes on when a row's report of a park arrives after the resume that ended it", async () => {
  const hold = latch();
  const model = await lab.model(({ index }) => (index === 0 ? hold.opened : undefined));
  const client = lab.client(model.env);
  const batch = await client.startBatch(
    { input: [{ task: 'One.' }, { task: 'Two.' }], strategy: 'single' },
    { concurrency: 1 },
  );
  await until(() => model.calls.length === 1);
  // The signals that a row sends when it is resumed while its report is on the way.
  const handle = (await client.session.cluster()).client.workflow.getHandle(batch.id);
  await handle.signal('rowParked', `${batch.id}/1`, { cause: 'key', message: 'The key was refused.' });
  await until(async () => (await batch.header()).status === 'parked');
  // It may park again, and be resumed again, before it says so.
  await handle.signal('rowParked', `${batch.id}/1`, { cause: 'key', message: 'The key was refused again.' });
  await handle.signal('rowResumed', `${batch.id}/1`);
  await until(async () => (await batch.header()).status === 'running');
  hold.open();
  expect(await batch.result()).toMatchObject({ stopReason: 'done', rows: { succeeded: 2 } });
});

test('a batch that is resumed again and again while its rows park ends without a park', async () => {
  let refuses = true;
  const model = await lab.model(() => (refuses ? { status: 401 } : undefined));
  const client = lab.client(model.env);
  const input = Array.from({ length: 12 }, (_, index) => ({ task: `Row ${index}.` }));
  const batch = await client.startBatch({ input, strategy: 'single' }, { concurrency: 6 });
  const handle = (await client.session.cluster()).client.workflow.getHandle(batch.id);
  // Each resume comes as the first of the rows is refused, and so crosses the reports of the others.
  for (let round = 0; round < 5; round++) {
    const seen = model.calls.length;
    await handle.signal('resume');
    await until(() => model.calls.length > seen);
  }
  refuses = false;
  await handle.signal('resume');
  await until(async () => (await batch.header()).stopReason === 'done');
  expect((await batch.current()).rows.succeeded).toBe(12);
});
