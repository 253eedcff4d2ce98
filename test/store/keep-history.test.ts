import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeIfAny } from '../../src/client/hosting/executions.js';
import { abridge, restore } from '../../src/core/job/abridged.js';
import { shrinksByItself } from '../../src/local/server/database.js';
import { serverPaths } from '../../src/local/server/record.js';
import { RunStore } from '../../src/store/store.js';
import { startWorker } from '../../src/worker/index.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const store = new RunStore(lab.home);
const rowsOf = (count) => Array.from({ length: count }, (_, index) => ({ task: `${TASK} Item ${index + 1}.` }));
const request = { strategy: 'improve', maxPasses: 1, repairs: 0, checks: { maxWords: 20 } };
/** Row 2 fails its check. */
const script = ({ prompt, index }) =>
  `The office closes on Friday, says notice ${index}.${prompt.includes('Item 2.') ? ' Really.'.repeat(20) : ''}`;

async function temporal() {
  return (await lab.client().session.cluster()).client;
}

/** Waits until Temporal has just these of a batch's first rows. */
async function untilKept(id, count, kept) {
  const client = await temporal();
  const keys = Array.from({ length: count }, (_, index) => index + 1);
  await until(async () => {
    const found = await Promise.all(keys.map((key) => describeIfAny(client, `${id}/${key}`)));
    return String(keys.filter((_, index) => found[index])) === String(kept);
  }, `rows ${kept} of ${id} alone`);
}

/** A worker that keeps no store, and a way to make clients that share no disk. The lab's server plays the cluster. */
async function fleet(queue, model) {
  const { connectionOptions, namespace } = await lab.client().session.cluster();
  const envOf = (name) => ({
    ...lab.env,
    ...model.env,
    TEMPORAL_ADDRESS: connectionOptions.address,
    TEMPORAL_NAMESPACE: namespace,
    AUTOREASON_HOME: join(lab.folder, `${queue}-${name}`),
    AUTOREASON_TASK_QUEUE: queue,
  });
  const worker = await startWorker({ env: envOf('worker'), config: {}, taskQueue: queue, drainMs: 0 });
  onTestFinished(() => worker.stop());
  return Object.assign((name) => lab.client(envOf(name)), { envOf });
}

test('only the flagged rows stay in Temporal, and the others can still be read, sent back and extended', async () => {
  const model = await lab.model(script);
  const client = lab.client(model.env);
  const batch = await client.startBatch({ ...request, input: rowsOf(3) }, { id: 'some', keepHistory: 'flagged' });
  await batch.result();
  await untilKept('some', 3, [2]);
  const { rows } = await client.queue('some');
  expect(rows.filter(({ flags }) => flags.length > 0).map(({ row }) => row)).toEqual([2]);

  const row = await client.get('some/1');
  await row.sendBack({ note: 'Be brief.', passes: 1 });
  expect((await row.result()).usage.calls).toBe(3);
  await batch.extend({ passes: 2 });
  await batch.result();
  await untilKept('some', 3, [2]);
  const prompts = [...(await batch.record()).runs].flatMap(({ calls }) => calls.map((call) => call.request.prompt));
  expect(prompts.sort()).toEqual(model.calls.map(({ prompt }) => prompt).sort());
});

