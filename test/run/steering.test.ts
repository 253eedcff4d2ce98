import { expect, test } from 'vitest';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();

/** A run by the real command, held at its `index`th call until the test lets it go. */
async function heldAt(index, id, ...flags) {
  const hold = latch();
  const model = await lab.model((call) => (call.index === index ? hold.opened : undefined));
  const command = lab.start(['run', '--task', TASK, '--id', id, '--json', ...flags], model.env);
  await until(() => model.calls.length > index);
  return { model, command, release: () => hold.open(), run: await lab.client().get(id) };
}

slowTest('a detached run outlives its command, and pause holds it until resume', async () => {
  const { model, command, release, run } = await heldAt(2, 'detached', '--detach');
  expect((await command.done).json()).toMatchObject({ id: 'detached', status: 'running' });
  expect((await lab.cli(['pause', 'detached'])).status).toBe(0);
  release();
  expect((await lab.cli(['show', 'detached', '--json'])).json().status).toBe('paused');
  await lab.cli(['guide', 'detached', 'Sign it.']);
  expect(model.calls).toHaveLength(3);

  const resumed = await lab.cli(['resume', 'detached', '--json']);
  expect(resumed.json()).toMatchObject({ stopReason: 'converged', usage: { calls: 25 } });
  expect((await run.record()).events.map(({ type }) => type)).toEqual(['pause', 'guide', 'resume']);
});

