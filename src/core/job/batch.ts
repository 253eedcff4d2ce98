import type { RowUse } from '../budget/row-use.js';
import type { Amount, Usage } from '../budget/usage.js';
import type { Budget } from '../settings/budget.js';
import type { RunSpec } from '../settings/settings.js';
import type { CarriedBatch } from './carried-batch.js';
import type { RowOutcome, RunInput } from './contract.js';
import type { JobHeader, RunEvent, RunHeader, StopReason } from './record.js';

export const BATCH_WORKFLOW = 'autoreasonBatch';
/**
 * A batch's rows fit neither one input nor one history, and a fleet has no shared disk. So each page of rows is the
 * input of a workflow whose start is put off: the cluster keeps it, at no cost to a worker, until the batch reads it.
 */
export const PAGE_WORKFLOW = 'autoreasonBatchPage';
/** The memo key under which a page lists its rows. */
export const PAGE_MEMO = 'rows';

export const DEFAULT_CONCURRENCY = 8;
/** The most rows under way at once, where calls are live and where they wait in a provider's Batch API. */
export const MOST_LIVE_ROWS = 500;
export const MOST_WAITING_ROWS = 10_000;

/** What all rows share. Its budget is that of the batch as a whole. */
export type BatchSpec = Omit<RunSpec, 'task'>;

/** What a row takes of its batch's spec. */
export function withoutBudget<Spec extends Budget>(spec: Spec): Omit<Spec, keyof Budget> {
  const { maxCalls, maxTotalTokens, maxCost, maxTime, ...shared } = spec;
  return shared;
}

export interface RowCounts {
  total: number;
  /** Rows that ran to their own end, with a result that passes its checks. */
  succeeded: number;
  /** Rows that failed, or ended with no result or one that fails a check. */
  failed: number;
  /** Rows that a budget or a stop ended early, with their best draft so far. Absent if there are none. */
  cutShort?: number;
}

export type RowEnd = Exclude<keyof RowCounts, 'total'>;

export function counted(rows: RowCounts, end: RowEnd, change = 1): RowCounts {
  const { cutShort, ...counts } = { ...rows, [end]: (rows[end] ?? 0) + change };
  return cutShort ? { ...counts, cutShort } : counts;
}

export function endedRows({ succeeded, failed, cutShort = 0 }: RowCounts): number {
  return succeeded + failed + cutShort;
}

export interface BatchHeader extends JobHeader {
  kind: 'batch';
  rows: RowCounts;
  concurrency: number;
  /** Set if its runs are the sections of its rows, which `rows` then counts. A `document` is shown as one run. */
  bySection?: 'rows' | 'document';
  /** Set while only rows that were sent back run: why the batch had ended before it reached all the others. */
  endsAs?: StopReason;
  /** Set while the rows under way are being stopped. */
  isStopping?: true;
  /** The keys of the runs under way. */
  active: RowKey[];
  /** Pages `first` up to `end` are the queue. They hold `size` rows, of which `started` have been begun. */
  queue: { first: number; end: number; started: number; size?: number };
  /** What counts against the budget, from rows that have ended. */
  charged: Amount;
  /** What a row takes. Absent in an execution that release 1.0 began. */
  rowUse?: RowUse;
  /** What `usage` counts already of the rows under way, because they had ended before. */
  usageBefore?: Usage;
  /** Wall-clock time, across executions. */
  elapsedMs: number;
  /** The sum of the ended rows' running times, for forecasts. */
  rowMs: number;
}

export function batchSucceeded({
  status,
  stopReason,
  rows,
}: Pick<BatchHeader, 'status' | 'stopReason' | 'rows'>): boolean {
  const isIncomplete = stopReason === 'budget' || (rows.cutShort && stopReason !== 'stopped');
  return status === 'completed' && rows.failed === 0 && !isIncomplete;
}

export type Header = RunHeader | BatchHeader;

/** How the batch of one document's sections is shown. Once they are `joined`, the whole says how it ended. */
export function documentHeader(batch: BatchHeader, joined?: RunHeader | null): RunHeader {
  const {
    rows,
    concurrency,
    bySection,
    active,
    queue,
    charged,
    endsAs,
    isStopping,
    rowUse,
    usageBefore,
    elapsedMs,
    rowMs,
    ...job
  } = batch;
  const sections = { count: rows.total, ended: endedRows(rows) };
  return {
    ...job,
    kind: 'run',
    passes: [],
    maxPasses: rowUse?.maxPasses ?? 0,
    hasText: true,
    failedChecks: joined?.failedChecks ?? [],
    sections,
    ...(joined &&
      batch.status === 'completed' && { status: joined.status, stopReason: joined.stopReason, error: joined.error }),
  };
}

export interface BatchCheckpoint {
  header: BatchHeader;
  events: RunEvent[];
  /** What steering may have changed. Present whenever there are events, and at the end. */
  saved?: { spec: BatchSpec; guidance: string[] };
}

/** A row's key is a number. That of one of its sections is a text such as `3.2`. */
export type RowKey = number | string;

/** Who a row is, for telling added and changed rows when the command is run again. */
export interface RowIdentity {
  /** Its run is `BATCH/key`. At first it is the row's number; it stays when rows move. */
  key: RowKey;
  /** In a batch that is refined by section: how many its row has. */
  sections?: number;
  /** Its place in the input, from 1. */
  row: number;
  id?: string;
  hash: number;
  /** Where a row that has ended is to go on: the sequence of its last checkpoint until then. */
  after?: number;
}

export interface RowOrder extends RowIdentity {
  /** Its own settings: its task, and perhaps a draft or an answer. */
  own: Partial<RunSpec> & { task: string };
  /** For a row that has ended and is to go on. */
  again?: NonNullable<RunInput['carried']> & { succeeded: boolean; cutShort?: boolean };
}

export interface Cursor {
  page: number;
  row: number;
}

export interface BatchInput {
  spec: BatchSpec;
  header: BatchHeader;
  guidance: string[];
  events?: RunEvent[];
  /** Where continue-as-new left off. Default: the start of the queue. */
  cursor?: Cursor;
  /** The rows that were under way then, and all else that `header` does not hold. */
  carried?: CarriedBatch;
  /** The finished execution that this one follows. */
  previousRunId?: string;
}

/** The argument of the `addRows` signal. */
export interface MoreRows {
  /** The new end of the queue. */
  end: number;
  /** The rows on the new pages. */
  queued?: number;
  total: number;
  concurrency: number;
}

export interface ClosedRow {
  key: RowKey;
  /** Absent if it was terminated or cancelled. */
  outcome?: RowOutcome;
}

/** What a batch needs for the rows that outlive the execution which started them. */
export interface RowActivities {
  /** Those of these rows whose workflows have closed, or have been deleted. */
  findClosedRows(batchId: string, keys: RowKey[], withOutcomes: boolean): Promise<ClosedRow[]>;
  /**
   * Terminates the rows that a closed batch has left running. It fails, to be retried, while the batch that began with
   * `firstRunId` is open.
   */
  endOrphanedRows(batchId: string, firstRunId: string): Promise<void>;
  endWatchdog(workflowId: string): Promise<void>;
}

export function pageId(batchId: string, page: number): string {
  return `${batchId}/page-${page}`;
}
