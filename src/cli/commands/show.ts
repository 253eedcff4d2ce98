import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { BatchHandle } from '../../client/handles/batch-handle.js';
import type { RunHandle } from '../../client/handles/run-handle.js';
import { describePass, describeScore, formatCount, formatUsage } from '../../core/display/labels.js';
import { InputError } from '../../core/errors.js';
import { isAccepted } from '../../core/job/attention.js';
import type { BatchResult } from '../../core/job/export.js';
import { hasResult, isFinished, type RunResult, succeeded, wasCutShort } from '../../core/job/record.js';
import { describeDecision } from '../../core/review/decision.js';
import { excerpt, printable } from '../../core/text/quoting.js';
import { type Flags, number, readingFlags } from '../flags.js';
import { concludeMissing } from '../missing-rows.js';
import { EXIT, print, printJson, say } from '../terminal.js';
import { withClient } from '../with-client.js';

type ShowFlags = Flags<{ pass?: number; accepted?: boolean }>;

const FAILED_ROWS_SHOWN = 20;

export function show(program: Command): void {
  readingFlags(program.command('show').description('show how a job stands, and its best text').argument('<id>'))
    .option(
      '--pass <n>',
      'show one pass in full: critique, candidates, ballots and calls; 0 is the first draft',
      number,
    )
    .option('--out <path>', "write a run's best text, or a batch's results so far")
    .addOption(new Option('--accepted', 'the accepted rows alone; without --out, as JSON Lines').conflicts('pass'))
    .option('--overwrite', 'replace output that someone has edited or deleted')
    .action((id: string, flags: ShowFlags) =>
      withClient(flags, async (client) => {
        const job = await client.get(id);
        if (job.kind === 'batch' && flags.accepted) await showAccepted(job, flags);
        else if (job.kind === 'batch') await showBatch(job, flags);
        else if (flags.pass === undefined) return showRun(job, flags);
        else await showPass(job, flags.pass, flags);
        const delivers = job.kind === 'batch' && (flags.accepted || flags.out !== undefined);
        return delivers ? concludeMissing(await job.current()) : EXIT.result;
      }),
    );
}

async function showRun(run: RunHandle, flags: ShowFlags): Promise<number> {
  const { json, out } = flags;
  const result = await run.current();
  if (flags.accepted && !isAccepted(result)) {
    say(`${run.id} is not accepted, so there is nothing to show.`);
    return EXIT.failed;
  }
  let status = out === undefined ? EXIT.result : concludeMissing(result);
  if (out !== undefined && result.text !== null) {
    const [{ assertWritable }, { writeRun }] = await Promise.all([
      import('../../files/output/destination.js'),
      import('../run-output.js'),
    ]);
    assertWritable(out, 'file', []);
    if (!(await writeRun(result.id, result.text, result, flags))) status = EXIT.failed;
  }
  if (json) return printJson(result).then(() => status);
  const passes = result.passes.map((pass) => `pass ${pass.pass}: ${describePass(pass)}`);
  const failures = (result.failedChecks ?? []).map(({ message }) => `The text fails a check: ${message}`);
  say(standing(result, [...passes, ...failures, ...(await reviewLines(run, result))]));
  if (result.text === null) say('It has no text.');
  else if (out === undefined) await print(`${result.text}\n`);
  return status;
}

/** A section has no review of its own. */
async function reviewLines(run: RunHandle, result: RunResult): Promise<string[]> {
  if (/\/\d+\.\d+$/.test(run.id) || !hasResult(result)) return [];
  const { state, version, decisions } = await run.reviewStatus();
  return [...decisions.map(describeDecision), `review: ${state} · version ${version}`];
}

async function showPass(run: RunHandle, pass: number, { json }: ShowFlags): Promise<void> {
  const { describeWholePass, wholePass } = await import('../pass-view.js');
  const whole = wholePass(await run.record(), pass);
  await (json ? printJson(whole) : print(describeWholePass(whole)));
}

async function showBatch(batch: BatchHandle, { json, out, overwrite, pass }: ShowFlags): Promise<void> {
  if (pass !== undefined)
    throw new InputError(`${batch.id} is a batch, which has no passes. Name a row, such as ${batch.id}/1.`);
  if (out !== undefined) await batch.writeTo(out, { overwrite });
  const result = await batch.current();
  const decisions = await batch.decisionCounts();
  const comparison = await batch.comparison();
  if (json) return printJson({ ...comparison, ...result, decisions });
  const { total, succeeded: good, failed, cutShort } = result.rows;
  const lines = [
    `${good} of ${total} rows succeeded, ${cutShort ? `${cutShort} were cut short, ` : ''}and ${failed} failed`,
  ];
  if (result.score) lines.push(describeScore(result.score));
  for await (const row of failed > 0 ? batch.rows() : []) {
    if (succeeded(row) || wasCutShort(row)) continue;
    lines.push(
      `row ${row.row} (${row.runId}): ${excerpt(row.error ?? row.failedChecks?.[0]?.message ?? `no result (${row.stopReason})`, 200)}`,
    );
    if (lines.length > Math.min(failed, FAILED_ROWS_SHOWN)) break;
  }
  if (decisions)
    lines.push(
      `review: ${decisions.accepted} accepted, ${decisions.rejected} rejected, ${decisions['sent-back']} sent back`,
    );
  await print(`${printable(standing(result, lines))}\n`);
  if (comparison) await print(`\n${(await import('../comparison-view.js')).describeComparison(comparison)}`);
}

async function showAccepted(batch: BatchHandle, { json, out, overwrite }: ShowFlags): Promise<void> {
  if (out !== undefined) await batch.writeTo(out, { overwrite, accepted: true });
  let count = 0;
  for await (const row of batch.rows()) {
    if (!isAccepted(row)) continue;
    count++;
    if (out === undefined) await print(`${JSON.stringify(row)}\n`);
  }
  say(`${formatCount(count, 'row is', 'rows are')} accepted.`);
  if (out === undefined) return;
  if (resolve(out) === resolve(batch.outputPath() ?? '/'))
    say(`warning: ${out} is the batch's own output, and gets every row again if the batch goes on.`);
  if (json) await printJson(await batch.current());
}

function standing(job: RunResult | BatchResult, lines: string[]): string {
  const { id, strategy, status, stopReason, usage, warnings, parked, error } = job;
  return [
    `${id} · ${strategy} · ${status}${stopReason ? ` (${stopReason})` : ''} · ${formatUsage(usage)}`,
    ...lines,
    ...warnings.map(({ message }) => `warning: ${message}`),
    parked?.message ?? error,
    status === 'awaiting-review'
      ? `Decide with: autoreason accept ${id}, or reject, or send-back`
      : status !== 'running' && (!isFinished(status) || error) && `Go on with: autoreason resume ${id}`,
  ]
    .filter(Boolean)
    .join('\n');
}