test("history names the texts that it has already, and a fleet's client puts them back", async () => {
  const long = ({ role, index }, usual) => (role === 'critic' ? `Problem ${index}.`.repeat(50) : usual);
  const documents = ({ role, index }, usual) =>
    ['author', 'synthesizer'].includes(role)
      ? usual.replace('\n</doc', `${` Word${index}.`.repeat(90)}\n</doc`)
      : usual;
  const draft = `Simulated draft 0.${' Given.'.repeat(90)}`;
  const { handle } = await lab.run({ draft, maxPasses: 2 }, (call, usual) => long(call, documents(call, usual)));
  const record = await handle.record();
  const { events } = await (await temporal()).workflow.getHandle(handle.id).fetchHistory();
  const results = events
    .map((one) => one.activityTaskCompletedEventAttributes?.result ?? one.markerRecordedEventAttributes?.details.result)
    .map((result) => Buffer.from(result?.payloads?.[0]?.data ?? []).toString())
    .join();
  const copiesOf = (text) => results.split(JSON.stringify(text).slice(1, -1)).length - 1;
  const { critique, candidates } = record.passes[1];
  // The result is also in the last checkpoint, for a person to read.
  expect([critique, ...candidates.map(({ text }) => text), record.text].map(copiesOf)).toEqual([1, 0, 1, 1, 2]);

  const { connectionOptions, namespace } = await lab.client().session.cluster();
  const elsewhere = { TEMPORAL_ADDRESS: connectionOptions.address, TEMPORAL_NAMESPACE: namespace };
  const stranger = lab.client({ ...elsewhere, AUTOREASON_HOME: join(lab.folder, 'stranger') });
  expect(await (await stranger.get(handle.id)).record()).toEqual(record);

  // Damage to a reply spoils the checkpoints that quote it, and history mends them all.
  const log = join(store.folderOf(handle.id), 'log.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').replace(/\n\{"kind":"call","number":2,.*/, ''));
  expect(() => store.checkpoints(store.header(handle.id))).toThrow('damaged');
  expect(await handle.record()).toEqual(record);
});

test('a text that reads like a note is never taken for one', () => {
  const sources = new Map([['draft', 'x'.repeat(300)]]);
  const value = { text: 'x'.repeat(300), critique: '[see draft, characters 0 to 9]' };
  expect(restore(abridge(value, sources).value, sources)).toEqual(value);
});

test('a row that the store does not hold whole is not deleted, until an export has mended it', async () => {
  const { model } = await lab.run({ strategy: 'single' }, script);
  const client = lab.client();
  const batch = await client.startBatch({ ...request, model, input: rowsOf(2) }, { id: 'torn', taskQueue: 'lab' });
  await batch.result();
  const log = join(store.folderOf('torn/1'), 'log.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').replace(/\n\{"kind":"call".*/, ''));
  expect(await client.prune({ ids: ['torn'], keepHistory: 'none' })).toEqual(['torn']);
  await untilKept('torn', 2, [1]);
  expect([...(await batch.record()).runs].map(({ calls }) => calls.length)).toEqual([2, 2]);
  await client.prune({ ids: ['torn'], keepHistory: 'none' });
  await untilKept('torn', 2, []);
  await expect(
    client.startBatch({ model, input: rowsOf(1) }, { taskQueue: 'lab', keepHistory: 'some' }),
  ).rejects.toThrow('Give all, flagged or none');
});

slowTest(
  "on a fleet a row goes once the client has copied it, and another machine won't pay for it again",
  async () => {
    const last = latch();
    const model = await lab.model((call) => (call.prompt.includes('Item 3.') ? last.opened : script(call)));
    const machine = await fleet('far', model);
    const start = (name) =>
      machine(name).startBatch({ ...request, input: rowsOf(3) }, { id: 'far', keepHistory: 'none' });
    const batch = await start('owner');
    await until(async () => (await batch.header()).active.join() === '3');
    await untilKept('far', 3, [1, 2, 3]);
    const result = batch.result();
    await untilKept('far', 3, [3]);
    last.open();
    await result;
    await untilKept('far', 3, []);
    expect([...(await batch.record()).runs].map(({ calls }) => calls.length)).toEqual([2, 2, 2]);
    await expect(start('stranger')).rejects.toThrow('Neither Temporal nor this machine has the results of 3 rows');
    await (await start('owner')).result();
    expect(model.calls).toHaveLength(6);
  },
);

