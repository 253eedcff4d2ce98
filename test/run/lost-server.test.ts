import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { packageFile } from '../../src/files/package-files.js';
import { stopServer } from '../../src/local/server/ensure.js';
import { RunStore } from '../../src/store/store.js';
import { connect } from '../../src/temporal/cluster.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

vi.setConfig({ testTimeout: 300_000 });
const lab = useLab();
const never = new Promise(() => {});
const charged = ({ calls, lost }) => calls + (lost?.calls ?? 0);
const rows = (count) =>
  lab.write(`rows-${count}.csv`, ['task', ...Array.from({ length: count }, (_, row) => `item ${row}.`)].join('\n'));

/** Kills a command once `isDue`, and deletes the server's folder. */
async function loseServer(command, isDue) {
  await until(isDue);
  command.child.kill('SIGKILL');
  await command.done;
  await stopServer(lab.home);
  rmSync(join(lab.home, 'server'), { recursive: true });
}

/** A model that answers nothing from call `from` on, until `hold.from` is changed. */
async function holdingFrom(from) {
  const hold = { from };
  return { hold, ...(await lab.model(({ index }) => (index >= hold.from ? never : undefined))) };
}

slowTest.each(['batch', 'resume'])('a batch killed at 85 of 100 calls goes on within its cap, by %s', async (way) => {
  const model = await holdingFrom(82);
  const id = `capped-${way}`;
  const args = ['batch', rows(40), '--id', id, '--strategy', 'improve', '--max-passes', '3', '--max-calls', '100'];
  await loseServer(lab.start([...args, '--concurrency', '3'], model.env), () => model.calls.length >= 84);
  model.hold.from = Infinity;
  const sent = model.calls.length;
  const before = (await lab.cli(['show', id, '--json'])).json();

  const done = await lab.cli(
    [...(way === 'resume' ? ['resume', id] : args), '--json', '--out', `${id}.jsonl`],
    model.env,
  );
  const { stopReason, usage, rows: counts } = done.json();
  expect(stopReason, done.stderr).toBe('budget');
  expect(counts.succeeded).toBeGreaterThan(before.rows.succeeded);
  expect(usage.calls).toBe(82 + model.calls.length - sent);
  expect(charged(usage)).toBeGreaterThanOrEqual(model.calls.length);
  expect(charged(usage)).toBeLessThanOrEqual(100);

  const exported = await lab.cli(['export', id]);
  const runs = exported.json().runs;
  expect(runs.flatMap((run) => run.calls)).toHaveLength(usage.calls);
  expect(runs.flatMap((run) => run.missingCalls ?? [])).toHaveLength(usage.lost.calls);
  expect(exported.stderr).toContain(`lacks the answer to ${usage.lost.calls} calls`);
});

test('a run goes on from its last pass, and ends as if undisturbed', async () => {
  const args = ['run', '--task', TASK, '--seed', '5', '--json'];
  const undisturbed = (await lab.cli(args, (await lab.model()).env)).json();
  // Pass 1 ends with call 6, and calls 7 to 9 are the drafts of pass 2.
  const model = await holdingFrom(9);
  await loseServer(lab.start([...args, '--id', 'run'], model.env), () => model.calls[9]);
  model.hold.from = Infinity;
  const { otherCalls, missingCalls } = (await lab.cli(['export', 'run'])).json();
  expect(otherCalls.map(({ request }) => request.number)).toEqual([8, 9]);
  expect(missingCalls).toMatchObject([{ number: 10, pass: 2, why: 'unanswered' }]);

  const { usage, ...result } = (await lab.cli(['resume', 'run', '--json'], model.env)).json();
  expect({ ...result, usage: undisturbed.usage }).toEqual({ ...undisturbed, id: 'run' });
  expect(model.calls[10].prompt).toBe(model.calls[7].prompt);
  expect([usage.calls, usage.lost.calls, model.calls.length]).toEqual([27, 1, 28]);
  const record = (await lab.cli(['export', 'run'])).json();
  expect([record.calls.length, record.passes.map(({ pass }) => pass)]).toEqual([27, [0, 1, 2, 3, 4]]);
});

slowTest('a run keeps its cap however often the server is lost, and a refused call costs nothing', async () => {
  const refusal = { status: 429, headers: { 'retry-after-ms': '1' } };
  const model = await lab.model(({ index }) => [refusal, never, undefined, never][index]);
  const args = ['run', '--task', TASK, '--id', 'twice', '--strategy', 'improve', '--max-calls', '5', '--json'];
  await loseServer(lab.start(args, model.env), () => model.calls[1]);
  await loseServer(lab.start(args, model.env), () => model.calls[3]);
  const { stopReason, usage } = (await lab.cli(args, model.env)).json();
  expect([stopReason, usage.calls, usage.lost.calls, model.calls.length]).toEqual(['budget', 3, 2, 6]);
});