slowTest('guidance reaches every later call, and restarts the count toward convergence', async () => {
  const { model, command, release, run } = await heldAt(20, 'guided');
  await run.guide('Mention label="Q" parking.');
  release();
  const { passes } = (await command.done).json();
  expect(passes.map(({ winner }) => winner).join(' ')).toBe('B B A A A A');
  expect(model.calls.map(({ prompt }) => prompt.includes(' parking.')).join()).toBe(
    model.calls.map(({ index }) => index > 20).join(),
  );
  expect(model.calls.at(-1).prompt.match(/label="/g)).toHaveLength(3);
  await expect(run.guide('Too late.')).rejects.toThrow(/has finished.*extend guided --guide/);
});

test('stop keeps the best draft, and extend goes on from the call that it ended', async () => {
  const { model, command, run } = await heldAt(9, 'stopped');
  expect((await lab.cli(['stop', 'stopped'])).status).toBe(0);
  const stopped = await command.done;
  expect([stopped.status, stopped.json().stopReason]).toEqual([0, 'stopped']);
  expect(stopped.json().text).toMatch(/draft 1/);

  const extended = await lab.cli(['extend', 'stopped', '--json'], model.env);
  expect(extended.json()).toMatchObject({ stopReason: 'converged', usage: { calls: 25, lost: { calls: 1 } } });
  expect(model.calls).toHaveLength(26);

  const further = await lab.cli(['extend', 'stopped', '--passes', '1', '--guide', 'Be warm.', '--json'], model.env);
  expect([further.json().passes.length, further.json().stopReason]).toEqual([5, 'max-passes']);
  expect(model.calls.at(-1).prompt).toContain('Be warm.');
  const record = await run.record();
  expect([record.calls.length, record.passes.length]).toEqual([31, 6]);
  expect(record.events.map(({ type }) => type)).toEqual(['stop', 'lost', 'extend', 'extend', 'guide']);
});

test.each(['SIGINT', ...slowCases('SIGTERM')])(
  '%s is no stop: it prints how to resume, and nothing is lost',
  async (signal) => {
    const { model, command } = await heldAt(8, signal);
    command.child.kill(signal);
    const interrupted = await command.done;
    expect([interrupted.status, interrupted.json().status]).toEqual([130, 'interrupted']);
    expect(interrupted.stderr).toContain(`autoreason resume ${signal}`);
    expect((await lab.cli(['list', '--json'])).json().find(({ id }) => id === signal).status).toBe('interrupted');

    const again = await lab.cli(['run', '--task', TASK, '--id', signal, '--json'], model.env);
    expect(again.json()).toMatchObject({ stopReason: 'converged', usage: { calls: 25 } });
    expect(model.calls).toHaveLength(26);
  },
);

slowTest('an interrupted run can be stopped with no key, and no call is made', async () => {
  const { model, command } = await heldAt(8, 'idle');
  command.child.kill('SIGINT');
  await command.done;
  await lab.cli(['stop', 'idle']);
  expect((await lab.cli(['show', 'idle', '--json'])).json()).toMatchObject({
    status: 'completed',
    stopReason: 'stopped',
  });
  expect(model.calls).toHaveLength(9);
});

slowTest('a malformed signal is ignored, and cancellation in Temporal keeps the best draft', async () => {
  const { command, run } = await heldAt(8, 'cancelled');
  const workflow = (await run.session.cluster()).client.workflow.getHandle('cancelled');
  await workflow.signal('extend', 'more please');
  await workflow.cancel();
  expect((await command.done).json()).toMatchObject({ stopReason: 'stopped', text: expect.stringMatching(/draft 1/) });
});

test('a run terminated in Temporal is reported as failed, with its best draft', async () => {
  const { command, run } = await heldAt(8, 'terminated');
  await (await run.session.cluster()).client.workflow.getHandle('terminated').terminate();
  const ended = await command.done;
  expect([ended.status, ended.json().status]).toEqual([1, 'failed']);
  expect(ended.json().text).toMatch(/draft 1/);
});

test.each(['1', '3600'])(
  'steering reaches a call that is told to wait %s s, and a refused call is never charged',
  async (seconds) => {
    const model = await lab.model((call) =>
      call.model === 'spent' ? { status: 429, headers: { 'retry-after': seconds } } : undefined,
    );
    const client = lab.client(model.env, { config: { providers: { other: { baseUrl: model.baseUrl } } } });
    const request = { task: TASK, strategy: 'single', model: 'spent' };
    const moved = await client.start(request);
    await until(() => model.calls.length >= 1);
    // The client's jobs share the wait that the provider asked for.
    const stopped = await client.start(request);
    await moved.resume({ model: 'other:fresh' });
    await stopped.stop();
    expect([(await moved.result()).stopReason, model.calls.filter((call) => call.model === 'fresh').length]).toEqual([
      'done',
      1,
    ]);
    expect((await stopped.result()).usage).toEqual({ calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 });
  },
);

test('passes that are added during the evaluation are made', async () => {
  const { command, release, run } = await heldAt(
    2,
    'evaluated',
    '--strategy',
    'improve',
    '--max-passes',
    '1',
    '--evaluate',
  );
  await run.extend({ passes: 1 });
  release();
  expect((await command.done).json()).toMatchObject({ passes: { length: 2 }, evaluation: { better: 'result' } });
});

test('a signal that names a model with no price parks a run that has a cap on cost', async () => {
  const hold = latch();
  const model = await lab.model(({ index }) => (index === 0 ? hold.opened : undefined));
  const client = lab.client(model.env, { config: { prices: { priced: { input: 1, output: 1 } } } });
  const run = await client.start({ task: TASK, strategy: 'improve', maxPasses: 1, model: 'priced', maxCost: 1 });
  await until(() => model.calls.length === 1);
  const { workflow } = (await client.session.cluster()).client;
  await workflow.getHandle(run.id).signal('resume', { models: { model: 'unpriced' } });
  hold.open();
  expect((await run.result()).parked).toMatchObject({ cause: 'setup', message: expect.stringContaining('"unpriced"') });
  await run.resume({ model: 'priced' });
  expect((await run.result()).succeeded).toBe(true);
  expect(model.calls.map((call) => call.model)).toEqual(['priced', 'priced']);
});

test('an abort ends a wait at once, however many callers are waiting', async () => {
  const hold = latch();
  const model = await lab.model(() => hold.opened);
  const client = lab.client(model.env);
  const run = await client.start({ task: TASK, strategy: 'single' });
  // With so many, a watcher would sleep for longer than the test may take.
  client.session.foreground.watchers = 100_000;
  await expect(run.result({ signal: AbortSignal.timeout(500) })).rejects.toMatchObject({ name: 'TimeoutError' });
  hold.open();
});
