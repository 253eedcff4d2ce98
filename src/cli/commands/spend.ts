import { type Command, Option } from 'commander';
import { SPEND_GROUPINGS, type SpendGrouping, type SpendTotal } from '../../core/budget/spend.js';
import { formatCost, formatCount } from '../../core/display/labels.js';
import { type Flags, readingFlags } from '../flags.js';
import { EXIT, print, printJson, say, table } from '../terminal.js';
import { withClient } from '../with-client.js';

export function spend(program: Command): void {
  readingFlags(program.command('spend').description('add up what the model calls have cost'))
    .addOption(new Option('--by <group>', 'what to group the calls by').choices(SPEND_GROUPINGS).default('model'))
    .option('--since <duration>', 'only the calls of this last stretch of time, such as 7d (default: all calls)')
    .action((flags: Flags<{ by: SpendGrouping; since?: string }>) =>
      withClient(flags, async (client) => {
        const { by, since } = flags;
        const report = await client.spend({ by, since });
        const { total, groups } = report;
        if (flags.json) await printJson(report);
        else if (groups.length === 0) say(`There are no calls ${since ? `in the last ${since}` : 'yet'}.`);
        else {
          const heading = [by.toUpperCase(), 'CALLS', 'COST', ''];
          await print(table([heading, ...groups.map((group) => lineOf(group.key, group)), lineOf('total', total)]));
          for (const note of notesOn(total, groups)) say(note);
        }
        return EXIT.result;
      }),
    );
}

function lineOf(key: string, { calls, cost, knownCost, unpricedCalls, lost, pending }: SpendTotal): string[] {
  const unanswered = (what: string, some: SpendTotal['lost']): string | undefined =>
    some &&
    `${some.calls} more ${what} (${some.maxCost === null ? 'cost unknown' : `up to ${formatCost(some.maxCost)}`})`;
  const unknown = [
    unpricedCalls && `${unpricedCalls} of unknown cost`,
    unanswered('lost in flight', lost),
    unanswered('not yet answered', pending),
  ];
  const partial = knownCost ? `at least ${formatCost(knownCost)}` : 'unknown';
  return [key, String(calls), cost === null ? partial : formatCost(cost), unknown.filter(Boolean).join('; ')];
}

function notesOn({ calls, unpricedCalls, estimatedTimes }: SpendTotal, groups: SpendTotal[]): string[] {
  const notes = [
    unpricedCalls &&
      'A cost is unknown where the model had no price, or its provider reported no usage. Set "prices" in the config for later calls.',
    estimatedTimes &&
      `The record has no time for ${formatCount(estimatedTimes, 'call')}. Each is dated by its run's nearest checkpoint.`,
    groups.reduce((sum, group) => sum + group.calls, 0) > calls &&
      'A job counts under each of its tags, and once in the total.',
  ];
  return notes.filter((note) => typeof note === 'string');
}
