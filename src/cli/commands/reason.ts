import type { Command } from 'commander';
import { hopFlags, settingFlags, startingFlags } from '../flags.js';
import type { TaskFlags } from '../request.js';
import { withClient } from '../with-client.js';

export function reason(program: Command): void {
  const command = program
    .command('reason')
    .description('solve a task hop by hop, with a program checking each hypothesis')
    .argument('[file]', 'the task, as text or Markdown with settings in its front matter; - for standard input')
    .option('--task <text>', 'the task itself');
  settingFlags(command, ({ name }) => name === 'verifier');
  startingFlags(hopFlags(command)).action(async (file: string | undefined, flags: TaskFlags) => {
    const [{ readRequest }, { followTrace }] = await Promise.all([import('../request.js'), import('../tracing.js')]);
    const { request: given, options } = await readRequest(file, flags);
    const request = { ...given, strategy: 'reason' };
    await withClient(flags, (client) =>
      followTrace(request, flags, {
        forecast: () => client.forecast(request, options),
        start: () => client.start(request, options),
      }),
    );
  });
}
