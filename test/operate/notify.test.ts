import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { error } from '../providers/faults.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const SECRET = `whsec_${randomBytes(24).toString('base64')}`;
const RUN = ['run', '--task', TASK, '--strategy', 'single'];

/** It answers with `status`, which a test may change, and keeps what Standard Webhooks' own library has verified. */
async function receiver(status) {
  const hook = { status, tries: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const notice = new Webhook(SECRET).verify(body, request.headers);
    hook.tries.push({ id: request.headers['webhook-id'], notice, body, status: hook.status });
    response.writeHead(hook.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/hook`;
  const config = lab.write(`${server.address().port}.yaml`, JSON.stringify({ notify: [{ url, secretEnv: 'HOOK' }] }));
  return Object.assign(hook, { config, taken: () => hook.tries.filter((one) => one.status === 200) });
}

test('a signed webhook arrives despite a refusal and a kill, with no further command', async () => {
  const [model, hook] = await Promise.all([lab.model(), receiver(503)]);
  const command = lab.start([...RUN, '--id', 'told', '--tag', 'team=docs', '--config', hook.config], {
    ...model.env,
    HOOK: SECRET,
  });
  await until(() => hook.tries.length > 0);
  command.child.kill('SIGKILL');
  await command.done;
  hook.status = 200;
  const [{ id, notice, body }] = await until(() => hook.taken().length > 0 && hook.taken());
  expect(notice).toMatchObject({
    id,
    type: 'job.completed',
    data: { id: 'told', succeeded: true, tags: { team: 'docs' } },
  });
  expect(new Set(hook.tries.map((one) => one.id)).size).toBe(1);
  expect(body).not.toMatch(/office|Simulated draft/);
});

slowTest(
  'on a fleet, another worker delivers the notice of one that was killed, and history has no address',
  async () => {
    const [model, hook] = await Promise.all([lab.model(), receiver(500)]);
    const { client, connectionOptions, namespace } = await lab.client().session.cluster();
    const env = {
      ...{ ...model.env, HOOK: SECRET, AUTOREASON_HOME: join(lab.folder, 'far') },
      ...{ TEMPORAL_ADDRESS: connectionOptions.address, TEMPORAL_NAMESPACE: namespace },
    };
    const worker = () => {
      const { child } = lab.start(['worker', '--config', hook.config], env);
      onTestFinished(() => child.kill('SIGKILL'));
      return child;
    };
    const doomed = worker();
    const batch = await lab
      .client(env)
      .startBatch({ input: [{ task: TASK }, { task: `${TASK} Two.` }], strategy: 'single' });
    expect(await batch.result()).toMatchObject({ succeeded: true });
    await until(() => hook.tries.length > 0);
    doomed.kill('SIGKILL');
    await once(doomed, 'exit');
    hook.status = 200;
    worker();
    await until(() => hook.taken().length > 0);
    expect(hook.taken()).toMatchObject([
      { notice: { type: 'job.completed', data: { id: batch.id, rows: { succeeded: 2 } } } },
    ]);
    const history = await client.workflow.getHandle(`${batch.id}/notice-1-${hook.tries[0].id}`).fetchHistory();
    const input = history.events[0].workflowExecutionStartedEventAttributes.input.payloads;
    expect(input.map(({ data }) => Buffer.from(data).toString()).join()).not.toContain('127.0.0.1');
  },
);

test('a command hears once of each park, review, end and failure, and one that fails harms no job', async () => {
  let fault = error(401, { message: 'Bad key.' });
  const model = await lab.model((_, usual) => fault ?? usual);
  const heard = join(lab.folder, 'heard.jsonl');
  const notify = [{ command: `cat >> '${heard}'` }, { command: [join(lab.folder, 'absent')] }];
  const client = lab.client(model.env, { config: { notify } });
  const run = await client.start({ task: TASK, strategy: 'single', approval: true });
  expect((await run.result()).status).toBe('parked');
  fault = undefined;
  await run.resume();
  expect((await run.result()).status).toBe('awaiting-review');
  await run.accept();
  expect((await run.result()).succeeded).toBe(true);
  fault = error(400, { code: 'content_policy_violation', message: 'Flagged.' });
  expect((await client.run({ task: TASK, strategy: 'single' })).status).toBe('failed');

  const notices = () =>
    existsSync(heard)
      ? readFileSync(heard, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  await until(() => notices().length >= 4);
  expect(notices().map(({ type, data }) => [type, data.parked?.cause])).toEqual([
    ['job.parked', 'key'],
    ['job.awaiting-review', undefined],
    ['job.completed', undefined],
    ['job.failed', undefined],
  ]);
});

test('a notice whose secret is missing is never sent unsigned, and goes with the next command that has it', async () => {
  const [model, hook] = await Promise.all([lab.model(), receiver(200)]);
  const logged = [];
  const client = lab.client(model.env, { config: hook.config, log: (line) => logged.push(line) });
  expect((await client.run({ task: TASK, strategy: 'single' })).succeeded).toBe(true);
  await client.close();
  expect([hook.tries, logged]).toEqual([[], expect.arrayContaining([expect.stringContaining('HOOK is not set')])]);
  await lab.cli(['list'], { HOOK: SECRET });
  await until(() => hook.taken().length === 1);
});
