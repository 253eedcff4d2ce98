import type { Command } from 'commander';
import { type Flags, readingFlags } from '../flags.js';
import { withClient } from '../with-client.js';

export function watch(program: Command): void {
  readingFlags(
    program
      .command('watch')
      .description('follow a job and change nothing; exit as its own command would')
      .argument('<id>'),
  ).action((id: string, flags: Flags) =>
    withClient(flags, async (client) => {
      const { follow } = await import('../follow.js');
      return follow(await client.get(id), { ...flags, onlyWatches: true });
    }),
  );
}
