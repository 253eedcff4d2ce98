import type { Command } from 'commander';
import { methodFlags, startingFlags } from '../flags.js';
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
    .option('--test <command>', 'for code: a shell command that exits with 0 if solution.py, or the like, is right');
  startingFlags(methodFlags(command)).action(async (file: string | undefined, flags: TaskFlags) => {
    const [{ readRequest }, { follow }, { describeForecast }, { assertWritable }] = await Promise.all([
      import('../request.js'),
      import('../follow.js'),
      import('../forecasts.js'),
      import('../../files/output/destination.js'),
    ]);
    const { request, options } = await readRequest(file, flags);
    if (flags.out !== undefined) assertWritable(flags.out, 'file', [file, flags.draft, flags.reference, flags.config]);
    await withClient(flags, async (client) => {
      if (!flags.dryRun) return follow(await client.start(request, options), flags);
      const forecast = await client.forecast(request, options);
      await (flags.json ? printJson(forecast) : print(describeForecast(forecast)));
      return EXIT.result;
    });
  });
}
