import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/local/programs.js';
import { error } from '../providers/faults.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const SINGLE = { task: TASK, strategy: 'single' };
const refusing = ({ prompt }, usual) => (prompt.includes('refused') ? error(401, { message: 'Bad key.' }) : usual);

async function temporalCli(client) {
  const { connectionOptions, namespace } = await client.session.cluster();
  const binary = await findProgram('temporal', { env: lab.env, log: () => {} });
  const run = (...args) => execa(binary, [...args, '--address', connectionOptions.address]);
  const find = async (query, space = namespace) => {
    const { stdout } = await run('workflow', 'list', '--namespace', space, '--query', query, '--output', 'json');
    return JSON.parse(stdout).map(({ execution }) => execution.workflowId);
  };
  return { run, find, address: connectionOptions.address };
}

test("list and Temporal's own CLI find a parked job, and a row by its id", async () => {
  const model = await lab.model(refusing);
  const client = lab.client(model.env, { config: { tag: { team: 'docs', stage: 'live' } } });
  const input = ['SKU-1', 'SKU-2'].map((id) => ({ id, task: `${TASK} ${id}` }));
  const [parked] = await Promise.all([
    client.run({ ...SINGLE, task: 'This is refused.', tag: 'stage=trial' }, { id: 'stuck' }),
    client
      .startBatch({ input, strategy: 'single', tag: ['order=a=b'] }, { id: 'shop' })
      .then((batch) => batch.result()),
  ]);
  expect(parked).toMatchObject({ status: 'parked', succeeded: false });

  const { find } = await temporalCli(client);
  const finds = (query, ids) => expect.poll(() => find(query), { timeout: 30_000, interval: 300 }).toEqual(ids);
  await finds("AutoreasonStatus = 'parked' AND AutoreasonModel = 'scripted' AND AutoreasonTags = 'stage=trial'", [
    'stuck',
  ]);
  await finds(
    "AutoreasonBatch = 'shop' AND AutoreasonRow = 'SKU-2' AND AutoreasonStatus = 'completed' AND AutoreasonStrategy = 'single' AND AutoreasonTags = 'order=a=b'",
    ['shop/2'],
  );

  const listed = async (filter) => (await client.list(filter)).map(({ id }) => id).sort();
  expect(await listed({ tag: 'team=docs', since: '1h' })).toEqual(['shop', 'stuck']);
  expect(await listed({ status: ['completed', 'failed'], tag: { stage: 'live' } })).toEqual(['shop']);
  expect(await listed({ since: '1ms' })).toEqual([]);
  await expect(listed({ since: '7' })).rejects.toThrow(/since.*a number and a unit/);
  expect((await lab.cli(['list', '--status', 'parked', '--tag', 'team=docs', '--json'])).json()).toMatchObject([
    { id: 'stuck', tags: { team: 'docs', stage: 'trial' } },
  ]);
  await expect(client.list({ status: 'stuck' })).rejects.toThrow('Choose from running');
  await expect(client.start({ ...SINGLE, tag: 'team' })).rejects.toThrow('KEY=VALUE');
});

test('a namespace without the attributes works, and the command that doctor gives adds them', async () => {
  const model = await lab.model();
  const { run, find, address } = await temporalCli(lab.client());
  await run('operator', 'namespace', 'create', '--namespace', 'bare');
  const env = {
    ...model.env,
    TEMPORAL_ADDRESS: address,
    TEMPORAL_NAMESPACE: 'bare',
    AUTOREASON_HOME: join(lab.folder, 'far'),
  };
  await until(() => find('', 'bare').catch(() => false));
  const client = lab.client(env);
  const batch = await client.startBatch(
    { input: [{ task: TASK }], strategy: 'single', tag: 'a=b' },
    { ownWorker: true },
  );
  expect(await batch.result()).toMatchObject({ succeeded: true });

  const stateOf = async (asker) => (await asker.doctor()).find(({ subject }) => subject === 'search attributes');
  const { status, message } = await stateOf(client);
  expect(status).toBe('warn');
  await run(...message.split(': temporal ')[1].split(' '));
  await until(async () => (await stateOf(lab.client(env))).status === 'ok');
});

test('watch leaves a pause as it is, and exits as the run would', async () => {
  const held = latch();
  const model = await lab.model(() => held.opened);
  const client = lab.client(model.env);
  const run = await client.start({
    task: TASK,
    strategy: 'improve',
    maxPasses: 1,
    checks: { required: ['absent'] },
    repairs: 0,
  });
  await until(() => model.calls.length === 1);
  await run.pause();
  held.open();
  const watching = lab.start(['watch', run.id, '--json']);
  await until(() => watching.output.stderr.includes('Paused'));
  expect([(await run.header()).status, model.calls.length]).toEqual(['paused', 1]);
  await run.resume();
  const { status, json } = await watching.done;
  expect([status, json().succeeded, json().stopReason]).toEqual([1, false, 'max-passes']);
  expect((await run.record()).events.map(({ type }) => type)).toEqual(['pause', 'resume']);
});

slowTest(
  'list pages past 1,000 jobs of a cluster',
  async () => {
    const model = await lab.model();
    const { connectionOptions, namespace } = await lab.client().session.cluster();
    const at = (home) =>
      lab.client({
        ...model.env,
        ...{ TEMPORAL_ADDRESS: connectionOptions.address, TEMPORAL_NAMESPACE: namespace },
        AUTOREASON_HOME: join(lab.folder, home),
      });
    const starter = at('starter');
    for (let wave = 0; wave < 21; wave++)
      await Promise.all(
        Array.from({ length: 50 }, () => starter.start({ ...SINGLE, tag: 'many=yes' }, { taskQueue: 'idle' })),
      );
    const reader = at('reader');
    await expect.poll(() => reader.list({ tag: 'many=yes' }), { timeout: 60_000, interval: 2000 }).toHaveLength(1050);
  },
  300_000,
);
