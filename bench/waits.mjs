// The longest gap in a batch's calls, across continue-as-new, and how long a single run waits behind a batch.
import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from 'autoreason/testing';
import { startWorker } from 'autoreason/worker';
import { inScratch, report, TASK } from './rig.mjs';

const TARGET_MS = 5000;
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** Rows of 80 KB, of which every 40th takes 20 s and the others 0.2 s. About 180 fill one history. */
async function longestGap(count) {
  const arrivals = [];
  const model = await startScriptedModel({
    record: false,
    async script({ prompt }) {
      arrivals.push(performance.now());
      await sleep(Number(/Row (\d+)\./.exec(prompt)[1]) % 40 === 0 ? 20_000 : 200);
    },
  });
  const input = Array.from({ length: count }, (_, row) => ({ task: `Row ${row}.`.padEnd(80_000, ' More text.') }));
  const executions = await inScratch(model.baseUrl, async ({ client }) => {
    const batch = await client.startBatch({ input, strategy: 'single' }, { concurrency: 16 });
    const { rows } = await batch.result();
    if (rows.succeeded !== count) throw new Error(`Only ${rows.succeeded} of ${count} rows succeeded.`);
    return (await (await client.session.cluster()).client.workflow.count(`WorkflowId = '${batch.id}'`)).count;
  });
  await model.close();
  return { ms: Math.max(...arrivals.slice(1).map((at, index) => at - arrivals[index])), executions };
}

/** A run of one pass, which is seven calls of 0.5 s, alone and then beside 100 rows at once on the same worker. */
async function runTimes(limits) {
  let calls = 0;
  const model = await startScriptedModel({ record: false, latencyMs: 500, script: () => void calls++ });
  const times = await inScratch(model.baseUrl, async ({ env, client }) => {
    const options = { taskQueue: 'shared' };
    const worker = await startWorker({ env, config: {}, limits, drainMs: 0, ...options });
    const timed = async () => {
      const startedAt = performance.now();
      const { usage } = await (await client.start({ task: TASK, maxPasses: 1 }, options)).result();
      if (usage.calls !== 7) throw new Error(`The run made ${usage.calls} calls.`);
      return performance.now() - startedAt;
    };
    await timed();
    const alone = await timed();
    const input = Array.from({ length: 300 }, (_, row) => ({ task: `${TASK} Row ${row}.` }));
    await client.startBatch({ input }, { concurrency: 100, ...options });
    while (calls < 14 + 110) await sleep(100);
    const beside = await timed();
    await worker.stop();
    return { alone, beside };
  });
  await model.close();
  return times;
}

const short = await longestGap(100);
const long = await longestGap(500);
report(
  "the longest gap in a batch's calls",
  `${seconds(long.ms)} over ${long.executions} executions, against ${seconds(short.ms)} in a batch with ${short.executions}`,
  'at most 5 s, across continue-as-new',
  long.ms <= TARGET_MS && long.executions > 1,
);

for (const [name, limits] of [
  ['8 calls at once', { maxConcurrent: 8 }],
  ['600 requests a minute', { requestsPerMinute: 600 }],
]) {
  const { alone, beside } = await runTimes(limits);
  report(
    `a single run's wait behind a batch, at ${name}`,
    `${seconds(beside - alone)} (${seconds(beside)}, against ${seconds(alone)} alone)`,
    'at most 5 s',
    beside - alone <= TARGET_MS,
  );
}
