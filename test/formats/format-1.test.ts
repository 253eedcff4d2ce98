import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/config.js';
import { readTaskFile } from '../../src/config/task-file.js';
import { builtFile } from '../../src/files/package-files.js';
import { installRuntime } from '../../src/worker/runtime.js';
import { useLab } from '../support/lab.js';

const lab = useLab();
const fixture = (name) => fileURLToPath(new URL(`../fixtures/format-1/${name}`, import.meta.url));
const json = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'));
cpSync(fixture('home'), lab.home, { recursive: true });

test('the committed histories replay, and one that the code does not match is caught', async () => {
  installRuntime({});
  const names = readdirSync(fixture('histories'));
  expect(names).toEqual(expect.arrayContaining(['finished.json', 'parked.json', 'mid-batch.json']));
  const histories = names.map((name) => json(`histories/${name}`));
  const tampered = JSON.parse(JSON.stringify(json('histories/finished.json')).replace('"callModel"', '"another"'));
  const failed = [];
  const options = { workflowBundle: { codePath: builtFile('workflow-bundle.js') } };
  for await (const { error } of Worker.runReplayHistories(options, [...histories, tampered])) failed.push(error?.name);
  expect(failed).toEqual([...names.map(() => undefined), 'DeterminismViolationError']);
});

test('the committed store opens whole, and gives the committed export', async () => {
  const client = lab.client();
  expect(Object.fromEntries((await client.list()).map(({ id, status }) => [id, status]))).toEqual({
    finished: 'completed',
    parked: 'parked',
    'self-refine': 'completed',
    reason: 'completed',
    'mid-batch': 'interrupted',
  });
  expect(await (await client.get('finished')).record()).toMatchObject(json('export.json'));
  expect((await (await client.get('mid-batch')).current()).rows).toEqual({ total: 5, succeeded: 2, failed: 0 });
  for (const { id } of await client.list()) expect(await client.report(id)).toContain(id);
});

test('a stored run goes on from its saved state, on a server that has never seen it', async () => {
  const model = await lab.model({ peak: 1 });
  const run = await lab.client(model.env).get('finished');
  const before = await run.current();
  await run.extend({ passes: 1, maxTime: '36500d' });
  expect((await run.result()).passes).toEqual([
    ...before.passes,
    { pass: before.passes.length + 1, winner: 'A', scores: { A: 9, B: 6, AB: 3 } },
  ]);
  expect(model.calls[0].prompt).toContain('Be polite.');
});

test('a job of a later format is refused, and does not hide the others', async () => {
  lab.write(join('home/jobs/later/job.json'), JSON.stringify({ format: 3, id: 'later' }));
  await expect(lab.client().get('later')).rejects.toThrow(/format 3.*Upgrade/);
  expect(await lab.client().list()).toHaveLength(5);
});

test('the committed config and task file open', async () => {
  expect(loadConfig(fixture('autoreason.yaml'), {})).toMatchObject({
    settings: { model: 'proxy:small', maxPasses: 10 },
    providers: { proxy: { requestsPerMinute: 600 } },
    verifiers: { prover: { type: 'command' } },
  });
  const { request } = readTaskFile(fixture('task.md'));
  expect(request).toMatchObject({
    task: 'Summarise the outage.',
    checks: { noNewFigures: true },
    rubric: { tone: expect.any(String) },
  });
  const { most } = await lab.client({}, { config: fixture('autoreason.yaml') }).forecast(request);
  expect([most.passes, most.cost > 0]).toEqual([10, true]);
});
