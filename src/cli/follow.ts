import { resolve } from 'node:path';
import { type BatchHandle, NOT_DELIVERED } from '../client/handles/batch-handle.js';
import type { RunHandle } from '../client/handles/run-handle.js';
import type { JobUpdate } from '../client/read/watch.js';
import { describeScore, formatRows, formatUsage } from '../core/display/labels.js';
import type { BatchResult } from '../core/job/export.js';
import { isFinished, isWithheld, type RunResult } from '../core/job/record.js';
import { describeDecision } from '../core/review/decision.js';
import type { CommonFlags } from './flags.js';
import { concludeMissing } from './missing-rows.js';
import { showProgress } from './progress.js';
import { writeRun } from './run-output.js';
import { EXIT, print, printJson, say } from './terminal.js';

/** Waits for a job with progress on standard error, puts out its result, and gives the exit status. */
export async function follow(
  job: RunHandle | BatchHandle,
  flags: CommonFlags & { onlyWatches?: boolean },
  onRun?: (result: RunResult) => Promise<void>,
): Promise<number> {
  if (flags.detach) return announce(job, flags);
  if (job.kind === 'run') {
    const result = await waitFor(job);
    const isDelivered = await putOutRun(result, flags);
    await onRun?.(result);
    return statusOf(concludeRun(result), isDelivered);
  }
  const result = await waitFor(flags.onlyWatches ? job.watcher() : job);
  const comparison = result.status === 'interrupted' ? undefined : await job.comparison();
  const isDelivered = await putOutBatch(job, { ...comparison, ...result }, flags);
  // Standard output has the rows, as for any batch.
  if (comparison) say((await import('./comparison-view.js')).describeComparison(comparison));
  return statusOf(concludeBatch(result), isDelivered);
}

/** A job that went well has still failed its user if its results are not where they were asked for. */
export function statusOf(status: number, isDelivered: boolean): number {
  return status === EXIT.result && !isDelivered ? EXIT.failed : status;
}

/** What a command does once it has left a job to run in the background. */
export async function announce(job: RunHandle | BatchHandle, flags: CommonFlags): Promise<number> {
  const { json, out, overwrite } = flags;
  if (out !== undefined && job.kind === 'run')
    say(
      `Nothing is written to ${out} until: autoreason resume ${job.id} --out ${out}${overwrite ? ' --overwrite' : ''}`,
    );
  await (json ? printJson(await job.current()) : print(`${job.id}\n`));
  say(`See how it stands with "autoreason show ${job.id}", or follow it with "autoreason watch ${job.id}".`);
  return EXIT.result;
}

export async function waitFor<Result>(
  job: Pick<RunHandle | BatchHandle, 'header' | 'uiAddress'> & {
    result(onUpdate: (update: JobUpdate) => void): Promise<Result>;
  },
): Promise<Result> {
  const isOver = isFinished((await job.header()).status);
  const progress = await showProgress(isOver ? undefined : await job.uiAddress());
  try {
    return await job.result(progress.update);
  } finally {
    progress.end();
  }
}

/** With --out the text goes to that file, as JSON if the file is named so; --json always prints. False if not delivered. */
export async function putOutRun(result: RunResult, flags: CommonFlags, asJson: unknown = result): Promise<boolean> {
  const text = isFinished(result.status) && !isWithheld(result) ? result.text : null;
  const isDelivered = await writeRun(result.id, text, asJson, flags);
  if (flags.json) await printJson(asJson);
  else if (flags.out === undefined && text !== null) await print(`${text}\n`);
  return isDelivered;
}

async function putOutBatch(batch: BatchHandle, result: BatchResult, { json, out }: CommonFlags): Promise<boolean> {
  const written = batch.outputPath();
  const isCopied = out !== undefined && resolve(out) !== resolve(written ?? '');
  if (isCopied) await batch.writeTo(out);
  if (out !== undefined || written !== undefined) {
    if (json) await printJson(result);
    return isCopied || !result.warnings.some(({ code }) => code === NOT_DELIVERED);
  }
  if (result.status !== 'interrupted') for await (const row of batch.rows()) await print(`${JSON.stringify(row)}\n`);
  return true;
}

/** The exit status of a job that has not finished; null if it has. */
function concludeOpen({ id, status, parked }: RunResult | BatchResult): number | null {
  if (isFinished(status)) return null;
  if (status === 'awaiting-review') {
    say(
      `It awaits review. Read it with "autoreason review ${id}" or "autoreason show ${id}"; then accept, reject or send-back.`,
    );
    return EXIT.parked;
  }
  if (parked) {
    say(`Parked: ${parked.message}\nAll its work is kept. Once that is fixed, go on with: autoreason resume ${id}`);
    return EXIT.parked;
  }
  say(
    status === 'running'
      ? `It goes on in the background. End it with "autoreason stop ${id}", or follow it with: autoreason watch ${id}`
      : `Interrupted. Nothing is lost; go on with: autoreason resume ${id}`,
  );
  return EXIT.interrupted;
}

export function concludeRun(result: RunResult): number {
  const { id, stopReason, usage, error, text, failedChecks = [], evaluation, review } = result;
  const open = concludeOpen(result);
  if (open !== null) return open;
  say(
    error
      ? `Failed: ${error}\nIts work is kept. Try again with: autoreason resume ${id}`
      : `Ended: ${stopReason} · ${formatUsage(usage)}`,
  );
  if (evaluation) {
    const verdict = { first: 'the first draft', result: 'the result', neither: 'neither' }[evaluation.better];
    say(
      `A fresh panel prefers ${verdict} (result ${evaluation.scores.result}, first draft ${evaluation.scores.first}).`,
    );
  }
  for (const { message } of failedChecks) say(`The result fails a check: ${message}`);
  if (!error && text === null) say('There is no result.');
  if (stopReason === 'budget') say(budgetAdvice(id, 'allows no further call'));
  if (review && review.decision !== 'sent-back') say(`It was ${describeDecision(review)}`);
  if (concludeMissing(result) !== EXIT.result) return EXIT.failed;
  return result.succeeded ? EXIT.result : EXIT.failed;
}

export function concludeBatch(result: BatchResult): number {
  const { id, rows, stopReason, usage, error } = result;
  say(`${formatRows(rows)} · ${formatUsage(usage)}`);
  if (result.score) say(describeScore(result.score));
  const open = concludeOpen(result);
  if (open !== null) return open;
  for (const { code, message } of result.warnings) if (code === 'cut-short') say(message);
  if (error) say(`Failed: ${error}`);
  if (concludeMissing(result) !== EXIT.result) return EXIT.failed;
  if (stopReason === 'budget') say(budgetAdvice(id, 'is not likely to finish another row'));
  else if (rows.failed > 0)
    say(
      `Try the failed rows again with "autoreason resume ${id}", or one by its runId. A row that ended with no result, or with one that fails a check, needs more passes: autoreason extend ${id} --passes N`,
    );
  return result.succeeded ? EXIT.result : EXIT.failed;
}

export function budgetAdvice(id: string, state: string): string {
  return `The budget ${state}. To go on, give "autoreason extend ${id}" a higher total for the cap that was set: --max-calls, --max-total-tokens, --max-cost or --max-time.`;
}
