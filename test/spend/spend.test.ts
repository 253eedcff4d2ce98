import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveSpec } from '../../src/strategies/spec.js';
import { startWorker } from '../../src/worker/index.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { billingModel, costOf, expectBill, PRICES, sumOf } from './billing.js';

const lab = useLab();
const config = { prices: PRICES };
const DAY_MS = 86_400_000;
const IMPROVE = { task: TASK, strategy: 'improve', maxPasses: 1, model: 'small' };
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

async function workerWith(env) {
  const worker = await startWorker({ env: { ...lab.env, ...env }, config, drainMs: 0 });
  onTestFinished(() => worker.stop());
}

/** The lab's server plays a cluster, and this home shares no disk with any other. */
async function onCluster(name) {
  const { connectionOptions, namespace } = await lab.client().session.cluster();
  return {
    TEMPORAL_ADDRESS: connectionOptions.address,
    TEMPORAL_NAMESPACE: namespace,
    AUTOREASON_HOME: join(lab.folder, name),
    AUTOREASON_TASK_QUEUE: 'fleet',
  };
}

function tag(id, tags) {
  const path = join(lab.home, 'jobs', id, 'job.json');
  writeFileSync(path, JSON.stringify({ ...readJson(path), tags }));
}

test("spend equals the endpoint's bill over a mix of jobs, days and models, locally and from a cluster", async () => {
  let job;
  const { bill, ...model } = await billingModel(lab, { now: () => ({ job, at: Date.now() }) });
  const env = { ...model.env, AUTOREASON_TASK_QUEUE: 'mix' };
  const client = lab.client(env, { config });
  await workerWith(env);

  job = 'old';
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 3 * DAY_MS, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const old = await client.start({ task: TASK, model: 'large', judgeModel: 'small', maxPasses: 1 }, { id: job });
  await old.result();
  vi.useRealTimers();
  await old.extend({ passes: 1 });
  await old.result();

  job = 'rows';
  for (const second of ['Two.', 'Two, changed.']) {
    const input = [
      { id: 'a', task: 'One.' },
      { id: 'b', task: second },
    ];
    const { task, ...settings } = IMPROVE;
    await (await client.startBatch({ ...settings, input }, { id: job, rerunChanged: true })).result();
  }

  job = 'sections';
  const draft = ['A', 'B'].map((name) => `# ${name}\n\n${`Part ${name} says a thing. `.repeat(200)}\n`).join('\n');
  await client.run({ ...IMPROVE, model: 'large', draft, bySection: true }, { id: job });
  expect(readdirSync(join(lab.home, 'jobs/rows/rows'))).toHaveLength(3);
  expect(readdirSync(join(lab.home, 'jobs/sections/rows'))).toContain('1.2');

  tag('old', { team: 'docs' });
  tag('rows', { team: 'docs', env: 'test' });
  const tags = { old: ['team=docs'], rows: ['team=docs', 'env=test'], sections: ['(untagged)'] };
  const recent = bill.filter(({ at }) => at > Date.now() - DAY_MS);
  expect([bill, recent].map((lines) => lines.filter(({ job }) => job === 'old').length > 0)).toEqual([true, true]);
  expect(recent.length).toBeLessThan(bill.length);
  expectBill(await client.spend(), bill, ({ model }) => model);
  expectBill(await client.spend({ by: 'tag' }), bill, ({ job }) => tags[job]);
  expectBill(await client.spend({ by: 'job' }), bill, ({ job }) => job);
  expectBill(await client.spend({ by: 'job', since: '1d' }), recent, ({ job }) => job);

  // At any hour, one of these zones is on another day than UTC.
  for (const timeZone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago']) {
    const { json } = await lab.cli(['spend', '--by', 'day', '--since', '7d', '--json'], { TZ: timeZone });
    expectBill(json(), bill, ({ at }) => new Date(at).toLocaleDateString('sv', { timeZone }));
  }

  const remote = lab.client(await onCluster('remote'));
  await until(async () => (await remote.spend()).total.calls >= bill.length);
  expectBill(await remote.spend({ by: 'job' }), bill, ({ job }) => job);
  expectBill(await remote.spend({ since: '1d' }), recent, ({ model }) => model);
});

