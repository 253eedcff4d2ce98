import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Autoreason } from '../../src/client/index.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

// The lab's server plays the cluster. Every client and worker has a home of its own, so none shares a disk.
const lab = useLab();
const owner = new Autoreason({ env: lab.env, config: {} });
const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
let machines = 0;
let cluster;

beforeAll(async () => {
  cluster = await owner.session.cluster();
});
afterAll(() => owner.close());

function machine(queue, env = {}) {
  return {
    TEMPORAL_ADDRESS: cluster.connectionOptions.address,
    TEMPORAL_NAMESPACE: cluster.namespace,
    AUTOREASON_HOME: join(lab.folder, `machine-${++machines}`),
    AUTOREASON_TASK_QUEUE: queue,
    AUTOREASON_MODEL: 'scripted',
    ...env,
  };
}

async function worker(env, ...flags) {
  const started = lab.start(['worker', ...flags], env);
  onTestFinished(() => started.child.kill('SIGKILL'));
  await until(() => started.output.stderr.includes('Serving'));
  return started;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return String(port);
}

slowTest('two workers share a batch and one is killed: each row appears exactly once', async () => {
  const never = latch();
  let doomedCalls = 0;
  const model = await lab.model({
    latencyMs: 100,
    script: ({ headers, prompt }) =>
      headers.authorization === 'Bearer doomed' && ++doomedCalls > 2
        ? never.opened
        : `Result ${/item \d+/.exec(prompt)}`,
  });
  const homes = ['doomed', 'survivor'].map((key) => machine('shared', { ...model.env, OPENAI_API_KEY: key }));
  const [doomed] = await Promise.all(homes.map((env) => worker(env)));
  const items = Array.from({ length: 24 }, (_, index) => `item ${index + 1}`);
  lab.write('fleet.csv', `task\n${items.join('\n')}`);
  const args = ['batch', 'fleet.csv', '--id', 'shared', '--strategy', 'improve', '--max-passes', '1'];
  const command = lab.start(args, machine('shared'));
  await until(() => doomedCalls > 2);
  doomed.child.kill('SIGKILL');

  const { status, stdout } = await command.done;
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([status, rows.map(({ row, text, usage }) => [row, text, usage.calls])]).toEqual([
    0,
    items.map((item, index) => [index + 1, `Result ${item}`, 2]),
  ]);
  expect(rows.some(({ usage }) => usage.lost)).toBe(true);
  expect(homes.some(({ AUTOREASON_HOME }) => existsSync(AUTOREASON_HOME))).toBe(false);

  // A machine that has never seen the batch reads it whole from history, and running it again there calls nothing.
  const calls = model.calls.length;
  const stranger = machine('shared');
  expect((await lab.cli(['export', 'shared'], stranger)).json().runs.map((run) => run.calls.length)).toEqual(
    Array(24).fill(2),
  );
  expect((await lab.cli(['list', '--json'], machine('shared'))).json().map(({ id }) => id)).toEqual(['shared']);
  expect([(await lab.cli(args, stranger)).stdout, model.calls.length]).toEqual([stdout, calls]);
});

slowTest('a worker drains on SIGTERM, with a health check and metrics, and payloads pass through a codec', async () => {
  const hold = latch();
  const model = await lab.model(({ index }) => (index === 2 ? hold.opened : undefined));
  const shared = {
    AUTOREASON_CONFIG: lab.write('codec.yaml', `codec: ${example('codec.mjs')}`),
    PAYLOAD_KEY: 'ab'.repeat(32),
  };
  const [health, metrics] = [await freePort(), await freePort()];
  const first = await worker(
    machine('sealed', { ...shared, ...model.env }),
    '--health-port',
    health,
    '--metrics-port',
    metrics,
  );
  const healthStatus = async () => (await fetch(`http://127.0.0.1:${health}/`)).status;
  const command = lab.start(
    ['run', '--task', TASK, '--id', 'sealed', '--max-passes', '1', '--json'],
    machine('sealed', shared),
  );
  await until(() => model.calls.length === 3);
  expect(await healthStatus()).toBe(200);
  expect(await (await fetch(`http://127.0.0.1:${metrics}/metrics`)).text()).toMatch(
    /autoreason_calls\S*outcome="answered"\S* 2/,
  );

  first.child.kill('SIGTERM');
  await until(async () => (await healthStatus()) === 503);
  hold.open();
  expect([(await first.done).status, model.calls.length]).toEqual([0, 3]);
  await worker(machine('sealed', { ...shared, ...model.env }));
  const result = (await command.done).json();
  expect([result.stopReason, result.usage.lost, model.calls.length]).toEqual(['max-passes', undefined, 7]);

  await lab.cli(['extend', 'sealed', '--passes', '1'], machine('sealed', shared));
  const record = (await lab.cli(['export', 'sealed'], machine('sealed', shared))).json();
  expect([record.passes.length, record.calls.length]).toEqual([3, 13]);
  const { events } = await cluster.client.workflow.getHandle('sealed').fetchHistory();
  const stored = JSON.stringify(
    events.map((event) => ({ ...event })),
    function plain(key, value) {
      return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString('latin1') : value;
    },
  );
  const decoded = stored + [...stored.matchAll(/"data":"([\w+/=]+)"/g)].map(([, data]) => atob(data)).join();
  expect([decoded.includes('callModel'), /office closes|Simulated/.test(decoded)]).toEqual([true, false]);
});

test('calls to a limited provider go through its own queue, and a parked run probes by itself', async () => {
  const model = await lab.model(({ index }) => (index < 2 ? { status: 402 } : undefined));
  const config = lab.write('limited.yaml', 'probeAfter: 1s\nproviders: { openai: { requestsPerMinute: 600 } }');
  await worker(machine('limited', model.env), '--config', config);
  const client = lab.client(machine('limited'));
  const run = await client.start({ task: TASK, strategy: 'single' });
  await until(async () => (await run.header()).status === 'completed');
  expect((await run.record()).events.map(({ type }) => type)).toEqual(['park', 'probe', 'park', 'probe']);
  const { events } = await cluster.client.workflow.getHandle(run.id).fetchHistory();
  const queues = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.taskQueue.name ?? []);
  expect(queues).toEqual(Array(3).fill('limited.openai'));
});

test('a command is never sent to a fleet, and a cluster that cannot be used is named', async () => {
  const file = lab.write(
    'command.md',
    `---\ncommands: { mine: touch pwned }\nchecks: { commands: [mine] }\n---\n${TASK}`,
  );
  expect(await lab.cli(['run', file], machine('none'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be sent to a shared worker'),
  });
  const lost = await lab.cli(['run', '--task', TASK], machine('none', { TEMPORAL_NAMESPACE: 'absent' }));
  expect(lost).toMatchObject({ status: 1, stderr: expect.stringContaining('it has no namespace "absent"') });
});

slowTest(
  "a team's own workflow, on its own worker, calls a refinement as a child with a strategy of its own",
  async () => {
    const model = await lab.model(
      ({ index }) => ['Exports now run faster than before.', 'Exports are faster.'][Math.min(index, 1)],
    );
    const env = { ...lab.env, ...machine('unused', model.env) };
    const { stdout } = await promisify(execFile)(process.execPath, [example('embedding/main.mjs'), 'note'], { env });
    expect(JSON.parse(stdout)).toEqual({ note: 'Exports are faster.', calls: 3 });
    expect((await lab.cli(['show', 'note-edit', '--json'], machine('unused'))).json()).toMatchObject({
      strategy: 'tighten',
      stopReason: 'unchanged',
    });
  },
);
