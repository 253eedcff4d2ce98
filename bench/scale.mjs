// Peak memory and time for each row at 10,000 rows, against 1,000. Each row is one revision, so that 10,000 take minutes.
import { report, withModelProcess } from './rig.mjs';
import { watchedBatch } from './watched-batch.mjs';

const FLAGS = ['--strategy', 'improve', '--max-passes', 1];
const ROWS = Number(process.env.BENCH_ROWS ?? 10_000);

await withModelProcess({ latencyMs: 200, documentBytes: 12_000 }, async (baseUrl) => {
  const small = await watchedBatch(baseUrl, ROWS / 10, FLAGS);
  const large = await watchedBatch(baseUrl, ROWS, FLAGS);
  const [memory, time] = [large.megabytes / small.megabytes, large.rowMs / small.rowMs];
  report(
    `memory, ${ROWS} rows against ${ROWS / 10}`,
    `${memory.toFixed(2)}× (${large.megabytes} MB against ${small.megabytes} MB)`,
    'at most 1.2×',
    memory <= 1.2,
  );
  report(
    'time for each row',
    `${time.toFixed(2)}× (${large.rowMs.toFixed(0)} ms against ${small.rowMs.toFixed(0)} ms)`,
    'at most 1.2×',
    time <= 1.2,
  );
});
