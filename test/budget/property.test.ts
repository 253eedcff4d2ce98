import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { seededRandom } from '../../src/core/random.js';
import { runningServer } from '../../src/local/server/record.js';
import { TASK, until, useLab } from '../support/lab.js';
import { books, LOST, RATES, REFUSED, SEEDS, spent, WASTED } from './billing.js';

const { SOAK_JOBS = 10, SOAK_KILLS = 1 } = process.env;
const lab = useLab();

const FLAGS = { calls: 'maxCalls', tokens: 'maxTotalTokens', cost: 'maxCost' };
/** About what one call uses, to size the caps. */
const CALL = { calls: 1, tokens: 900, cost: 0.005 };
const STRATEGIES = ['autoreason', 'autoreason', 'self-refine', 'best-of-n', 'improve'];
const FAULTS = [[], [...WASTED, ...REFUSED], [...WASTED, ...REFUSED, ...LOST]];

/** A job of any kind, with a cap of any kind that it is likely to reach, and what a person does to it. */
function drawJob(seed, index) {
  const random = seededRandom(seed, index);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const rows = pick([0, 0, 4, 7]);
  const part = pick(Object.keys(FLAGS));
  const amount = (calls) => (part === 'cost' ? calls * CALL.cost : Math.ceil(calls * CALL[part]));
  const calls = (rows || 1) * (3 + random() * 8);
  const name = `job${seed}x${index}`;
  return {
    name,
    rows,
    part,
    // Some get their first cap only once they are under way.
    cap: random() < 0.2 ? undefined : amount(calls),
    faults: FAULTS[index % FAULTS.length],
    request: {
      strategy: pick(STRATEGIES),
      maxPasses: 2,
      maxTokens: 500,
      model: `${name}-own`,
      ...(random() < 0.4 && { fallbackModel: `${name}-spare` }),
    },
    steps: Array.from({ length: 3 }, () => ({
      action: pick(['pause', 'guide', 'cap', 'cap', 'stop']),
      afterCalls: 1 + Math.floor(random() * calls * 0.25),
      cap: amount(calls * (0.4 + random() * 1.2)),
    })),
  };
}

const isOver = ({ status }) => status === 'completed' || status === 'failed';

async function play(client, { name, rows, part, cap, request, steps }, account) {
  const budget = cap === undefined ? {} : { [FLAGS[part]]: cap };
  if (cap !== undefined) account.cap = { [part]: cap };
  const options = { id: name, taskQueue: 'autoreason' };
  const input = Array.from({ length: rows }, (_, row) => ({ task: `${TASK} Row ${row}.` }));
  const job = await (rows
    ? client.startBatch({ ...request, ...budget, input }, { ...options, concurrency: 4 })
    : client.start({ ...request, ...budget, task: TASK }, options));
  const tooLate = (error) => expect(error.message).toMatch(/has finished|Add some with --passes/);

  for (const step of steps) {
    const due = account.prompts.length + step.afterCalls;
    await until(async () => {
      const header = await job.header();
      if (header.status === 'parked') await job.resume();
      return account.prompts.length >= due || isOver(header);
    }, `${name} to go on`);
    if (step.action === 'pause') {
      await job.pause().catch(tooLate);
      const sent = account.prompts.length;
      await sleep(500);
      expect(account.prompts.length, `${name} sent a call after its pause`).toBe(sent);
      if (!isOver(await job.header())) await job.resume();
    } else if (step.action === 'guide') {
      const text = `Guidance ${due}.`;
      await job.guide(text).then(() => account.guided.push({ text, from: account.prompts.length }), tooLate);
    } else if (step.action === 'stop') {
      await job.stop();
    } else {
      const before = account.cap;
      // A higher cap may be used at once. A lower one binds from when `extend` returns.
      if (step.cap > (before[part] ?? Infinity)) account.cap = { [part]: step.cap };
      await job.extend({ [FLAGS[part]]: step.cap }).then(() => {
        account.cap = { [part]: step.cap };
      }, tooLate);
    }
  }
  while ((await job.result()).status === 'parked') await job.resume();
  return job;
}

