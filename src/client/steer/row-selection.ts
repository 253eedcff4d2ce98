import type { RowUse } from '../../core/budget/row-use.js';
import type { BatchHeader, BatchSpec, RowKey } from '../../core/job/batch.js';
import { isFinished, type RunHeader, wasCutShort } from '../../core/job/record.js';
import { rowOf } from '../../core/job/sections.js';
import type { Continuation, ResumeOptions } from './continuation.js';

/** Which of a batch's rows to queue. */
export interface Selection {
  /** Whether a row that has never run is to run. */
  fresh(key: RowKey): boolean;
  /** Whether a row that has ended is to run again. */
  again(key: RowKey, header: RunHeader): boolean;
}

export interface BatchResumeOptions extends ResumeOptions {
  /** Try the failed rows again. Default: only if the batch has finished, or they are why it parked. */
  retryFailed?: boolean;
  /** Try only these rows again, by the number after the slash in their run ids. */
  rows?: number[];
}

/** What changes when a batch is resumed, extended or started again. */
export interface BatchContinuation extends Continuation {
  selection?: Selection;
  concurrency?: number;
  /** How a finished batch buys its further calls, and what a row then takes. */
  tierChange?: { terms: Pick<BatchSpec, 'serviceTier' | 'finishBy'>; rowUse: RowUse };
}

/** The rows that `resume` runs: failed ones, those that were cut short, and those that the batch never reached. */
export function selectionToResume(header: BatchHeader, { retryFailed, rows }: BatchResumeOptions): Selection {
  const retries =
    retryFailed ?? (isFinished(header.status) || ['replies', 'context'].includes(header.parked?.cause ?? ''));
  const hasBudget = header.stopReason !== 'budget';
  return {
    fresh: (key) => (rows ? rows.includes(rowOf(key)) : hasBudget && leftRowsUnrun(header)),
    again: (key, run) =>
      (!rows || rows.includes(rowOf(key))) &&
      (run.status === 'failed' ? retries || rows !== undefined : hasBudget && isUnfinished(run, header)),
  };
}

/** The continuation's own selection, or else the rows that an extension applies to. */
export function selectionOf(header: BatchHeader, continuation: BatchContinuation): Selection {
  return (
    continuation.selection ?? {
      fresh: () => leftRowsUnrun(header),
      again: (_, run) => isUnfinished(run, header) || gainsFromMorePasses(run, continuation),
    }
  );
}

/** The selection, and these rows whatever their state. */
export function including(keys: Set<RowKey>, selection: Selection): Selection {
  return {
    fresh: (key) => keys.has(key) || selection.fresh(key),
    again: (key, run) => keys.has(key) || selection.again(key, run),
  };
}

/** Whether a row was cut short, or has yet to get passes that were added to its batch. */
export function isUnfinished(run: RunHeader, { rowUse }: BatchHeader): boolean {
  return wasCutShort(run) || (run.stopReason === 'max-passes' && run.maxPasses < (rowUse?.maxPasses ?? 0));
}

function gainsFromMorePasses({ stopReason, failedChecks }: RunHeader, { extension, guidance }: Continuation): boolean {
  const hasMorePasses = extension?.passes !== undefined || extension?.maxPasses !== undefined;
  const wantsMore = stopReason === 'max-passes' || failedChecks.length > 0 || guidance !== undefined;
  return hasMorePasses && wantsMore;
}

/** A batch that ended as done has unrun rows only by choice, as after a pilot. */
function leftRowsUnrun({ status, stopReason }: BatchHeader): boolean {
  return isFinished(status) && stopReason !== 'done';
}
