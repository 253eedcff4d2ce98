import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createActivities } from '../../src/activities/index.js';
import { InputError } from '../../src/core/errors.js';
import { startTestWorker } from '../../src/testing/index.js';
import { resolveSpec } from '../../src/workflows/index.js';
import { error } from '../providers/faults.js';
import { TASK, useLab } from '../support/lab.js';

const lab = useLab();
const FAULTS = {
  locked: error(401, { message: 'Bad key.' }),
  prudish: error(400, { code: 'content_policy_violation', message: 'Flagged.' }),
};
let worker;

beforeAll(async () => {
  worker = await startTestWorker({
    workflowsPath: fileURLToPath(new URL('team-workflows.mjs', import.meta.url)),
    activities: { lookUp: async () => 'Count them.' },
    config: { strategy: 'single' },
    script: ({ model, prompt }) => FAULTS[model] ?? (prompt.includes('Count them.') ? '{"count": 41}' : undefined),
  });
});
afterAll(() => worker.close());

test("refine takes its defaults and prices from the worker, and a cluster's list has the run", async () => {
  const result = await worker.execute('plain', { task: TASK, maxCost: 1, tag: 'team=own' }, { id: 'child' });
  expect(result).toMatchObject({ id: 'child', strategy: 'single', succeeded: true, usage: { calls: 1 } });
  expect(result.usage.cost).toBeGreaterThan(0);

  const reader = lab.client({
    TEMPORAL_ADDRESS: worker.client.connection.options.address,
    TEMPORAL_NAMESPACE: worker.client.options.namespace,
    AUTOREASON_HOME: join(lab.folder, 'reader'),
  });
  const batch = await reader.startBatch(
    { input: [{ task: TASK }], strategy: 'single', model: 'any' },
    { taskQueue: worker.taskQueue, id: 'rows' },
  );
  await batch.result();
  await expect
    .poll(async () => (await reader.list()).map(({ id }) => id).sort(), { timeout: 30_000 })
    .toEqual(['child', batch.id]);
  expect(await reader.list({ tag: 'team=own' })).toMatchObject([{ id: 'child' }]);
});

test('refine parses by a schema, and gives a failed run as its result', async () => {
  expect(await worker.execute('typed', {})).toBe(42);
  expect(await worker.execute('plain', { task: TASK, model: 'prudish' })).toMatchObject({
    status: 'failed',
    succeeded: false,
  });
});

test('the parent hears which run has parked, and resumes it', async () => {
  const requests = [{ task: TASK }, { task: TASK, model: 'locked' }];
  expect(await worker.execute('mending', requests)).toEqual({ parks: [[1, 'key']], succeeded: [true, true] });
});

test.each([
  [{ strategy: 'polish' }, 'polish'],
  [{ maxPasses: 'many' }, 'maxPasses'],
  [{ checks: { required: [{ pattern: '(' }] } }, 'required'],
  [{ maxCost: 1 }, 'price of "any"'],
  [null, 'The request'],
])("bad input fails a team's workflow, and is not retried: %j", async (bad, message) => {
  const cause = { type: 'InputError', nonRetryable: true, message: expect.stringContaining(message) };
  for (const workflow of ['plain', 'strategyOf'])
    await expect(worker.execute(workflow, bad && { task: TASK, model: 'any', ...bad })).rejects.toMatchObject({
      cause,
    });
});

test('outside a workflow, resolveSpec throws an InputError', () => {
  expect(() => resolveSpec({ task: TASK, model: 'any', strategy: 'polish' })).toThrow(InputError);
});

test('createActivities honours probeAfter, and names the settings that it cannot apply', async () => {
  const logged = [];
  const config = { probeAfter: '1m', codec: './codec.mjs', plugins: ['./own.mjs'] };
  const { describeWorker } = createActivities({ config, env: {}, log: (line) => logged.push(line) });
  expect((await describeWorker([])).probeAfterMs).toBe(60_000);
  expect(logged).toEqual([expect.stringContaining('"plugins"'), expect.stringContaining('"codec"')]);
});