test.each(SEEDS)(
  "under faults, kills and steering, the provider's bill keeps to the cap and is never above our figure (seed %i)",
  { timeout: 45_000 * Number(SOAK_JOBS) },
  async (seed) => {
    const provider = books(seed);
    const model = await lab.model({ latencyMs: 150, record: false, script: provider.script });
    const jobs = Array.from({ length: Number(SOAK_JOBS) }, (_, index) => drawJob(seed, index));
    const accounts = jobs.map(({ name, faults }) =>
      Object.assign(provider.open(name, { faults, rate: faults.length > 0 ? 0.2 : 0 }), { guided: [] }),
    );
    const prices = Object.fromEntries(
      jobs.flatMap(({ name }) => Object.entries(RATES).map(([kind, rates]) => [`${name}-${kind}`, rates])),
    );
    // Calls wait their turn in the worker, or in the provider's own queue.
    const limits = [{ maxConcurrent: 6 }, { requestsPerMinute: 1200 }, {}][seed % 3];
    const config = lab.write(`soak-${seed}.json`, JSON.stringify({ prices, providers: { openai: limits } }));
    const startWorker = () => lab.start(['worker', '--config', config], model.env);
    let worker = startWorker();
    onTestFinished(() => worker.child.kill('SIGKILL'));
    const notices = [];
    const client = lab.client(model.env, { config, log: (line) => notices.push(line) });

    let isPlaying = true;
    const playing = Promise.all(jobs.map((job, index) => play(client, job, accounts[index]))).finally(() => {
      isPlaying = false;
    });
    playing.catch(() => {});
    const requests = () => accounts.reduce((sum, { prompts }) => sum + prompts.length, 0);
    let kills = 0;
    for (; kills < SOAK_KILLS; kills++) {
      const due = requests() + 4 * jobs.length;
      await until(() => !isPlaying || requests() >= due);
      if (!isPlaying) break;
      if (kills % 3 === 2) process.kill((await until(() => runningServer(lab.home))).pid, 'SIGKILL');
      worker.child.kill('SIGKILL');
      worker = startWorker();
    }

    const tally = { capped: 0, exact: 0, lost: 0 };
    for (const [index, job] of (await playing).entries()) {
      const { bill, overdrafts, prompts, guided } = accounts[index];
      const { usage, stopReason } = await job.result();
      const about = JSON.stringify({ ...jobs[index], faults: undefined, usage, bill, notices });
      expect(overdrafts, about).toEqual([]);
      for (const [part, ours] of Object.entries(spent(usage))) {
        if (usage.lost?.calls) expect(ours + 1e-9, about).toBeGreaterThanOrEqual(bill[part]);
        else expect(ours, about).toBeCloseTo(bill[part], 8);
      }
      for (const { text, from } of guided)
        expect(
          prompts.slice(from).filter((prompt) => !prompt.includes(text)),
          about,
        ).toEqual([]);
      const record = await job.record();
      const runs = record.kind === 'batch' ? [...record.runs] : [record];
      expect(runs.flatMap(({ calls }) => calls).length, about).toBe(usage.calls);
      tally.capped += Number(stopReason === 'budget');
      tally.exact += Number(!usage.lost?.calls);
      tally.lost += usage.lost?.calls ?? 0;
    }
    // A round that reached no cap, or lost no call, would show nothing.
    expect(
      [kills, ...Object.values(tally)].every((count) => count > 0),
      JSON.stringify(tally),
    ).toBe(true);
    console.log(
      `seed ${seed}: ${jobs.length} jobs, ${requests()} requests, ${kills} kills; ${tally.capped} jobs ended at their cap, ${tally.exact} matched the bill exactly, ${tally.lost} calls were booked as lost`,
    );
  },
);
