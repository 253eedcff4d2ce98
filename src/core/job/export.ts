import type { Usage } from '../budget/usage.js';
import type { Decision } from '../review/decision.js';
import type { RunSpec } from '../settings/settings.js';
import type { BatchSpec, RowCounts } from './batch.js';
import type { CallRequest } from './calls.js';
import type { CallRecord, Evaluation, FORMAT, JobHeader, PassRecord, RunEvent, RunResult } from './record.js';

/** A call that a provider may have billed, and whose answer the store lacks. */
export interface MissingCall
  extends Pick<CallRequest, 'number'>,
    Partial<Pick<CallRequest, 'pass' | 'step' | 'model'>> {
  /** `unanswered`: it was lost in flight, or is still under way. `not-stored`: the run used its answer. */
  why: 'unanswered' | 'not-stored';
}

/** The paid calls that a run's `calls` does not hold. Each list is absent if it is empty. */
export interface LooseCalls {
  /** Answered, but in a pass that has not ended, or too late for the run to use. */
  otherCalls?: CallRecord[];
  missingCalls?: MissingCall[];
}

interface Spent {
  /** Only while the job is open: `usage` with the work under way, as `show` gives it. */
  spent?: Usage;
}

/** What `export` writes for a run. docs/formats.md describes it. */
export interface RunRecord extends Omit<RunResult, 'passes' | 'evaluation'>, LooseCalls, Spent {
  format: typeof FORMAT;
  kind: 'run';
  startedAt: string;
  updatedAt: string;
  /** The input. `events` tells what steering changed later. */
  spec: RunSpec;
  /** From pass 0, the first draft. `text` is the best text after the pass. */
  passes: (PassRecord & { text: string | null })[];
  evaluation?: Evaluation;
  events: RunEvent[];
  /** Every answered call, usable or not. */
  calls: CallRecord[];
  /** Every decision of a reviewer, oldest first. Absent if there are none. */
  decisions?: Decision[];
  /** Of a document that is refined by section: the records of the sections that have begun, which hold its calls. */
  sections?: RunRecord[];
}

/** A batch as `--json` prints it. */
export interface BatchResult
  extends Pick<JobHeader, 'id' | 'strategy' | 'status' | 'stopReason' | 'usage' | 'warnings' | 'parked' | 'error'> {
  kind: 'batch';
  /** It has ended, no row has failed, and no budget has left work undone. The command then exits with 0. */
  succeeded: boolean;
  rows: RowCounts;
  /** Present if the batch has a column of known answers. */
  score?: Score;
}

export interface Score {
  correct: number;
  /** The rows that have ended and have a known answer. One with no result is wrong. */
  marked: number;
  /** Those that count as wrong because it cannot be told. */
  undecided: number;
}

/** A row as a batch's output holds it. `id` is the row's own, if the input has that column, and otherwise `runId`. */
export interface RowResult extends RunResult {
  /** Its place in the input, from 1. */
  row: number;
  /** What `show`, `report` and `resume` take. */
  runId: string;
  /** Whether the result gives the row's known answer. Absent if it has none. */
  correct?: boolean;
}

/** What `export` writes for a batch. `runs` comes last, and is written one run at a time. */
export interface BatchRecord extends BatchResult, Spent {
  format: typeof FORMAT;
  startedAt: string;
  updatedAt: string;
  spec: BatchSpec;
  events: RunEvent[];
  /** Rows that have made calls but have no record yet, or that the input no longer has. Absent if there are none. */
  otherRuns?: (LooseCalls & { id: string })[];
  /** The decisions on rows that the input no longer has, or that were run afresh. Absent if there are none. */
  otherDecisions?: { id: string; rowId?: string; decisions: Decision[] }[];
  runs: (RunRecord & { row: number; rowId?: string } & Pick<RowResult, 'correct'>)[];
}
