import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Autoreason } from '../../client/autoreason.js';
import type { BatchRequest } from '../../client/start/batch-plan.js';
import type { BatchOptions } from '../../client/start/start-batch.js';
import { InputError } from '../../core/errors.js';
import { DEFAULT_CONCURRENCY } from '../../core/job/batch.js';
import { KEEP_HISTORY } from '../../core/job/keep-history.js';
import { excerpt } from '../../core/text/quoting.js';
import { collect, methodFlags, number, startingFlags } from '../flags.js';
import type { TaskFlags } from '../request.js';
import { EXIT, print, say } from '../terminal.js';
import { withClient } from '../with-client.js';

export type BatchFlags = TaskFlags &
  Pick<
    BatchRequest,
    | 'template'
    | 'draftColumn'
    | 'answerColumn'
    | 'sheet'
    | 'delimiter'
    | 'encoding'
    | 'recursive'
    | 'include'
    | 'exclude'
  > &
  Pick<BatchOptions, 'pilot' | 'retryFailed' | 'rerunChanged' | 'keepHistory'>;

const IDS_NAMED = 100;

export function rowFlags(command: Command): Command {
  return command
    .optionsGroup('Rows:')
    .option(
      '--template <text|file>',
      "each row's task, with {{column}} for a cell, or {{column?}} if it may be empty; a file may have settings, which can use them too",
    )
    .option('--draft-column <name>', 'the documents to start from (default: draft); NAME? leaves out the empty ones')
    .option('--recursive', "take a folder's subfolders too, but not what its ignore files name")
    .option('--include <glob>', "take only these of a folder's files; repeatable", collect)
    .option('--exclude <glob>', "leave out these of a folder's files; repeatable", collect)
    .option('--sheet <name>', 'of a workbook')
    .option('--delimiter <character>', 'of a CSV file (default: detected)')
    .option(
      '--concurrency <n>',
      `rows, or sections, under way at once (default: ${DEFAULT_CONCURRENCY}, or all in the batch tier)`,
      number,
    )
    .addOption(
      new Option(
        '--keep-history <rows>',
        'which finished rows stay in Temporal, once the run store holds them (default: all)',
      ).choices(KEEP_HISTORY),
    )
    .option('--retry-failed', 'when run again, try the failed rows again')
    .option('--rerun-changed', 'when run again, run the changed rows afresh');
}

export function batch(program: Command): void {
  const command = program
    .command('batch')
    .description('one run for each row of a table, or each file of a folder')
    .argument('<input>', 'a folder, or a CSV, TSV, JSON, JSON Lines or xlsx file');
  rowFlags(command)
    .option(
      '--answer-column <name>',
      'mark each result against this column, which no model sees (default: answer, for reason)',
    )
    .option('--pilot <n>', 'run a sample of n rows, and forecast the rest', number);
  startingFlags(methodFlags(command)).action(async (input: string, flags: BatchFlags) => {
    const { request, options } = await readBatch(input, flags);
    await withClient(flags, async (client) => {
      if (flags.dryRun) return dryRun(client, request, options, flags);
      const [{ follow }, { describePilot }] = await Promise.all([import('../follow.js'), import('../forecasts.js')]);
      const job = await client.startBatch(request, options);
      const status = await follow(job, flags);
      const isOver = !flags.detach && (status === EXIT.result || status === EXIT.failed);
      const rest = flags.pilot !== undefined && isOver ? await job.forecastRest() : null;
      if (rest) say(describePilot(rest));
      return status;
    });
  });
}

export async function readBatch(
  input: string,
  flags: BatchFlags,
): Promise<{ request: BatchRequest; options: BatchOptions }> {
  const [{ layered, registryFor, textOptionsIn }, { readTaskFile }, { assertRowOutput }] = await Promise.all([
    import('../request.js'),
    import('../../config/task-file.js'),
    import('../../files/output/rows.js'),
  ]);
  const { draftColumn, answerColumn, sheet, delimiter, encoding, recursive, include, exclude } = flags;
  const { pilot, retryFailed, rerunChanged, keepHistory, out, overwrite } = flags;
  const isPath =
    flags.template !== undefined && (existsSync(flags.template) || /^[^\s{]+\.(md|txt|ya?ml)$/i.test(flags.template));
  const registry = await registryFor(flags);
  const file = isPath
    ? readTaskFile(flags.template as string, { ...textOptionsIn(flags), registry, isTemplate: true })
    : undefined;
  const {
    request: { task, draft, ...settings },
    options,
  } = layered(file, flags, registry);
  if (draft !== undefined)
    throw new InputError(`${flags.template} names one draft for every row. Remove it, and use --draft-column.`);
  const template = file ? task : flags.template;
  if (template?.trim() === '') throw new InputError('The template is empty. Give some text, or leave --template out.');
  const inputs = [isPath ? flags.template : undefined, flags.reference ?? file?.referencePath, flags.config];
  if (out !== undefined) assertRowOutput(out, inputs);
  return {
    request: {
      ...settings,
      input,
      template,
      draftColumn,
      answerColumn,
      sheet,
      delimiter,
      encoding,
      recursive,
      include,
      exclude,
    },
    options: { ...options, pilot, retryFailed, rerunChanged, keepHistory, out, overwrite },
  };
}

export async function dryRun(
  client: Autoreason,
  request: BatchRequest,
  options: BatchOptions,
  { json }: BatchFlags,
): Promise<number> {
  const { describeForecast } = await import('../forecasts.js');
  const forecast = await client.forecastBatch(request, options);
  const { rows } = forecast;
  if (json) {
    for (const { row, task, settings } of rows) await print(`${JSON.stringify({ row, task, settings })}\n`);
    say(describeForecast(forecast).trimEnd());
  } else {
    const first = rows
      .slice(0, 5)
      .map(({ row, task, draft }) => `row ${row}: ${excerpt(task, 90)}${draft ? ' (with a draft)' : ''}\n`);
    const ids = rows.flatMap(({ id }) => id ?? []);
    const more = ids.length > IDS_NAMED ? `, and ${ids.length - IDS_NAMED} more` : '';
    if (ids.length > 0) say(`Rows: ${ids.slice(0, IDS_NAMED).join(', ')}${more}`);
    await print(`Valid rows: ${rows.length}.\n${first.join('')}${describeForecast(forecast)}`);
  }
  return EXIT.result;
}
