// Calls a second against DocETL, on the same rows and the same endpoint. Each side makes five calls a row.
// The target is for the time from the first call to the last reply, by the endpoint's clock, so start-up counts for neither.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installDocetl, startDocetl, VERSION } from './docetl.mjs';
import { processorMs } from './processor.mjs';
import { inScratch, report, TASK, withModelProcess } from './rig.mjs';

const ROWS = Number(process.env.BENCH_ROWS ?? 800);
const CONCURRENCY = 100;
const CALLS = ROWS * 5;

const python = await installDocetl();
const rows = Array.from({ length: ROWS }, (_, row) => ({ task: `${TASK} It is for office ${row}.` }));

const SIDES = {
  ours: ({ command }) =>
    command(
      ...['batch', 'rows.json', '--strategy', 'critique-revise', '--max-passes', 2],
      ...['--concurrency', CONCURRENCY, '--out', 'out.jsonl'],
    ),
  peer: ({ folder, env }) => startDocetl(python, folder, env.OPENAI_BASE_URL, CONCURRENCY),
};

function measure(baseUrl, tally, side) {
  return inScratch(baseUrl, async (scratch) => {
    const { folder, client } = scratch;
    writeFileSync(join(folder, 'rows.json'), JSON.stringify(rows));
    const { child, done } = SIDES[side](scratch);
    const startedAt = performance.now();
    let spentMs = 0;
    const sampler = setInterval(() => {
      spentMs = Math.max(spentMs, processorMs(child.pid) + processorMs(client.server.status().pid));
    }, 200);
    const exit = await done;
    const wholeMs = performance.now() - startedAt;
    clearInterval(sampler);
    if (exit !== 0) throw new Error(`${side} exited with ${exit}`);
    const { calls, firstAt, lastAt } = await tally({ reset: true });
    if (calls !== CALLS) throw new Error(`${side} made ${calls} calls, and not ${CALLS}`);
    return { rate: (1000 * calls) / (lastAt - firstAt), whole: (1000 * calls) / wholeMs, callMs: spentMs / calls };
  });
}

await withModelProcess({ latencyMs: 200, documentBytes: 12_000 }, async (baseUrl, tally) => {
  const peer = await measure(baseUrl, tally, 'peer');
  const ours = await measure(baseUrl, tally, 'ours');
  const compared = (figure) =>
    `${(ours[figure] / peer[figure]).toFixed(2)}× (${ours[figure].toFixed(1)} against ${peer[figure].toFixed(1)})`;
  report(
    `calls a second against DocETL ${VERSION}, ${ROWS} rows`,
    compared('rate'),
    'at least 1.1×',
    ours.rate / peer.rate >= 1.1,
  );
  console.log(`       the same, from each command's start to its exit: ${compared('whole')}`);
  console.log(`       processor ms for each call, with start-up and our server: ${compared('callMs')}`);
});
