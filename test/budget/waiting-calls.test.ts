import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { latch, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
const rows = (count) => Array.from({ length: count }, (_, index) => ({ task: `item ${index + 1}.` }));

async function worker(queue, limits, env) {
  const config = lab.write(`${queue}.json`, JSON.stringify({ providers: { openai: limits } }));
  const started = lab.start(['worker', '--config', config], { ...env, AUTOREASON_TASK_QUEUE: queue });
  onTestFinished(() => started.child.kill('SIGKILL'));
  await until(() => started.output.stderr.includes('Serving'));
  return started;
}

test.each([
  ...slowCases(["a fleet's rate limit", 'paced', { requestsPerMinute: 600 }, 2, 100]),
  ["a worker's limit on calls at once", 'narrow', { maxConcurrent: 2 }, 1, 20],
])(
  'with rows waiting on %s, none is sent after pause, or without the guidance after guide',
  async (_, queue, limits, workers, count) => {
    const model = await lab.model({ latencyMs: 200 });
    await Promise.all(Array.from({ length: workers }, () => worker(queue, limits, model.env)));
    // More calls than the test can use up, however slowly the steering goes.
    const request = { input: rows(count), strategy: 'improve', maxPasses: 50 };
    const batch = await lab.client(model.env).startBatch(request, { id: queue, concurrency: count, taskQueue: queue });
    await until(async () => model.calls.length >= 10 && (await batch.header()).active.length === count);

    await batch.pause();
    const sentBeforePause = model.calls.length;
    await sleep(3000);
    expect(model.calls).toHaveLength(sentBeforePause);

    await batch.resume();
    await until(() => model.calls.length >= sentBeforePause + 5);
    await batch.guide('Be warm.');
    const sentBeforeGuidance = model.calls.length;
    await until(() => model.calls.length >= sentBeforeGuidance + 20);
    await batch.stop();
    expect(model.calls.slice(sentBeforeGuidance).filter(({ prompt }) => !prompt.includes('Be warm.'))).toEqual([]);
  },
  240_000,
);

slowTest('a kill charges the calls in flight, and none of those that were waiting their turn', async () => {
  const never = latch();
  const model = await lab.model(({ index }) => (index < 4 ? never.opened : undefined));
  const doomed = await worker('killed', { maxConcurrent: 4 }, model.env);
  const client = lab.client(model.env);
  const request = { input: rows(76), strategy: 'single', model: 'gpt-4o' };
  const batch = await client.startBatch(request, { concurrency: 76, taskQueue: 'killed' });
  const { workflow } = (await client.session.cluster()).client;
  const hasBeaten = async (row) => {
    const described = await workflow
      .getHandle(`${batch.id}/${row + 1}`)
      .describe()
      .catch(() => null);
    return described?.raw.pendingActivities[0]?.heartbeatDetails?.payloads?.length > 0;
  };
  for (const row of request.input.keys()) await until(() => hasBeaten(row));
  doomed.child.kill('SIGKILL');

  await worker('killed', { maxConcurrent: 4 }, model.env);
  expect(await batch.result()).toMatchObject({ rows: { succeeded: 76 }, usage: { calls: 76, lost: { calls: 4 } } });
  expect(model.calls).toHaveLength(80);
});
