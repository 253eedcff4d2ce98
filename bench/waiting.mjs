// Memory of the command, the server and its supervisor, with 10,000 tournaments waiting in the batch tier. Linux only.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBatchProvider } from '../test/support/batch-provider.mjs';
import { residentMegabytes } from './processor.mjs';
import { inScratch, report, TASK, withModelProcess } from './rig.mjs';

const ROWS = Number(process.env.BENCH_ROWS ?? 10_000);
/** Memory is sampled from the start until every row has waited this long. */
const WAIT_MS = 15_000;

const sum = (parts) => parts.reduce((total, part) => total + part, 0);
const shown = (parts) => `${sum(parts)} MB (${parts.join(' + ')})`;

async function measure(modelUrl, rows) {
  const provider = await startBatchProvider(modelUrl);
  provider.onBatch = () => {};
  const waiting = () => sum(provider.batches.map(({ requests }) => requests.length));
  try {
    return await inScratch(provider.baseUrl, async ({ folder, client, command }) => {
      const lines = Array.from({ length: rows }, (_, row) => JSON.stringify({ task: `${TASK} Row ${row}.` }));
      writeFileSync(join(folder, 'rows.jsonl'), lines.join('\n'));
      const startedAt = performance.now();
      const batch = command('batch', 'rows.jsonl', '--service-tier', 'batch', '--out', 'out.jsonl');
      let [peak, last, allAt] = [[], [], Number.POSITIVE_INFINITY];
      while (performance.now() < allAt + WAIT_MS) {
        if (batch.child.exitCode !== null) throw new Error(`The batch exited with ${batch.child.exitCode}`);
        await sleep(200);
        last = residentMegabytes(batch.child.pid, client.server.status().pid);
        if (sum(last) > sum(peak)) peak = last;
        if (waiting() >= rows) allAt = Math.min(allAt, performance.now());
      }
      batch.child.kill('SIGKILL');
      await batch.done;
      return { peak, last, seconds: Math.round((allAt - startedAt) / 1000) };
    });
  } finally {
    provider.close();
  }
}

await withModelProcess({}, async (modelUrl) => {
  const many = await measure(modelUrl, ROWS);
  console.log(`       ${ROWS} calls were at the provider after ${many.seconds} s; at the end ${shown(many.last)}`);
  const few = await measure(modelUrl, 10);
  report(
    `memory, ${ROWS} tournaments waiting in the batch tier`,
    `${shown(many.peak)} at the peak, against ${shown(few.peak)} for 10`,
    'at most 1 GB',
    sum(many.peak) <= 1024,
  );
});
