// One library client as a service uses it: the time from `start` to the first call once it is warm, and 50 jobs at once. Linux only.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { statusField } from './processor.mjs';
import { here, inScratch, median, report, withModelProcess } from './rig.mjs';

const JOBS = 50;
const STARTS = 7;

await withModelProcess({ latencyMs: 200, documentBytes: 12_000, peak: 1 }, (baseUrl, tally) =>
  inScratch(baseUrl, async ({ env, client }) => {
    const service = fork(here('service-process.mjs'), { env });
    const run = async (jobs, strategy) => {
      service.send({ jobs, strategy });
      const [{ startedAt, failed }] = await once(service, 'message');
      if (failed > 0) throw new Error(`${failed} jobs failed`);
      return startedAt;
    };
    try {
      await run(1, 'single');
      const waits = [];
      for (let start = 0; start < STARTS; start++) {
        await tally({ reset: true });
        const startedAt = await run(1, 'single');
        waits.push((await tally()).firstDate - startedAt);
      }
      const slowest = Math.max(...waits);
      report(
        'first call after start, warm',
        `${median(waits)} ms, and ${slowest} ms at worst`,
        'at most 1 s',
        slowest <= 1000,
      );

      await run(JOBS, 'autoreason');
      const peakOf = (pid) => Math.round(statusField(pid, 'VmHWM') / 1024);
      const megabytes = peakOf(service.pid);
      const figure = `${megabytes} MB, beside the embedded server's ${peakOf(client.server.status().pid)} MB`;
      report(`memory, ${JOBS} tournaments at once from one client`, figure, 'under 500 MB', megabytes < 500);
    } finally {
      service.disconnect();
      await once(service, 'exit');
    }
  }),
);
