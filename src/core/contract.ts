// What clients, workflows and activities say to each other. Running workflows depend on these names and shapes.
import type { BatchCheckpoint, RowOrder } from './batch.js';
import type { CallRequest, CallResult, Park, WorkerFacts } from './calls.js';
import type { CheckFailure, Checks } from './checks/schema.js';
import type { Checkpoint, Progress, RunEvent, RunHeader, Warning } from './record.js';
import type { Budget, Price } from './settings/budget.js';
import type { Models } from './settings/models.js';
import type { RunSpec } from './settings/settings.js';
import type { TestCase } from './settings/tests.js';
import type { Amount, Usage } from './usage.js';
import type { Verification, VerifierInfo } from './verification.js';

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
}

export interface RowTerms {
  /** What the batch's budget caps. The row spends these only from an allowance. */
  leased: (keyof Amount)[];
  guidance: string[];
  /** The allowance that the row holds already. */
  allowance?: Amount;
}

/** What a row returns to its batch. It holds no text, which would fill the batch's history. */
export interface RowOutcome {
  succeeded: boolean;
  usage: Usage;
  charged: Amount;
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

export interface CheckRequest {
  text: string;
  checks: Checks;
  /** `input` is what must be preserved; `facts` is all that the user supplied. */
  given: { input: string; facts: string };
}

export interface ProgramTests {
  text: string;
  language: string;
  cases: TestCase[];
  /** The name of one of the worker's commands. */
  command?: string;
}

/** What `debug` can do to the project that its worker holds. `diff` and `file` are edits, after which the tests run. */
export type ProjectAction =
  | { type: 'list' }
  | { type: 'test' }
  | { type: 'read'; paths: string[] }
  | { type: 'run'; language: 'python' | 'javascript' | 'sh'; text: string }
  | { type: 'diff'; text: string; path?: string }
  | { type: 'file'; text: string; path: string };

export interface ProjectOutcome extends Verification {
  /** All edits so far, on the snapshot. After an edit, it is what was tested. */
  patch: string;
}

export interface RunActivities {
  describeWorker(models: string[]): Promise<WorkerFacts>;
  callModel(request: CallRequest): Promise<CallResult>;
  checkDraft(request: CheckRequest): Promise<CheckFailure[]>;
  /** It parks the run if the worker lacks the verifier, or something that the verifier needs. */
  describeVerifier(name: string): Promise<VerifierInfo>;
  verify(name: string, input: string): Promise<Verification>;
  /** Why each test fails, or null where it passes. */
  testProgram(tests: ProgramTests): Promise<(string | null)[]>;
  actOnProject(action: ProjectAction, patch: string): Promise<ProjectOutcome>;
  /**
   * A local activity, whose arguments stay out of history and whose result goes in. So it returns the checkpoint, which
   * a client with no shared disk reads from there, and not the spec, which history holds already.
   */
  saveCheckpoint(checkpoint: Checkpoint | BatchCheckpoint, spec?: RunSpec): Promise<unknown>;
  readPage(pageId: string): Promise<RowOrder[]>;
  dropPages(pageIds: string[]): Promise<void>;
}
