import type { Command } from 'commander';
import type { BatchHandle } from '../../client/batch/batch-handle.js';
import type { RunHandle } from '../../client/run-handle.js';
import { type Flags, readingFlags } from '../flags.js';
import { EXIT, print } from '../terminal.js';
import { withClient } from '../with-client.js';

export function exportJob(program: Command): void {
  readingFlags(
    program.command('export').description('write every call, prompt, reply, ballot and cost, as JSON').argument('<id>'),
  )
    .option('--out <file>', 'write here')
    .action((id: string, flags: Flags) =>
      withClient(flags, async (client) => {
        const chunks = auditJson(await client.get(id));
        if (flags.out === undefined) {
          for await (const chunk of chunks) await print(chunk);
          return EXIT.result;
        }
        const [{ assertWritable }, { writeStreamed }] = await Promise.all([
          import('../../files/output/destination.js'),
          import('../../files/output/streamed.js'),
        ]);
        assertWritable(flags.out, 'file', [flags.config]);
        await writeStreamed(flags.out, chunks);
        return EXIT.result;
      }),
    );
}

/** One JSON value. A batch's is written a run at a time, since it may be larger than any string. */
async function* auditJson(job: RunHandle | BatchHandle): AsyncGenerator<string> {
  if (job.kind === 'run') return yield `${JSON.stringify(await job.record(), null, 2)}\n`;
  const { runs, ...batch } = await job.record();
  yield `${JSON.stringify(batch).slice(0, -1)},"runs":[`;
  let separator = '\n';
  for (const run of runs) {
    yield separator + JSON.stringify(run);
    separator = ',\n';
  }
  yield '\n]}\n';
}
