import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { hash, seededRandom } from '../../src/core/random.js';
import { runningServer } from '../../src/local/server/record.js';
import { BACK_OFF, UNUSABLE } from '../providers/faults.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

// `npm run chaos` sets these higher.
const { CHAOS_RUNS = 5, CHAOS_KILLS = 2, CHAOS_PASSES = 1, CHAOS_SEED = 1 } = process.env;
const lab = useLab();

const PASSING = [
  ...BACK_OFF.map(([, answer]) => answer),
  { status: 429, headers: { 'retry-after-ms': '200' } },
  { status: 402, headers: { 'retry-after': '1' } },
  { status: 200, body: { error: { code: 429, message: 'Try again in 100ms.' } } },
  { cut: 'before' },
  { cut: 'midway' },
];

slowTest(
  'under faults and kills, every run ends as if undisturbed, and no recorded call is repeated',
  {
    timeout: 1_800_000,
  },
  async () => {
    const requests = Array.from({ length: Number(CHAOS_RUNS) }, (_, run) => ({
      task: `${TASK} Run ${run}.`,
      seed: run,
      maxPasses: Number(CHAOS_PASSES),
    }));
    const undisturbed = await Promise.all(requests.map(async (request) => (await lab.run(request)).result));

    const seen = new Map();
    const billed = requests.map(() => 0);
    let faults = 0;
    const model = await lab.model({
      latencyMs: 100,
      script({ prompt }) {
        seen.set(prompt, (seen.get(prompt) ?? 0) + 1);
        const random = seededRandom(CHAOS_SEED, hash(prompt), seen.get(prompt));
        // Four unusable replies in a row would rightly park a run, so a re-ask meets only faults that clear.
        const menu = prompt.includes('could not be used') ? PASSING : [...PASSING, ...UNUSABLE];
        const fault = random() < 0.3 ? menu[Math.floor(random() * menu.length)] : undefined;
        if (fault) faults++;
        if (!fault?.status) billed[/Run (\d+)\./.exec(prompt)[1]]++;
        return fault;
      },
    });
    const startWorker = () => lab.start(['worker'], model.env);
    let worker = startWorker();
    onTestFinished(() => worker.child.kill('SIGKILL'));
    const client = lab.client(model.env);
    const runs = await Promise.all(requests.map((request) => client.start(request, { taskQueue: 'autoreason' })));

    const callsBetweenKills = undisturbed.reduce((sum, { usage }) => sum + usage.calls, 0) / (Number(CHAOS_KILLS) + 1);
    const random = seededRandom(CHAOS_SEED, 'kills');
    for (let kill = 1; kill <= CHAOS_KILLS; kill++) {
      await until(() => model.calls.length >= kill * callsBetweenKills);
      await sleep(random() * 100);
      // In turn: the worker, both, the server.
      if (kill % 3 !== 1) process.kill((await until(() => runningServer(lab.home))).pid, 'SIGKILL');
      if (kill % 3 === 0) continue;
      worker.child.kill('SIGKILL');
      worker = startWorker();
    }

    let lost = 0;
    for (const [index, run] of runs.entries()) {
      const { text, passes, stopReason, usage } = await run.result();
      expect(undisturbed[index]).toMatchObject({ text, passes, stopReason });
      const { calls } = await run.record();
      const answered = calls
        .filter(({ result }) => result.answer !== undefined)
        .map(({ request }) => `${request.pass} ${request.step}`);
      expect([answered.length, new Set(answered).size]).toEqual([undisturbed[index].usage.calls, answered.length]);
      // Whatever the provider may bill is a recorded call, or one that the run knows that it lost.
      expect(billed[index]).toBeLessThanOrEqual(calls.length + (usage.lost?.calls ?? 0));
      lost += usage.lost?.calls ?? 0;
    }
    expect(faults / model.calls.length).toBeGreaterThan(0.15);
    console.log(
      `${runs.length} runs, ${CHAOS_KILLS} kills, ${model.calls.length} requests, ${faults} faults, ${lost} calls booked as lost`,
    );
  },
);
