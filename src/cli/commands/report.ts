import type { Command } from 'commander';
import { type Flags, readingFlags } from '../flags.js';
import { concludeMissing } from '../missing-rows.js';
import { print, printJson } from '../terminal.js';
import { withClient } from '../with-client.js';

export function report(program: Command): void {
  const command = program
    .command('report')
    .description('write one HTML file that shows why each draft won')
    .argument('<id>', "a run, a batch, a comparison, or one's row");
  readingFlags(command)
    .option('--out <file>', 'write here (default: ID.html)')
    .option('--ratings <file>', "for a comparison: people's ratings of its results")
    .option('--encoding <name>', 'of the ratings, if they are not UTF-8 (default: guessed, with a warning)')
    .action((id: string, flags: Flags<{ ratings?: string; encoding?: string }>) =>
      withClient(flags, async (client) => {
        const [{ assertWritable }, { writeStreamed }] = await Promise.all([
          import('../../files/output/destination.js'),
          import('../../files/output/streamed.js'),
        ]);
        const job = await client.get(id);
        const path = flags.out ?? `${id.replace(/[^\p{L}\p{N}._-]/gu, '-')}.html`;
        assertWritable(path, 'file', [flags.config, flags.ratings, job.kind === 'batch' ? job.inputPath() : undefined]);
        await writeStreamed(path, [await client.report(id, { ratings: flags.ratings, encoding: flags.encoding })]);
        await (flags.json ? printJson({ id, path }) : print(`${path}\n`));
        return concludeMissing(await job.current());
      }),
    );
}
