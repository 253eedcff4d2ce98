// Calls a second with 200 runs at once, against bare workflows that make the same calls on the same tuned server.
import { fork } from 'node:child_process';
import { resolveSpec } from '../dist/strategies/spec.js';
import { here, inScratch, report, TASK, withModelProcess } from './rig.mjs';

const RUNS = 200;
const PASSES = Number(process.env.BENCH_PASSES ?? 4);

async function callsPerSecond(baseUrl, side) {
  return inScratch(baseUrl, async ({ client, command }) => {
    const { client: temporal, connectionOptions, namespace } = await client.session.cluster();
    const isOurs = side === 'ours';
    const worker = isOurs
      ? command('worker').child
      : fork(here('bare-worker.mjs'), [connectionOptions.address, namespace, baseUrl]);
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
    try {
      await execute('warm-up');
      const startedAt = performance.now();
      await Promise.all(Array.from({ length: RUNS }, (_, run) => execute(`run-${run}`)));
      return (RUNS * (1 + 6 * PASSES)) / ((performance.now() - startedAt) / 1000);
    } finally {
      worker.kill('SIGKILL');
    }
  });
}

await withModelProcess({ latencyMs: 200, documentBytes: 12_000, peak: 99 }, async (baseUrl) => {
  const bare = await callsPerSecond(baseUrl, 'bare');
  const ours = await callsPerSecond(baseUrl, 'ours');
  report(
    'calls a second, 200 runs',
    `${(ours / bare).toFixed(2)}× (${ours.toFixed(1)} against ${bare.toFixed(1)})`,
    'at least 0.9×',
    ours / bare >= 0.9,
  );
});