slowTest('a pilot goes on with its own rows alone, though none had a checkpoint', async () => {
  const model = await holdingFrom(0);
  const args = ['batch', rows(6), '--id', 'pilot', '--strategy', 'single', '--pilot', '3', '--concurrency', '2'];
  await loseServer(lab.start(args, model.env), () => model.calls.length === 2);
  model.hold.from = Infinity;
  const { otherRuns } = (await lab.cli(['export', 'pilot'])).json();
  expect(otherRuns).toMatchObject(Array(2).fill({ missingCalls: [{ number: 1, why: 'unanswered' }] }));

  await lab.cli(['resume', 'pilot'], model.env);
  expect((await lab.cli(['show', 'pilot', '--json'])).json()).toMatchObject({
    stopReason: 'done',
    rows: { succeeded: 3, failed: 0 },
    usage: { calls: 3, lost: { calls: 2 } },
  });
});

slowTest('stop ends a job that the server has lost', async () => {
  const model = await holdingFrom(1);
  await loseServer(lab.start(['run', '--task', TASK, '--id', 'stopped'], model.env), () => model.calls[1]);
  expect((await lab.cli(['stop', 'stopped', '--json'])).json()).toMatchObject({
    stopReason: 'stopped',
    text: expect.stringMatching(/draft/),
    usage: { calls: 1, lost: { calls: 1 } },
  });
});

slowTest('a batch that was terminated in Temporal goes on, and its rows keep their charges', async () => {
  const model = await holdingFrom(0);
  const command = lab.start(['batch', rows(2), '--id', 'ended', '--strategy', 'single', '--max-calls', '3'], model.env);
  await until(() => model.calls.length === 2);
  await (await lab.client().session.cluster()).client.workflow.getHandle('ended').terminate();
  await command.done;
  model.hold.from = Infinity;
  await lab.cli(['resume', 'ended'], model.env);
  expect((await lab.cli(['show', 'ended', '--json'])).json()).toMatchObject({
    stopReason: 'budget',
    usage: { calls: 1, lost: { calls: 2 } },
  });
  expect(model.calls).toHaveLength(3);
});

test('a batch that release 1.0 left unfinished goes on without its server', async () => {
  const stored = packageFile('test/fixtures/format-1/home/jobs/mid-batch');
  cpSync(stored, join(lab.home, 'jobs/mid-batch'), { recursive: true });
  const logs = readdirSync(stored, { recursive: true }).filter((name) => name.endsWith('calls.jsonl'));
  const paid = logs.flatMap((name) => readFileSync(join(stored, name), 'utf8').trim().split('\n')).length;
  const model = await lab.model();
  const batch = await lab.client(model.env).get('mid-batch');
  await batch.resume();
  expect(await batch.result()).toMatchObject({ rows: { succeeded: 5 }, usage: { calls: paid + model.calls.length } });
});

slowTest('a run on the shared queue goes on too', async () => {
  const model = await holdingFrom(1);
  const args = ['run', '--task', TASK, '--id', 'shared', '--strategy', 'improve', '--max-calls', '3', '--json'];
  await lab.cli([...args, '--task-queue', 'q', '--detach'], model.env);
  await loseServer(lab.start(['worker', '--task-queue', 'q'], model.env), () => model.calls[1]);
  model.hold.from = Infinity;
  const worker = lab.start(['worker', '--task-queue', 'q'], model.env);
  const { usage } = (await lab.cli(['resume', 'shared', '--json'], model.env)).json();
  worker.child.kill('SIGKILL');
  expect([usage.calls, usage.lost.calls, model.calls.length]).toEqual([2, 1, 3]);
});

