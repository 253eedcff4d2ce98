import type { Amount, Usage } from '../budget/usage.js';
import type { Budget, Price } from '../settings/budget.js';
import type { Models } from '../settings/models.js';
import type { RunSpec } from '../settings/settings.js';
import type { Park } from './calls.js';
import type { Progress, RunEvent, RunHeader } from './record.js';
import type { Warning } from './warnings.js';

export const RUN_WORKFLOW = 'autoreasonRun';
/** The memo key under which a workflow keeps its header. */
export const HEADER_MEMO = 'autoreason';
export const SHARED_QUEUE = 'autoreason';

export interface RunInput {
  spec: RunSpec;
  /** As the client or the batch first wrote it. */
  header?: RunHeader;
  /** Set by continue-as-new, and when a finished run is extended or retried. */
  carried?: {
    header: RunHeader;
    progress: Progress;
    events?: RunEvent[];
    /** The finished execution that this one follows. */
    previousRunId?: string;
  };
  /** Set when the run is a row of a batch. */
  row?: RowTerms;
  /** The signal with which the run tells its parent workflow of each park. */
  parkSignal?: string;
}

export interface RowTerms {
  /** What the batch's budget caps. The row spends these only from an allowance. */
  leased: (keyof Amount)[];
  guidance: string[];
  /** The allowance that the row holds already. */
  allowance?: Amount;
  /** Counts the times that the batch has lowered its caps. An allowance from before the latest is void. */
  version?: number;
  /** What earlier rows have learnt to add to each reserve. */
  overrun?: Amount;
  /** When the job's `finishBy` runs out, in milliseconds since 1970 on the workflow's clock. Absent without one. */
  finishAt?: number;
  /** The job's rows that had yet to end when this one started, itself included. Absent if release 1.0 started it. */
  rowsLeft?: number;
  /** It may outlive the execution of the batch that started it, so it signals its end. */
  reportsEnd?: boolean;
  /** What it had used when it started, if it had ended before. */
  usageBefore?: Usage;
}

/** What a row returns to its batch. It holds no text, which would fill the batch's history. */
export interface RowOutcome {
  succeeded: boolean;
  usage: Usage;
  /** As in its terms. */
  usageBefore?: Usage;
  /** A budget or a stop ended it before its own end. */
  cutShort?: boolean;
  charged: Amount;
  largestReserve?: Amount;
  overrun?: Amount;
  warnings: Warning[];
  /** Set if the row failed where a run of its own would have parked. */
  unmended?: Park;
}

export interface Resumption {
  models?: Models;
  prices?: Record<string, Price>;
}

export interface Extension {
  /** Passes to add. */
  passes?: number;
  /** The new cap on passes in all. */
  maxPasses?: number;
  /** New caps, each for the whole job. */
  budget?: Budget;
}

/** The signals that steer a run or a batch, each with its arguments. */
export interface Steering {
  pause: [];
  resume: [Resumption?];
  stop: [reason?: 'stopped' | 'budget'];
  guide: [text: string];
  extend: [Extension];
}

/** The type of a failed run's failure, whose first detail is its outcome. */
export const RUN_FAILED = 'RunFailed';

/** From the error with which Temporal reports a row's end. Undefined unless the run itself failed. */
export function outcomeInFailure(error: unknown): RowOutcome | undefined {
  const { cause } = error as { cause?: { type?: string; details?: RowOutcome[] } };
  return cause?.type === RUN_FAILED ? cause.details?.[0] : undefined;
}
