import type { Command } from 'commander';
import { DEFAULT_CONCURRENCY } from '../../core/job/batch.js';
import { methodFlags, number, startingFlags } from '../flags.js';
import type { TaskFlags } from '../request.js';
import { EXIT, print, printJson } from '../terminal.js';
import { withClient } from '../with-client.js';

export function run(program: Command): void {
  const command = program
    .command('run')
    .description('refine one task')
    .argument('[file]', 'the task, as text or Markdown with settings in its front matter; - for standard input')
    .option('--task <text>', 'the task itself')
    .option('--draft <file>', 'start from this document')
    .option(
      '--concurrency <n>',
      `with --by-section: sections under way at once (default: ${DEFAULT_CONCURRENCY})`,
      number,
    )
    .option('--test <command>', 'for code: a shell command that exits with 0 if solution.py, or the like, is right');
  startingFlags(methodFlags(command)).action(async (file: string | undefined, flags: TaskFlags) => {
    const [{ readRequest }, { follow }, { describeForecast }, { assertRunDeliverable }, sources] = await Promise.all([
      import('../request.js'),
      import('../follow.js'),
      import('../forecasts.js'),
      import('../run-output.js'),
      import('../../client/output/run-output.js'),
    ]);
    const { request, options, draftPath } = await readRequest(file, flags);
    const source = draftPath === undefined ? undefined : sources.sourceOfDraft(draftPath, flags.encoding);
    await withClient(flags, async (client) => {
      const { store } = client.session;
      if (options.id === undefined || store.header(options.id)?.status !== 'completed')
        await assertRunDeliverable(flags);
      if (!flags.dryRun) {
        const job = await client.start(request, options);
        if (source) await sources.saveDraftFile(store, job.id, source);
        return follow(job, flags);
      }
      const forecast = await client.forecast(request, options);
      await (flags.json ? printJson(forecast) : print(describeForecast(forecast)));
      return EXIT.result;
    });
  });
}
