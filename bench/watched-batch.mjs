// A batch of 12 KB drafts at 100 at once, and the resident memory of the command, the server and its supervisor. Linux only.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { residentMegabytes } from './processor.mjs';
import { inScratch } from './rig.mjs';

/** `onPeak` hears of each new peak. */
export function watchedBatch(baseUrl, rows, flags, onPeak) {
  return inScratch(baseUrl, async ({ folder, client, command }) => {
    for (let row = 0; row < rows; row++) {
      const draft = `Document ${row}.`.padEnd(12_000, ' Some more text.');
      appendFileSync(join(folder, 'rows.jsonl'), `${JSON.stringify({ task: `Shorten document ${row}.`, draft })}\n`);
    }
    const startedAt = performance.now();
    const batch = command('batch', 'rows.jsonl', '--concurrency', 100, '--out', 'out.jsonl', ...flags);
    let peak = { megabytes: 0 };
    const sampler = setInterval(() => {
      const parts = residentMegabytes(batch.child.pid, client.server.status().pid);
      const megabytes = parts.reduce((total, part) => total + part);
      if (megabytes <= peak.megabytes) return;
      peak = { megabytes, parts: parts.join(' + ') };
      onPeak?.(peak);
    }, 200);
    const exit = await batch.done;
    clearInterval(sampler);
    if (exit !== 0) throw new Error(`The batch exited with ${exit}`);
    return { ...peak, rowMs: (performance.now() - startedAt) / rows };
  });
}
