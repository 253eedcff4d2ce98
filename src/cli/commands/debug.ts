import type { Command } from 'commander';
import type { DebugTarget } from '../../client/start/debugging.js';
import { InputError } from '../../core/errors.js';
import { collect, hopFlags, startingFlags } from '../flags.js';
import type { TaskFlags } from '../request.js';
import { say } from '../terminal.js';
import { withClient } from '../with-client.js';

type DebugFlags = TaskFlags & DebugTarget & { apply?: boolean };

export function debug(program: Command): void {
  const command = program
    .command('debug')
    .description("find the fault that fails a project's tests, on a copy, and print a patch")
    .option('--path <folder>', 'the project', '.')
    .requiredOption('--test <command>', 'a shell command that exits with 0 once the fault is fixed')
    .option('--task <text>', 'what you know of the fault')
    .option('--apply', 'write the patch into the folder')
    .option('--protect <pattern>', 'more files that the model may not edit; repeatable', collect)
    .option('--allow <pattern>', 'protected files that it may edit; repeatable', collect)
    .option('--test-timeout <duration>', 'for one run of the tests (default: 2m)')
    .option('--ignore-sandbox-errors', 'go on even if the tests seem to fail because of the sandbox');
  startingFlags(hopFlags(command)).action(async (flags: DebugFlags) => {
    const [
      { layered },
      { followTrace },
      { applyResult },
      { debugRequest, dryRunOptions, startDebugging },
      { assertWritable },
    ] = await Promise.all([
      import('../request.js'),
      import('../tracing.js'),
      import('../patching.js'),
      import('../../client/start/debugging.js'),
      import('../../files/output/destination.js'),
    ]);
    if (flags.apply && flags.detach) {
      throw new InputError(
        '--apply needs the command to wait. Detach without it, and later run: autoreason resume ID --apply',
      );
    }
    const { request: settings, options } = layered(undefined, flags);
    const request = debugRequest(flags, { ...settings, task: flags.task });
    if (flags.out !== undefined) assertWritable(flags.out, 'file', [flags.config]);
    await withClient(flags, (client) =>
      followTrace(request, flags, {
        forecast: async () => client.forecast(request, await dryRunOptions(client.session, flags, options)),
        start: () => startDebugging(client.session, flags, request, options),
        async onResult(result) {
          if (result.text === '') say('The tests pass already, so there is nothing to fix.');
          else if (flags.apply) await applyResult(client.session, result);
        },
      }),
    );
  });
}
