import { expect, test } from 'vitest';
import { endOrphanedActivities } from '../../src/client/hosting/orphans.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const answer = (text) => ({ reply: text, answer: { text }, finishReason: 'stop', usage: null, cost: null, ms: 1 });

/** Starts a job whose worker runs no activity, so that the test can take them as a worker that then dies. */
async function withoutActivities(id, start) {
  const model = await lab.model();
  const client = lab.client(model.env);
  const { store, workers } = client.session;
  const { client: temporal, namespace } = await client.session.cluster();
  const serve = workers.start.bind(workers);
  workers.start = (job) => serve(job, { workflowsOnly: true });
  const job = await start(client);
  workers.start = serve;
  const taskQueue = { name: `autoreason-job-${id}` };
  const take = async () => {
    const task = await temporal.withDeadline(Date.now() + 60_000, () =>
      temporal.workflowService.pollActivityTaskQueue({ namespace, taskQueue }),
    );
    return { ...task, input: JSON.parse(Buffer.from(task.input.payloads[0].data).toString()) };
  };
  const resume = async () => {
    await workers.of(id).stop();
    await job.resume();
    return job.result();
  };
  return { model, store, temporal, job, take, resume };
}

const single = (id) =>
  withoutActivities(id, (client) => client.start({ task: TASK, strategy: 'single', maxCalls: 2 }, { id }));

test('a call whose answer was logged is not sent again', async () => {
  const { model, store, take, resume } = await single('logged');
  store.saveCall('logged', { request: (await take()).input, result: answer('The logged notice.') });
  const { text, usage } = await resume();
  expect([text, usage.calls, usage.lost, model.calls.length]).toEqual(['The logged notice.', 1, undefined, 0]);
});

test('the logged answer to another request with the same number is not taken', async () => {
  const { model, store, job, take, resume } = await single('other');
  store.saveCall('other', { request: { ...(await take()).input, prompt: 'Another.' }, result: answer('Wrong.') });
  const { text, usage } = await resume();
  expect(text).not.toBe('Wrong.');
  expect([usage.calls, usage.lost.calls, model.calls.length]).toEqual([1, 1, 1]);
  expect((await job.record()).events.find(({ type }) => type === 'lost').detail).toMatch(/its worker died$/);
});

test('a call that was waiting to be sent costs nothing', async () => {
  const { model, temporal, take, resume } = await single('waiting');
  await temporal.activity.heartbeat((await take()).taskToken, { waiting: true });
  const { usage } = await resume();
  expect([usage.calls, usage.lost, model.calls.length]).toEqual([1, undefined, 1]);
});

test('a call that the store knows to be sent is charged, whatever its last heartbeat says', async () => {
  const { store, temporal, take, resume } = await single('sent');
  await temporal.activity.heartbeat((await take()).taskToken, { waiting: true });
  store.saveSent('sent', {
    number: 1,
    pass: 0,
    step: 'draft',
    model: 'scripted',
    reserve: { calls: 1, tokens: 1, cost: 0 },
  });
  expect((await resume()).usage).toMatchObject({ calls: 1, lost: { calls: 1 } });
});

test('any other activity is scheduled again at once', async () => {
  const input = [{ task: 'item 1.' }];
  const { store, temporal, take, resume } = await withoutActivities('paged', (client) =>
    client.startBatch({ input, strategy: 'single' }, { id: 'paged' }),
  );
  expect((await take()).activityType.name).toBe('readPage');
  await endOrphanedActivities(temporal, store, 'paged');
  const [pending] = (await temporal.workflow.getHandle('paged').describe()).raw.pendingActivities;
  expect([pending.attempt, pending.lastFailure.message]).toEqual([2, 'its worker died']);
  expect((await resume()).rows).toMatchObject({ succeeded: 1 });
});

slowTest("the calls of a killed batch's rows are ended before their heartbeats time out", async () => {
  const never = latch();
  const model = await lab.model(({ index }) => (index < 3 ? never.opened : undefined));
  lab.write('rows.jsonl', [1, 2, 3].map((row) => JSON.stringify({ task: `item ${row}.` })).join('\n'));
  const command = lab.start(['batch', 'rows.jsonl', '--strategy', 'single', '--id', 'rows'], model.env);
  await until(() => model.calls.length === 3);
  command.child.kill('SIGKILL');
  await command.done;

  const client = lab.client(model.env);
  const batch = await client.get('rows');
  await batch.resume();
  expect(await batch.result()).toMatchObject({ rows: { succeeded: 3 }, usage: { calls: 3, lost: { calls: 3 } } });
  const { workflow } = (await client.session.cluster()).client;
  for (const row of [1, 2, 3]) {
    const { events } = await workflow.getHandle(`rows/${row}`).fetchHistory();
    expect(events.filter((event) => event.activityTaskTimedOutEventAttributes)).toEqual([]);
  }
});
