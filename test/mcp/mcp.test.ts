import { request } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema, CreateTaskResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startScriptedModel } from '../../src/testing/index.js';
import { CLI, latch, TASK, until, useLab } from '../support/lab.js';
import { testPython } from '../support/python.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const TOKEN = 'a-token-for-this-test';
const held = latch();
const calls = [];
let model;
let env;
let server;
let url;
let client;

async function startServer(port) {
  server = lab.start(
    ['mcp', '--port', port, '--model', 'scripted', '--max-calls', '40', '--allow-host', 'proxy.test'],
    env,
  );
  url = await until(() => /Serving MCP on (\S+)\n/.exec(server.output.stderr)?.[1]);
}

beforeAll(async () => {
  model = await startScriptedModel({
    async script(call) {
      calls.push(call);
      if (call.model.startsWith('held') && call.role === 'critic') await held.opened;
      return undefined;
    },
  });
  env = { OPENAI_BASE_URL: model.baseUrl, AUTOREASON_MCP_TOKEN: TOKEN };
  lab.write('autoreason.yaml', 'maxTime: 10m\nverifiers:\n  docs: { type: folder, path: . }\n');
  await startServer('0');
  client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  // From here on the client checks every reply against its tool's output schema.
  await client.listTools();
});

afterAll(async () => {
  held.open();
  await client?.close();
  await model?.close();
});

async function call(name, args) {
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
  return isError ? { refused: content[0].text } : structuredContent;
}
const callsTo = (name) => calls.filter((one) => one.model === name);
const startTask = async (args) => {
  const params = { name: 'refine', arguments: { task: TASK, ...args }, task: {} };
  return (await client.request({ method: 'tools/call', params }, CreateTaskResultSchema)).task;
};

slowTest('FastMCP uses the tools over HTTP and stdio, and their runs export as training data', async () => {
  const script = fileURLToPath(new URL('fastmcp_client.py', import.meta.url));
  // The stdio server takes the lab's Temporal for a cluster: it has a home of its own, and no worker.
  const { connectionOptions, namespace } = await lab.client().session.cluster();
  const fleet = {
    TEMPORAL_ADDRESS: connectionOptions.address,
    TEMPORAL_NAMESPACE: namespace,
    AUTOREASON_HOME: join(lab.folder, 'elsewhere'),
  };
  const stdio = JSON.stringify([process.execPath, CLI, 'mcp', '--stdio', '--model', 'scripted']);
  const { stdout } = await execa(await testPython(), [script, url, stdio], {
    cwd: lab.folder,
    env: { ...lab.env, ...fleet, AUTOREASON_MCP_TOKEN: TOKEN },
    extendEnv: false,
  });
  const seen = JSON.parse(stdout);
  const expected = {
    tools: ['refine', 'reason', 'status', 'result', 'stop', 'advise'],
    refined: { status: 'completed', text: expect.stringContaining('draft 1'), passes: [{ winner: 'B' }] },
    reasoned: { stopReason: 'verified', trace: { hops: [{ hop_id: 1, status: 'SUCCESS', evidence: '42' }] } },
    advice: { strategy: 'single' },
    refusal: [true, expect.stringContaining('task: it is empty')],
  };
  expect(seen).toMatchObject([expected, expected]);

  const [chat, none] = await Promise.all(
    ['reasoned', 'refined'].map((run) => lab.cli(['export', seen[0][run].id, '--format', 'chat'])),
  );
  expect(chat.json().messages).toEqual([
    { role: 'user', content: 'What is 6 times 7?' },
    { role: 'assistant', content: expect.stringContaining('```\nprint(6 * 7)\n```') },
    { role: 'user', content: '<evidence status="SUCCESS">\n42\n</evidence>' },
    { role: 'assistant', content: 'FINAL: Simulated answer 42' },
  ]);
  expect(chat.stderr).toMatch(/1 line from 1 run\.\nSimulated/);
  expect(none).toMatchObject({ stdout: '', stderr: expect.stringContaining('gave none: only reason runs') });
});

test('a batch exports the pairs of all its rows', async () => {
  const input = lab.write('rows.csv', 'task\nFirst task\nSecond task\n');
  const batch = await lab.client(env).startBatch({ input, model: 'rows', maxPasses: 1 }, { taskQueue: 'autoreason' });
  await batch.result();
  const { stdout, stderr } = await lab.cli(['export', batch.id, '--format', 'preferences']);
  const pairs = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(pairs.map(({ prompt }) => prompt)).toEqual(['First task', 'First task', 'Second task', 'Second task']);
  expect(pairs[0]).toMatchObject({
    chosen: expect.stringContaining('draft 1'),
    rejected: expect.stringContaining('draft 0'),
  });
  expect(stderr).toContain('4 lines from 2 runs.');
  expect((await call('stop', { id: batch.id })).refused).toContain('There is no run');
});

