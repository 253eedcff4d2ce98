import { type Command, Option } from 'commander';
import { formatCount } from '../../core/display/labels.js';
import { InputError } from '../../core/errors.js';
import { KEEP_HISTORY, type KeepHistory } from '../../core/job/keep-history.js';
import { parseAge } from '../../core/text/duration.js';
import { type Flags, readingFlags } from '../flags.js';
import { EXIT, print, printJson, say } from '../terminal.js';
import { withClient } from '../with-client.js';

export function prune(program: Command): void {
  readingFlags(program.command('prune').description('delete finished jobs for good, from the store and from Temporal'))
    .argument('[ids...]', 'these jobs')
    .option('--older-than <duration>', 'those that ended longer ago than this, such as 30d')
    .addOption(
      new Option(
        '--keep-history <rows>',
        'keep the batches, and delete all but these of their rows from Temporal',
      ).choices(KEEP_HISTORY.filter((rows) => rows !== 'all')),
    )
    .option('--dry-run', 'only list them')
    .action((ids: string[], flags: Flags<{ olderThan?: string; keepHistory?: KeepHistory }>) =>
      withClient(flags, async (client) => {
        const olderThanMs = flags.olderThan === undefined ? undefined : parseAge(flags.olderThan);
        if (olderThanMs === null) {
          throw new InputError(`--older-than ${flags.olderThan} is no duration. Give it a unit, as in 30d or 12h.`);
        }
        const { dryRun, keepHistory } = flags;
        const pruned = await client.prune({ ids, olderThanMs, dryRun, keepHistory });
        await (flags.json ? printJson(pruned) : print(pruned.map((id) => `${id}\n`).join('')));
        const what = `${keepHistory ? "rows' histories of " : ''}${formatCount(pruned.length, 'job')}`;
        say(`${dryRun ? 'Would delete' : 'Deleted'} ${what}${keepHistory ? ', where any were left' : ''}.`);
        if (dryRun || !client.session.hosting.storesEveryRow) return EXIT.result;
        await client.close();
        if (!(await client.server.compact()))
          say(
            'The embedded server is in use, so its database was not compacted. To do that, prune again when it is idle.',
          );
        return EXIT.result;
      }),
    );
}
