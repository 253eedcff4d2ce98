import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Autoreason } from '../../client/autoreason.js';
import type { ComparisonOptions } from '../../client/read/comparison.js';
import type { BatchRequest } from '../../client/start/batch-plan.js';
import type { CompareRequest } from '../../client/start/compare-request.js';
import type { BatchOptions } from '../../client/start/start-batch.js';
import { InputError } from '../../core/errors.js';
import { collect, groupFlags, methodFlags, startingFlags } from '../flags.js';
import { print, say } from '../terminal.js';
import { withClient } from '../with-client.js';
import { type BatchFlags, dryRun, readBatch, rowFlags } from './batch.js';

type CompareFlags = BatchFlags & {
  strategy?: string[];
  strategies?: string[];
  arms?: string;
  lengthControlled?: boolean;
  ratings?: string;
  ratingSheet?: string;
};

const TASK_FILE = /^-$|\.(md|markdown|txt|ya?ml)$/i;
/** Method flags that mean nothing in a comparison. */
const UNUSED_FLAGS = ['--evaluate', '--tier', '--kind', '--verifiable'];

export function compare(program: Command): void {
  const command = program
    .command('compare')
    .description('run several strategies, models or prompts on the same tasks, and rank them blind')
    .argument('[input]', 'a table or folder, as for batch, or one task file');
  groupFlags(command, 'comparison', 'Comparison:')
    .option('--arms <file>', "YAML that maps each arm's name to its settings, which outrank the flags")
    .option('--task <text>', 'one task, in place of the input')
    .option('--draft <file>', 'for one task: start from this document')
    .option('--length-controlled', 'also estimate the win rates at equal length')
    .option('--rating-sheet <file>', 'write the results, unnamed, as CSV for people to rate')
    .option('--ratings <file>', "report how well the judges and the rubric agree with people's ratings");
  for (const option of methodFlags(command.createCommand()).options) {
    if (UNUSED_FLAGS.includes(option.long ?? '')) continue;
    const repeatable = new Option('--strategy <name>', 'one strategy to compare; repeatable').argParser(collect);
    command.addOption(option.long === '--strategy' ? repeatable : option);
  }
  startingFlags(rowFlags(command)).action(async (input: string | undefined, flags: CompareFlags) => {
    const { request, options } = await readComparison(input, flags);
    await checkOutputs(input, flags);
    const { readRatings } = await import('../../client/read/ratings.js');
    const ratings =
      flags.ratings === undefined
        ? undefined
        : await readRatings(flags.ratings, { encoding: flags.encoding, warn: say });
    await withClient(flags, async (client) => {
      const { asBatch } = await import('../../client/start/compare-request.js');
      const { settings } = await client.session.setup.config();
      if (flags.dryRun) return dryRun(client, asBatch(request, settings), options, flags);
      const { announce, concludeBatch, waitFor } = await import('../follow.js');
      const job = await client.startComparison(request, options);
      if (flags.detach) return announce(job, flags);
      const result = await waitFor(job);
      if (result.status !== 'interrupted') {
        await putOut(client, job.id, { ratings, lengthControlled: flags.lengthControlled }, flags);
      }
      return concludeBatch(result);
    });
  });
}

async function readComparison(
  input: string | undefined,
  { strategy = [], strategies = [], arms: armsFile, out, ...given }: CompareFlags,
): Promise<{ request: CompareRequest; options: BatchOptions }> {
  const named = [...strategies, ...strategy].flatMap((list) => list.split(',')).flatMap((name) => name.trim() || []);
  const arms = armsFile === undefined ? undefined : await readArms(armsFile, given);
  const flags = { ...given, arms, strategies: named.length > 1 ? named : undefined } as BatchFlags;
  const isOneTask = input === undefined || TASK_FILE.test(input);
  const stray = (isOneTask ? ['template'] : ['task', 'draft', 'answer']).find((name) => flags[name] !== undefined);
  if (stray) {
    throw new InputError(
      isOneTask
        ? '--template needs a table or a folder. Give one as the input.'
        : `--${stray} is for one task. Give ${input} a column "${stray}".`,
    );
  }
  const { request, options } = await (isOneTask ? readOneTask(input, flags) : readBatch(input, flags));
  if (
    named.length === 1 &&
    !request.arms &&
    !(await import('../../config/config.js')).loadConfig(given.config).settings.arms
  )
    throw new InputError('A comparison needs two or more strategies. Add one, such as single.');
  // The config file may name the strategies, so their absence is refused later.
  return { request: { ...request, ...(named.length === 1 && { strategy: named[0] }) } as CompareRequest, options };
}

async function readArms(path: string, flags: BatchFlags): Promise<CompareRequest['arms']> {
  const [{ readArmsFile }, { registryFor, textOptionsIn }] = await Promise.all([
    import('../../config/arms-file.js'),
    import('../request.js'),
  ]);
  return readArmsFile(path, await registryFor(flags), textOptionsIn(flags));
}

async function readOneTask(
  path: string | undefined,
  flags: BatchFlags,
): Promise<{ request: BatchRequest; options: BatchOptions }> {
  const { readRequest } = await import('../request.js');
  const { request, options } = await readRequest(path, flags);
  const { task, draft, ...settings } = request;
  const { retryFailed, rerunChanged, keepHistory } = flags;
  return {
    request: { ...settings, input: [{ task, draft }] },
    options: { ...options, retryFailed, rerunChanged, keepHistory },
  };
}

async function checkOutputs(input: string | undefined, flags: CompareFlags): Promise<void> {
  const { assertWritable } = await import('../../files/output/destination.js');
  const { out, ratingSheet, ratings, arms, template, draft, reference, config } = flags;
  if (out !== undefined) assertWritable(out, 'file', [input, ratings, arms, template, draft, reference, config]);
  if (ratingSheet === undefined) return;
  if (existsSync(ratingSheet)) {
    throw new InputError(
      `${ratingSheet} exists, and may hold ratings. Give --rating-sheet a new file, or leave it out.`,
    );
  }
  assertWritable(ratingSheet, 'file', [input]);
}

/** As for a run: with --out the summary goes to that file, as JSON if the file is named so; --json always prints. */
async function putOut(client: Autoreason, id: string, options: ComparisonOptions, flags: CompareFlags): Promise<void> {
  const [{ describeComparison }, { writingResults }, { writeStreamed }] = await Promise.all([
    import('../comparison-view.js'),
    import('../../files/output/destination.js'),
    import('../../files/output/streamed.js'),
  ]);
  const { json, out, ratingSheet } = flags;
  const comparison = await client.comparison(id, options);
  const [asText, asJson] = [describeComparison(comparison), `${JSON.stringify(comparison, null, 2)}\n`];
  const write = (path: string, text: string, flag: string): Promise<void> =>
    writingResults(path, `this command again, with another ${flag}`, () => writeStreamed(path, [text]));
  if (out !== undefined) await write(out, out.endsWith('.json') ? asJson : asText, '--out');
  if (json || out === undefined) await print(json ? asJson : asText);
  if (comparison.tasks === 0) return;
  if (ratingSheet !== undefined) {
    await write(ratingSheet, await client.ratingSheet(id), '--rating-sheet');
    say(`Have people fill in the column "rating", and run this command with: --ratings ${ratingSheet}`);
  }
  say(`For the chart and every result: autoreason report ${id}`);
}
