// Peak memory for 1,000 tournaments at 100 at once. Each runs to its own end: a revision wins, and then holds twice.
import { report, withModelProcess } from './rig.mjs';
import { watchedBatch } from './watched-batch.mjs';

const ROWS = Number(process.env.BENCH_ROWS ?? 1000);
const CALLS = ROWS * 3 * 6;
/** The peak while this share of the calls is made shows whether memory grows with the rows. */
const EARLY_SHARE = 0.4;

await withModelProcess({ latencyMs: 200, documentBytes: 12_000, peak: 1 }, async (baseUrl, tally) => {
  let early;
  const { megabytes, parts } = await watchedBatch(baseUrl, ROWS, [], async (peak) => {
    if ((await tally()).calls <= CALLS * EARLY_SHARE) early = peak;
  });
  const { calls } = await tally();
  if (calls !== CALLS) throw new Error(`The batch made ${calls} calls, and not ${CALLS}`);
  report(
    `memory, ${ROWS} whole tournaments`,
    `${megabytes} MB (${parts}), against ${early.megabytes} MB for the first ${ROWS * EARLY_SHARE}`,
    'at most 1 GB',
    megabytes <= 1024,
  );
});
