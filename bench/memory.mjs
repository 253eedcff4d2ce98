// Peak memory of the command, the server and its supervisor, and time for each row, at 1,000 and 10,000 rows. Linux only.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, report, withModelProcess } from './rig.mjs';

const status = (pid, field) => {
  try {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
};

function measure(baseUrl, rows, flags) {
  return inScratch(baseUrl, async ({ folder, client, command }) => {
    for (let row = 0; row < rows; row++) {
      const draft = `Document ${row}.`.padEnd(12_000, ' Some more text.');
      appendFileSync(join(folder, 'rows.jsonl'), `${JSON.stringify({ task: `Shorten document ${row}.`, draft })}\n`);
    }
    const startedAt = performance.now();
    const batch = command('batch', 'rows.jsonl', '--concurrency', 100, '--out', 'out.jsonl', ...flags);
    let peak = [0];
    const sum = (parts) => parts.reduce((total, part) => total + part);
    const sampler = setInterval(() => {
      const { pid } = client.server.status();
      const megabytes = [batch.child.pid, pid, status(pid, 'PPid')].map((one) =>
        Math.round(status(one, 'VmRSS') / 1024),
      );
      if (sum(megabytes) > sum(peak)) peak = megabytes;
    }, 200);
    const exit = await batch.done;
    clearInterval(sampler);
    if (exit !== 0) throw new Error(`The batch exited with ${exit}`);
    return { megabytes: sum(peak), parts: peak.join(' + '), rowMs: (performance.now() - startedAt) / rows };
  });
}

// By default each row is one revision of a 12 KB draft, so that 10,000 take minutes. Flags replace that method.
const given = process.argv.slice(2);
const flags = given.length > 0 ? given : ['--strategy', 'improve', '--max-passes', 1];
const many = Number(process.env.BENCH_ROWS ?? 10_000);

await withModelProcess({ latencyMs: 200, documentBytes: 12_000 }, async (baseUrl) => {
  const small = await measure(baseUrl, 1000, flags);
  report(
    'memory, 1,000 rows',
    `${small.megabytes} MB (${small.parts}), ${small.rowMs.toFixed(0)} ms a row`,
    'at most 1 GB',
    small.megabytes <= 1024,
  );
  if (many === 0) return;
  const large = await measure(baseUrl, many, flags);
  const [memory, time] = [large.megabytes / small.megabytes, large.rowMs / small.rowMs];
  report(
    `memory, ${many} rows`,
    `${memory.toFixed(2)}× (${large.megabytes} MB: ${large.parts})`,
    'at most 1.2×',
    memory <= 1.2,
  );
  report(
    `time for each row, ${many} rows`,
    `${time.toFixed(2)}× (${large.rowMs.toFixed(0)} ms)`,
    'at most 1.2×',
    time <= 1.2,
  );
});