test('a repeated request key starts nothing, and with other input is refused', async () => {
  const args = { task: TASK, strategy: 'single', model: 'keyed', requestKey: '../any text' };
  const starts = await Promise.all([call('refine', args), call('refine', args), call('refine', args)]);
  const { id } = starts[0];
  expect(starts.map((start) => start.id)).toEqual([id, id, id]);
  expect(starts.filter(({ repeated }) => !repeated)).toHaveLength(1);
  await call('result', { id });
  expect(await call('refine', args)).toMatchObject({ id, status: 'completed', repeated: true });
  expect((await call('refine', { ...args, task: 'Another' })).refused).toContain(`started ${id}, with other input`);
  expect(callsTo('keyed')).toHaveLength(1);
  expect((await (await lab.client().get(id)).record()).spec).toMatchObject({ maxCalls: 40, maxTime: '10m' });
});

test('result waits only so long, a repeat leaves a paused run paused, and stop gives the best draft', async () => {
  const args = { task: TASK, model: 'held-stop', requestKey: 'stop' };
  const { id } = await call('refine', args);
  await until(() => callsTo('held-stop').length === 2);
  expect(await call('result', { id, waitSeconds: 0.1 })).toMatchObject({ status: 'running' });
  const run = await lab.client().get(id);
  await (await run.session.cluster()).client.workflow.getHandle(id).signal('pause');
  expect(await call('refine', args)).toMatchObject({ id, repeated: true });
  expect(await call('stop', { id })).toMatchObject({ stopReason: 'stopped', text: expect.stringContaining('draft 0') });
  expect((await run.record()).events.map(({ type }) => type)).toEqual(['pause', 'stop', 'lost']);
  expect(await call('status', { id })).not.toHaveProperty('text');
});

test.each([
  ['reason', { task: TASK, verifier: '/bin/sh' }, /python_interpreter.*javascript.*docs/],
  ['reason', { task: TASK, verifier: { type: 'command', command: ['true'] } }, /verifier/],
  ['refine', { task: TASK, strategy: 'debug' }, /strategy/],
  ['refine', { task: TASK, checks: { commands: ['lint'] } }, /checks/],
  ['refine', { task: TASK, maxCalls: 41 }, /ceiling of 40/],
  ['refine', { task: TASK, maxTime: '1h' }, /ceiling of 10m/],
  ['refine', { task: TASK, model: 'anthropic:any' }, /ANTHROPIC_API_KEY/],
  ['result', { id: 'any', waitSeconds: 60 }, /waitSeconds/],
  ['status', { id: '../home' }, /There is no run/],
])('%s refuses %j with a tool error', async (name, args, message) => {
  expect((await call(name, args)).refused).toMatch(message);
});

describe('guards', () => {
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
  const usual = {
    authorization: `Bearer ${TOKEN}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };

  test.each([
    [{ origin: 'http://localhost:6274' }, 200],
    [{ host: 'proxy.test', origin: 'https://proxy.test' }, 200],
    [{ host: 'other.test' }, 403],
    [{ origin: 'http://localhost.other.test' }, 403],
    [{ origin: 'null' }, 403],
    [{ authorization: '' }, 401],
    [{ authorization: `Bearer ${TOKEN}x` }, 401],
    [{ 'content-length': 5_000_000 }, 413],
  ])('the headers %j get %i', async (headers, status) => {
    const response = await new Promise((resolve, reject) => {
      const options = { method: 'POST', agent: false, headers: { ...usual, ...headers } };
      request(url, options, resolve).on('error', reject).end(ping);
    });
    response.destroy();
    expect(response.statusCode).toBe(status);
  });

  test('it refuses to listen beyond loopback without a token', async () => {
    const { status, stderr } = await lab.cli(['mcp', '--host', '0.0.0.0', '--port', '0']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('AUTOREASON_MCP_TOKEN')]);
  });
});

test('over stdio it writes only protocol, and exits when its input closes', async () => {
  const input = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
  const ended = await lab.cli(['mcp', '--stdio', '--task-queue', 'idle'], env, input);
  expect([ended.status, ended.json()]).toEqual([0, { jsonrpc: '2.0', id: 1, result: {} }]);
});

describe('tasks', () => {
  test('cancelling stops the run', async () => {
    const { tasks } = client.experimental;
    const { taskId, status } = await startTask({ model: 'held-cancel' });
    expect(status).toBe('working');
    expect(await tasks.cancelTask(taskId)).toMatchObject({ status: 'cancelled' });
    expect(await call('status', { id: taskId })).toMatchObject({ stopReason: 'stopped' });
    await expect(tasks.cancelTask(taskId)).rejects.toThrow('has ended');
    await expect(startTask({ maxCalls: 41 })).rejects.toThrow('ceiling');
  });

  slowTest('a task and its request key outlast the server', async () => {
    const { tasks } = client.experimental;
    const args = { model: 'held-restart', maxPasses: 1, requestKey: 'restart' };
    const { taskId } = await startTask(args);
    await until(() => callsTo('held-restart').length === 2);
    server.child.kill('SIGTERM');
    await until(() => server.output.stderr.includes('Stopping'));
    held.open();
    expect((await server.done).status).toBe(0);
    expect(callsTo('held-restart').length).toBeLessThan(7);

    await startServer(new URL(url).port);
    expect((await startTask(args)).taskId).toBe(taskId);
    const { structuredContent } = await tasks.getTaskResult(taskId, CallToolResultSchema);
    expect(structuredContent).toMatchObject({ status: 'completed', text: expect.stringContaining('draft 1') });
    expect((await tasks.getTask(taskId)).status).toBe('completed');
    expect(callsTo('held-restart')).toHaveLength(7);
  });
});
