// What workflows and activities say to each other. Running workflows depend on these names and shapes.
import type { CheckFailure, Checks } from '../checks/schema.js';
import type { Verification, VerifierInfo } from '../checks/verification.js';
import type { RunRequest, RunSpec } from '../settings/settings.js';
import type { TestCase } from '../settings/tests.js';
import type { BatchCheckpoint, RowActivities, RowOrder } from './batch.js';
import type { BatchTierActivities } from './batch-tier.js';
import type { CacheHint, CallRequest, CallResult, WorkerFacts } from './calls.js';
import type { NoticeActivities } from './notice.js';
import type { Checkpoint, RunHeader } from './record.js';
import type { SearchAttribute } from './search-attributes.js';

export interface CheckRequest {
  text: string;
  checks: Checks;
  given: {
    /** What must be preserved. */
    input: string;
    /** All that the user supplied. */
    facts: string;
    /** For a section: the labels of the reference links and footnotes that the rest of its document defines. */
    labels?: string[];
  };
}

export interface ProgramTests {
  text: string;
  language: string;
  /** A string is code that runs after the program, and passes if it reaches its end without an error. */
  cases: (TestCase | string)[];
  /** How far a printed float may be from that of a case: absolutely, or relatively above 1. */
  tolerance?: number;
  /** The name of one of the worker's commands. */
  command?: string;
}

/** A hop of reasoning, as far as the judge of an answer reads it. */
export interface Check extends Verification {
  /** Absent if the hop ran nothing. */
  block?: string;
}

export interface Support extends Verification {
  /** The checks passed, but the answer is an argument that code cannot compare with their results. */
  isArgument?: boolean;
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
  /** For the user, from the first run of the tests. */
  warning?: string;
}

export interface PreparedRun {
  spec: RunSpec;
  header: RunHeader;
  /** Empty if the cluster does not know them. */
  searchAttributes: SearchAttribute[];
}

export interface RunActivities extends BatchTierActivities, RowActivities, NoticeActivities {
  /** Checks a request, and resolves it under the worker's config. `id` is the run's. */
  prepareRun(request: RunRequest, id: string): Promise<PreparedRun>;
  describeWorker(models: string[]): Promise<WorkerFacts>;
  callModel(request: CallRequest, cache?: CacheHint): Promise<CallResult>;
  checkDraft(request: CheckRequest): Promise<CheckFailure[]>;
  /** It parks the run if the worker lacks the verifier, or something that the verifier needs. */
  describeVerifier(name: string): Promise<VerifierInfo>;
  verify(name: string, input: string): Promise<Verification>;
  judgeAnswer(answer: string, hops: Check[], task: string, verifier: string): Promise<Support>;
  /** Null if it cannot be told whether the text gives the known answer. */
  matchAnswer(text: string, known: string, task?: string, stopReason?: string): Promise<boolean | null>;
  /** Why each test fails, or null where it passes. */
  testProgram(tests: ProgramTests): Promise<(string | null)[]>;
  /** The same, under a name that a worker lacks if it would ignore a part of the input. */
  testProgramStrictly(tests: ProgramTests): Promise<(string | null)[]>;
  actOnProject(action: ProjectAction, patch: string): Promise<ProjectOutcome>;
  /**
   * A local activity, whose arguments stay out of history and whose result goes in. So it returns the checkpoint, which
   * a client with no shared disk reads from there, and neither the spec nor the progress, which follow from history.
   */
  saveCheckpoint(
    checkpoint: Checkpoint | BatchCheckpoint,
    spec?: RunSpec,
    progress?: Checkpoint['progress'],
    /** Returned in the checkpoint's place. */
    abridged?: Checkpoint,
    /** A job has just come to the checkpoint's status, so `notify` may hear of it. */
    isNews?: boolean,
  ): Promise<unknown>;
  /** A local activity that returns its argument, so that history holds it. */
  recordValue(value: unknown): Promise<unknown>;
  readPage(pageId: string): Promise<RowOrder[]>;
  dropPages(pageIds: string[]): Promise<void>;
}
