import { type Command, Option } from 'commander';
import type { JobFilter } from '../../client/read/job-filter.js';
import { formatCost, formatLostCost } from '../../core/display/labels.js';
import { type BatchHeader, endedRows, type Header } from '../../core/job/batch.js';
import { type RunHeader, STATUSES } from '../../core/job/record.js';
import { excerpt } from '../../core/text/quoting.js';
import { collect, type Flags, readingFlags } from '../flags.js';
import { EXIT, print, printJson, say, table } from '../terminal.js';
import { withClient } from '../with-client.js';

export function list(program: Command): void {
  const command = program
    .command('list')
    .description('list runs and batches, newest first')
    .addOption(
      new Option('--status <status>', 'only jobs with this status; repeatable').choices(STATUSES).argParser(collect),
    )
    .option('--tag <key=value>', 'only jobs with this tag; repeatable', collect)
    .option('--since <duration>', 'only jobs that have started or changed within this time, such as 2d');
  readingFlags(command).action((flags: Flags<JobFilter>) =>
    withClient(flags, async (client) => {
      const { status, tag, since } = flags;
      const jobs = await client.list({ status, tag, since });
      if (flags.json) await printJson(jobs.map(summaryOf));
      else if (jobs.length === 0 && (status || tag || since)) say('No job matches.');
      else if (jobs.length === 0) say('There are no runs yet. Start one with "autoreason run".');
      else
        await print(table([['ID', 'STATUS', 'STRATEGY', 'PROGRESS', 'COST', 'STARTED', 'TASK'], ...jobs.map(lineOf)]));
      return EXIT.result;
    }),
  );
}

function summaryOf(header: Header): object {
  const { id, kind, strategy, status, stopReason, title, usage, warnings, parked, error, startedAt, updatedAt } =
    header;
  const progress = header.kind === 'run' ? { passes: header.passes } : { rows: header.rows };
  return {
    id,
    kind,
    strategy,
    status,
    stopReason,
    title,
    tags: header.tags,
    ...progress,
    usage,
    warnings,
    parked,
    error,
    startedAt,
    updatedAt,
  };
}

function lineOf(header: Header): string[] {
  const { id, status, stopReason, strategy, usage, startedAt, title, warnings } = header;
  const progress = header.kind === 'run' ? progressOfRun(header) : progressOf(header);
  const started = new Date(Date.parse(startedAt) - new Date(startedAt).getTimezoneOffset() * 60_000);
  return [
    id,
    stopReason ? `${status} (${stopReason})` : status,
    warnings.some(({ code }) => code === 'simulated') ? `${strategy} (simulated)` : strategy,
    progress,
    usage.cost === null ? 'unknown' : formatCost(usage.cost) + formatLostCost(usage),
    started.toISOString().slice(0, 16).replace('T', ' '),
    excerpt(title, 40),
  ];
}

function progressOfRun({ passes, sections }: RunHeader): string {
  return sections ? `${sections.ended} of ${sections.count} sections` : `pass ${passes.at(-1)?.pass ?? 0}`;
}

function progressOf({ rows, bySection }: BatchHeader): string {
  const exceptions = [rows.cutShort && `${rows.cutShort} cut short`, rows.failed && `${rows.failed} failed`];
  const aside = exceptions.filter(Boolean).join(', ');
  return `${endedRows(rows)} of ${rows.total} ${bySection ? 'sections' : 'rows'}${aside && ` (${aside})`}`;
}
