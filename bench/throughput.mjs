// Calls a second with 200 runs at once, against bare workflows that make the same calls. They have the same server,
// connection and worker options. A second baseline has our workflow thread too, and so shows what our features cost.
import { fork } from 'node:child_process';
import { resolveSpec } from '../dist/strategies/spec.js';
import { processorMs } from './processor.mjs';
import { here, inScratch, report, TASK, withModelProcess } from './rig.mjs';

const RUNS = 200;
const PASSES = Number(process.env.BENCH_PASSES ?? 4);
const CALLS = RUNS * (1 + 6 * PASSES);

function measure(baseUrl, side) {
  return inScratch(baseUrl, async ({ client, command }) => {
    const { client: temporal, connectionOptions, namespace } = await client.session.cluster();
    const isOurs = side === 'ours';
    const worker = isOurs
      ? command('worker').child
      : fork(here('bare-worker.mjs'), [connectionOptions.address, namespace, baseUrl, side]);
    const execute = async (workflowId) => {
      if (!isOurs) return temporal.workflow.execute('bare', { workflowId, taskQueue: 'bare', args: [TASK, PASSES] });
      const spec = resolveSpec({ task: TASK, model: 'simulated', maxPasses: PASSES });
      const { usage } = await temporal.workflow.execute('autoreasonRun', {
        workflowId,
        taskQueue: 'autoreason',
        args: [{ spec }],
      });
      if (usage.calls !== 1 + 6 * PASSES) throw new Error(`${workflowId} made ${usage.calls} calls`);
    };
    const clocks = () => [performance.now(), processorMs(worker.pid), processorMs(client.server.status().pid)];
    try {
      await execute('warm-up');
      const before = clocks();
      await Promise.all(Array.from({ length: RUNS }, (_, run) => execute(`run-${run}`)));
      const [callMs, workerMs, serverMs] = clocks().map((now, index) => (now - before[index]) / CALLS);
      return { rate: 1000 / callMs, spent: `${side} ${workerMs.toFixed(1)} + ${serverMs.toFixed(1)}` };
    } finally {
      worker.kill('SIGKILL');
    }
  });
}

await withModelProcess({ latencyMs: 200, documentBytes: 12_000, peak: 99 }, async (baseUrl) => {
  const bare = await measure(baseUrl, 'bare');
  const ours = await measure(baseUrl, 'ours');
  const lean = await measure(baseUrl, 'lean');
  const against = ({ rate }) =>
    `${(ours.rate / rate).toFixed(2)}× (${ours.rate.toFixed(1)} against ${rate.toFixed(1)})`;
  report('calls a second, 200 runs', against(bare), 'at least 0.9×', ours.rate / bare.rate >= 0.9);
  console.log(`       against bare workflows on our lean workflow thread: ${against(lean)}`);
  console.log(`       processor ms for each call, worker + server: ${ours.spent}; ${bare.spent}; ${lean.spent}`);
});