slowTest('export copies from history the calls that the log lacks, and names those that it cannot', async () => {
  const model = await lab.model();
  await lab.cli(['run', '--task', TASK, '--id', 'torn', '--strategy', 'improve', '--max-passes', '1'], model.env);
  await lab.cli(['extend', 'torn', '--passes', '1'], model.env);
  const whole = await lab.cli(['export', 'torn']);
  const log = join(lab.home, 'jobs/torn/log.jsonl');
  const tear = () => writeFileSync(log, readFileSync(log, 'utf8').replace(/\n\{"kind":"call".{30}/, '\n'));
  expect([whole.json().calls.length, whole.stderr]).toEqual([3, '']);
  tear();
  expect(await lab.cli(['export', 'torn'])).toMatchObject({ stdout: whole.stdout, stderr: '' });

  writeFileSync(log, readFileSync(log, 'utf8').replace(/\n\{"kind":"call".*/g, ''));
  await stopServer(lab.home);
  rmSync(join(lab.home, 'server'), { recursive: true });
  const damaged = await lab.cli(['export', 'torn']);
  expect(damaged.json().missingCalls).toMatchObject([1, 2, 3].map((number) => ({ number, why: 'not-stored' })));
  expect(damaged.stderr).toContain('torn call 1, torn call 2, torn call 3');
});

slowTest('a row that was terminated and stopped alone goes on when its batch is resumed', async () => {
  const model = await holdingFrom(1);
  const args = ['batch', rows(1), '--id', 'row', '--strategy', 'improve', '--max-passes', '1'];
  const command = lab.start(args, model.env);
  await until(() => model.calls[1]);
  await (await lab.client().session.cluster()).client.workflow.getHandle('row/1').terminate();
  await lab.cli(['stop', 'row/1']);
  await command.done;
  model.hold.from = Infinity;
  expect((await lab.cli(['resume', 'row'], model.env)).json()).toMatchObject({
    stopReason: 'max-passes',
    usage: { calls: 2, lost: { calls: 1 } },
  });
  expect((await lab.cli(['show', 'row', '--json'])).json().usage).toMatchObject({ calls: 2, lost: { calls: 1 } });
});

slowTest('a command whose server is deleted under it says so, and SIGTERM ends it cleanly', async () => {
  const model = await holdingFrom(1);
  const command = lab.start(['run', '--task', TASK, '--id', 'under', '--strategy', 'improve'], model.env);
  await until(() => model.calls[1]);
  rmSync(join(lab.home, 'server'), { recursive: true });
  await until(() => command.output.stderr.includes('has been replaced'));
  command.child.kill('SIGTERM');
  const { status, stderr } = await command.done;
  expect([status, stderr], stderr).toEqual([130, expect.stringContaining('autoreason resume under')]);
  model.hold.from = Infinity;
  const { usage } = (await lab.cli(['resume', 'under', '--json'], model.env)).json();
  expect([usage.calls, usage.lost.calls]).toEqual([model.calls.length - 1, 1]);
});

test('a connection that closes while a request waits for its retry fails that request, and not the process', async () => {
  const client = lab.client();
  const { connectionOptions, namespace } = await client.session.cluster();
  const cluster = await connect(connectionOptions, namespace, undefined, 60_000);
  await client.close();
  await stopServer(lab.home);
  const request = cluster.client.workflow.getHandle('any').describe();
  const failure = expect(request).rejects.toThrow('Failed to describe workflow');
  await sleep(500);
  await cluster.close();
  await failure;
}, 60_000);

/** Leaves a run's store as release 1.0 wrote it, with no progress in its checkpoints and no log of sent calls. */
function asOfFirstRelease(id) {
  const store = new RunStore(lab.home);
  const write = (name, text) => writeFileSync(join(store.folderOf(id), name), text);
  write('spec.json', JSON.stringify(store.spec(id)));
  write('calls.jsonl', [...store.loggedCalls(id).values()].map((call) => `\n${JSON.stringify(call)}`).join(''));
  for (const { progress, ...checkpoint } of store.checkpoints(store.header(id)))
    write(`${checkpoint.header.sequence}.json`, JSON.stringify(checkpoint));
  rmSync(join(store.folderOf(id), 'log.jsonl'));
}

slowTest(
  'a run that release 1.0 had refined keeps its text and its passes, and says that it cannot go on',
  async () => {
    const model = await holdingFrom(7);
    await loseServer(lab.start(['run', '--task', TASK, '--id', 'refined'], model.env), () => model.calls[7]);
    asOfFirstRelease('refined');
    expect((await lab.cli(['resume', 'refined'], model.env)).stderr).toContain('Start a new run from its best draft');
    const { text, passes, usage } = (await lab.cli(['export', 'refined'])).json();
    expect([text, passes.length, usage.calls, model.calls.length]).toEqual([expect.stringMatching(/draft 1/), 2, 7, 8]);
  },
);

slowTest('stop ends a lost run of which the store has too little to go on', async () => {
  const model = await lab.model();
  await lab.cli(['run', '--task', TASK, '--id', 'unserved', '--task-queue', 'none', '--detach'], model.env);
  await stopServer(lab.home);
  rmSync(join(lab.home, 'server'), { recursive: true });
  expect((await lab.cli(['stop', 'unserved', '--json'])).json()).toMatchObject({ status: 'failed' });
});

slowTest('a row that was terminated keeps its calls when the same command takes it up again', async () => {
  const model = await holdingFrom(1);
  const args = ['batch', rows(1), '--id', 'again', '--strategy', 'improve', '--max-passes', '1'];
  const command = lab.start(args, model.env);
  await until(() => model.calls[1]);
  await (await lab.client().session.cluster()).client.workflow.getHandle('again/1').terminate();
  await command.done;
  model.hold.from = Infinity;
  expect((await lab.cli(args, model.env)).status).toBe(0);
  const { usage, runs } = (await lab.cli(['export', 'again'])).json();
  expect([usage.calls, runs[0].calls.length, runs[0].missingCalls.length, model.calls.length]).toEqual([2, 2, 1, 3]);
});