slowTest('a machine that lacks deleted rows says so, and does not pay for them again', async () => {
  const model = await lab.model((call) => (call.prompt.includes('Item 3.') ? latch().opened : undefined));
  const machine = await fleet('joined', model);
  const start = (name, options) =>
    machine(name).startBatch({ strategy: 'single', input: rowsOf(3) }, { id: 'joined', ...options });
  const owner = await start('owner', { keepHistory: 'none' });
  await until(async () => model.calls.length === 3 && (await owner.header()).active.join() === '3');
  const result = owner.result();
  await untilKept('joined', 3, [3]);
  const second = await start('second');
  await owner.stop();
  const codes = ({ warnings }) => warnings.map(({ code }) => code);
  expect(codes(await result)).not.toContain('rows-missing');
  await untilKept('joined', 3, []);
  expect(codes(await second.result())).toContain('rows-missing');
  await expect(second.resume()).rejects.toThrow('Neither Temporal nor this machine has the results of 3 rows');
  await expect(second.extend({ maxCalls: 50 })).rejects.toThrow('the results of 3 rows');
  expect(model.calls).toHaveLength(3);
  for (const args of [['export'], ['show', '--out', 'joined.jsonl']]) {
    const { status, stderr } = await lab.cli([...args, 'joined'], machine.envOf('third'));
    expect([status, stderr]).toEqual([1, expect.stringContaining('warning: Neither Temporal nor this machine')]);
  }
});

slowTest("a terminated row stays, since a fleet's client has not copied its last answers", async () => {
  const model = await lab.model((call) => (call.index === 2 ? latch().opened : undefined));
  const client = (await fleet('cut', model))('owner');
  const batch = await client.startBatch(
    { input: rowsOf(2), maxPasses: 1 },
    { id: 'cut', concurrency: 1, keepHistory: 'none' },
  );
  await until(() => model.calls[2]);
  await (await temporal()).workflow.getHandle('cut/1').terminate();
  await batch.result();
  await untilKept('cut', 2, [1]);
});

slowTest('a failed row that was deleted can be tried again, and every execution of it then goes', async () => {
  let isBroken = true;
  const model = await lab.model((call) => (isBroken ? '' : script(call)));
  lab.write('retry.jsonl', JSON.stringify(rowsOf(1)[0]));
  const args = ['batch', 'retry.jsonl', '--id', 'retry', '--strategy', 'improve', '--max-passes', '1'];
  expect((await lab.cli([...args, '--keep-history', 'none'], model.env)).status).toBe(1);
  await untilKept('retry', 1, []);
  isBroken = false;
  expect((await lab.cli([...args, '--retry-failed', '--keep-history', 'all'], model.env)).status).toBe(0);
  await lab.cli(['extend', 'retry', '--passes', '1'], model.env);
  const client = await temporal();
  const executions = async () => (await client.workflow.count("WorkflowId = 'retry/1'")).count;
  await until(async () => (await executions()) === 2);
  await lab.cli(['prune', 'retry', '--keep-history', 'none']);
  await until(async () => (await executions()) === 0);
  expect((await lab.cli(['export', 'retry/1'])).json().calls).toHaveLength(model.calls.length);
});

slowTest('prune gives the space back, also in a database that does not shrink by itself', async () => {
  const env = { AUTOREASON_HOME: join(lab.folder, 'space') };
  onTestFinished(() => lab.cli(['server', 'stop'], env));
  const { database } = serverPaths(env.AUTOREASON_HOME);
  const size = () => statSync(database).size + (statSync(`${database}-wal`, { throwIfNoEntry: false })?.size ?? 0);
  const model = await lab.model(() => randomBytes(30_000).toString('hex').replace(/.{8}/g, '$& '));
  const run = (id) =>
    lab.cli(['run', '--task', TASK, '--id', id, '--strategy', 'improve', '--max-passes', '25'], {
      ...env,
      ...model.env,
    });
  await run('new');
  const full = size();
  await lab.cli(['prune', 'new'], env);
  expect([full > 4e6, size() < 1.5e6]).toEqual([true, true]);

  const convert = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript("PRAGMA auto_vacuum=NONE; VACUUM")';
  execFileSync('python3', ['-c', convert, database]);
  await run('old');
  await run('kept');
  expect(shrinksByItself(database)).toBe(false);
  const before = statSync(database).size;
  expect((await lab.cli(['prune', 'old'], env)).status).toBe(0);
  expect([shrinksByItself(database), size() < 0.8 * before]).toEqual([true, true]);
  expect((await lab.cli(['extend', 'kept', '--passes', '1'], { ...env, ...model.env })).status).toBe(0);
});