test('an open job counts, and unpriced, lost and pending calls are told apart', async () => {
  const hold = latch();
  onTestFinished(hold.open);
  const { bill, ...model } = await billingModel(lab, {
    fault: ({ index }) => (index === 0 ? { cut: 'midway' } : index === 5 && hold.opened),
  });
  const env = { ...model.env, AUTOREASON_TASK_QUEUE: 'open' };
  const client = lab.client(env, { config });
  await workerWith(env);
  const since = new Date();
  const request = { task: TASK, model: 'large', criticModel: 'unlisted', judges: 1, maxPasses: 1 };
  const run = await client.start(request, { id: 'open' });
  await until(() => model.calls.length === 6);

  const answered = { calls: 4, cost: null, knownCost: expect.closeTo(costOf(bill), 9), unpricedCalls: 1 };
  const one = { calls: 1, maxCost: expect.toSatisfy((cost) => cost > 0.01) };
  const { total, groups } = await client.spend({ since });
  expect(total).toEqual({ ...answered, lost: one, pending: one });
  expect(groups).toEqual([
    { key: 'large', ...sumOf(bill.filter(({ cost }) => cost)), lost: one, pending: one },
    { key: 'unlisted', calls: 1, cost: null, knownCost: 0, unpricedCalls: 1 },
  ]);
  const { stdout, stderr } = await lab.cli(['spend', '--by', 'job']);
  expect(stdout).toMatch(
    /^open +4 +at least \$0\.\d+ +1 of unknown cost; 1 more lost in flight \(up to \$0\.\d+\); 1 more not yet answered/m,
  );
  expect(stderr).toContain('Set "prices"');

  const remote = lab.client(await onCluster('watcher'));
  await until(async () => (await remote.spend({ since })).total.calls > 0);
  expect((await remote.spend({ since })).total).toEqual({ ...answered, lost: total.lost, estimatedTimes: 1 });

  hold.open();
  const { usage } = await run.result();
  const ended = (await client.spend({ since })).total;
  expect([ended.calls, ended.pending, ended.lost.maxCost]).toEqual([5, undefined, expect.closeTo(usage.lost.cost, 9)]);
});

test("a home of format 1 is counted by its checkpoints' times, and a lost log by its header", async () => {
  const home = join(lab.folder, 'format-1');
  cpSync(new URL('../fixtures/format-1/home', import.meta.url), home, { recursive: true });
  const client = lab.client({ AUTOREASON_HOME: home });
  const logs = readdirSync(home, { recursive: true }).filter((path) => path.endsWith('calls.jsonl'));
  const calls = logs.flatMap((path) => readFileSync(join(home, path), 'utf8').trim().split('\n')).length;
  const { total, groups } = await client.spend();
  expect(total).toMatchObject({ calls, lost: { calls: 1 }, estimatedTimes: calls + 1 });
  expect(groups.find(({ key }) => key === '(unknown)')).toMatchObject({ calls: 0, lost: { calls: 1 } });

  const [first, last] = [2, 5].map((sequence) => readJson(join(home, `jobs/finished/${sequence}.json`)).header);
  const finished = async (since) =>
    (await client.spend({ by: 'job', since })).groups.find(({ key }) => key === 'finished').calls;
  expect(await finished(new Date(Date.parse(first.updatedAt) + 1))).toBe(last.usage.calls - first.usage.calls);

  rmSync(join(home, 'jobs/finished/calls.jsonl'));
  const damaged = await client.spend();
  expect(damaged.total.calls).toBe(calls);
  expect(damaged.groups.find(({ key }) => key === '(unknown)').calls).toBe(last.usage.calls);
});

test('bad input gets its cause and remedy, and an empty home gives zero', async () => {
  const client = lab.client({ AUTOREASON_HOME: join(lab.folder, 'empty') });
  expect(await client.spend({ since: '99999999d' })).toEqual({ total: { calls: 0, cost: 0 }, groups: [] });
  await expect(client.spend({ by: 'week' })).rejects.toThrow(/Use one of model, tag, day, job/);
  await expect(client.spend({ since: new Date('never') })).rejects.toThrow(/invalid Date/);
  const { status, stderr } = await lab.cli(['spend', '--since', '7']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('as in 7d or 12h')]);
});

test("a cluster's spend has the rows that Temporal has deleted, and each run of an id that was used again", async () => {
  let job;
  const { bill, ...model } = await billingModel(lab, { now: () => ({ job }) });
  const since = new Date();
  const env = { ...model.env, ...(await onCluster('first')), AUTOREASON_TASK_QUEUE: 'gaps' };
  await workerWith({ ...env, AUTOREASON_HOME: join(lab.folder, 'worker') });
  const client = lab.client(env, { config });
  const { workflow } = (await client.session.cluster()).client;
  const { task, ...settings } = IMPROVE;

  job = 'trimmed';
  const batch = await client.startBatch({ ...settings, input: [{ task }, { task: 'Two.' }] }, { id: job });
  await batch.result();
  const { namespace } = workflow.options;
  await workflow.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId: 'trimmed/1' } });
  await until(() =>
    workflow
      .getHandle('trimmed/1')
      .describe()
      .then(
        () => false,
        () => true,
      ),
  );

  job = 'again';
  const args = [{ spec: { ...resolveSpec(IMPROVE), prices: PRICES } }];
  for (const _ of [1, 2, 3]) await workflow.execute('autoreasonRun', { workflowId: job, taskQueue: 'gaps', args });

  const remote = lab.client(await onCluster('second'));
  const spent = async () =>
    (await remote.spend({ by: 'job', since })).groups.filter(({ key }) => /^(trimmed|again)$/.test(key));
  await until(async () => (await spent()).reduce((sum, { calls }) => sum + calls, 0) >= bill.length);
  expect(await spent()).toEqual([
    { key: 'again', ...sumOf(bill.filter((line) => line.job === 'again')), estimatedTimes: 4 },
    { key: 'trimmed', ...sumOf(bill.filter((line) => line.job === 'trimmed')), estimatedTimes: 2 },
  ]);
});
