import { NOT_REVIEWED, type Size } from '../advice/outcome-warnings.js';
import type { Account } from '../budget/ledger.js';
import { type Amount, NO_USAGE, type Usage } from '../budget/usage.js';
import type { CheckFailure } from '../checks/schema.js';
import type { Answer } from '../replies/forms.js';
import type { Decision, Review } from '../review/decision.js';
import type { Feedback } from '../settings/rubric.js';
import type { RunSpec } from '../settings/settings.js';
import { excerpt } from '../text/quoting.js';
import type { CallRequest, CallResult, FieldRefusal, Park } from './calls.js';
import type { Tags } from './tags.js';
import { ROWS_MISSING, type Warning } from './warnings.js';

/** The version of all that is stored or exported. A reader refuses a later one. */
export const FORMAT = 1;

export const STATUSES = [
  'running',
  'paused',
  'interrupted',
  'parked',
  'awaiting-review',
  'completed',
  'failed',
] as const;
export type Status = (typeof STATUSES)[number];

export type StopReason =
  | 'converged'
  | 'max-passes'
  | 'budget'
  | 'stopped'
  | 'threshold'
  | 'no-issues'
  | 'unchanged'
  | 'oscillation'
  | 'unreadable-feedback'
  | 'drift'
  | 'done'
  | 'verified'
  | 'steps-checked'
  | (string & {});

export interface Draft {
  text: string;
  /** Empty if it passes every check. */
  failures: CheckFailure[];
}

export interface PassSummary {
  /** From 1. The first draft is pass 0, which is listed only if it was scored. */
  pass: number;
  winner?: string;
  /** Borda points by candidate, or rubric scores by criterion. */
  scores?: Record<string, number>;
  /** The sum of the rubric scores. */
  total?: number;
  /** Not every judge was asked, because the winner was already fixed. */
  partial?: boolean;
  /** A better-ranked draft failed a check. */
  byDisqualification?: boolean;
  /** How the pass ended, where it has no winner or score. */
  outcome?: string;
}

export interface JudgeRecord {
  seat: number;
  /** Candidate names in the order shown. `labels` holds what the judge saw in their place. */
  order: string[];
  labels: string[];
  /** Candidate names, best first. */
  ranking: string[];
  reasoning: string;
}

export interface CandidateRecord extends Draft {
  name: string;
  changes?: string;
}

/** What an auditor reads of a pass. A strategy fills the parts that it has. */
export interface PassDetail {
  critique?: string;
  candidates?: CandidateRecord[];
  judges?: JudgeRecord[];
  feedback?: Feedback;
  /** Present if the pass added a hop to a trace. `block` is what was checked, if anything was. */
  hop?: { block?: string };
  /** Anything else, under a heading that is only for display. */
  notes?: { title: string; text: string }[];
}

export interface PassRecord extends PassSummary, PassDetail {
  /** The length of the best text after this pass. */
  words: number;
}

export interface Evaluation {
  scores: { first: number; result: number };
  better: 'first' | 'result' | 'neither';
  judges: JudgeRecord[];
}

/** Something that a person or the world did to a run. */
export interface RunEvent {
  at: string;
  pass: number;
  type: 'pause' | 'resume' | 'stop' | 'guide' | 'extend' | 'park' | 'probe' | 'lost';
  detail?: string;
}

export interface CallRecord {
  request: CallRequest;
  result: CallResult;
}

/** What `list` and the live view need of a run or a batch. It is the workflow's memo and the store's `job.json`. */
export interface JobHeader {
  format: typeof FORMAT;
  id: string;
  strategy: string;
  title: string;
  status: Status;
  stopReason: StopReason | null;
  usage: Usage;
  warnings: Warning[];
  parked?: Park;
  error?: string;
  startedAt: string;
  updatedAt: string;
  /** Counts checkpoints, so a reader can tell which of two headers is newer. */
  sequence: number;
  taskQueue: string;
  /** Counts the pauses, guidance and lower caps that the job has taken in. A row shows its batch's count. */
  steerings?: number;
  /** A hash of each part of the request, to tell the same command from another under the same id. */
  fingerprint: Record<string, number>;
  /** Absent if it has none. A row has its batch's only as a search attribute. */
  tags?: Tags;
}

export interface RunHeader extends JobHeader {
  kind: 'run';
  passes: PassSummary[];
  maxPasses: number;
  hasText: boolean;
  /** The checks that the best text fails. */
  failedChecks: CheckFailure[];
  /** Only under `approval`. The run store has every run's decisions. */
  review?: Review;
  /** Only for a document that is refined by section. No workflow has this header: a client makes it from the sections'. */
  sections?: {
    count: number;
    ended: number;
    /** A hash of their sequences when they were joined. */
    version?: number;
  };
}

/** All that a run needs to go on: after continue-as-new, or after it has finished and is extended. */
export interface Progress {
  /** The pass to run next; 0 is the first draft. */
  next: number;
  state?: unknown;
  best: Draft | null;
  output?: unknown;
  /** Kept only for `evaluate`. */
  firstDraft?: string;
  firstSize?: Size;
  /** The latest step's warnings, which wait for the run's end. */
  warnings?: Warning[];
  /** Why the latest revision of the user's draft failed the checks. Null once any has passed. */
  refusal?: CheckFailure | null;
  /** The best text after each pass, in brief, for the diagnostics. */
  trail: { words: number; fingerprint: number }[];
  /** Answers that were paid for in a pass that did not finish, by a hash of the question. */
  unfinished: Record<string, Answer>;
  guidance: string[];
  /** How many decisions a run under `approval` has had. */
  decisions?: number;
  callsStarted: number;
  /** In the batch tier: how each model has refused the run's requests. */
  refusals?: Record<string, FieldRefusal[]>;
  /** Under `finishBy`: the longest that a standard call has taken. */
  liveCallMs?: number;
  account: Account;
  /** What is added to each reserve, once a call has used more than its own. */
  overrun?: Amount;
  /** The largest reserve of any call, from which a batch learns how much room a row needs. */
  largestReserve?: Amount;
  elapsedMs: number;
}

/** One step of a run's record. The checkpoints of a run, in order, are the whole record. */
export interface Checkpoint {
  header: RunHeader;
  text: string | null;
  /** A strategy's own result beside the text, such as a reasoning trace. */
  output?: unknown;
  pass?: PassRecord;
  evaluation?: Evaluation;
  /** Under `approval`: the decision that ended the wait. */
  decision?: Decision;
  /** The numbers of the calls that were answered since the checkpoint before. */
  calls: number[];
  events: RunEvent[];
  /** Present whenever steering may have changed them. */
  settings?: Omit<RunSpec, 'task' | 'draft' | 'reference' | 'prompts'>;
  /** In the last checkpoint of a finished run: what it needs to go on, beside `text` and `output`. */
  saved?: Omit<Progress, 'best' | 'output'>;
  /** The run's workflow was lost, and its progress with it. Only the account in `saved` holds. */
  cannotGoOn?: true;
  /** As `saved`, in every earlier checkpoint, so that a run whose workflow is lost can go on. Only the store has it. */
  progress?: Checkpoint['saved'];
}

/** A run as `--json` prints it and as its workflow returns it. */
export interface RunResult {
  id: string;
  strategy: string;
  status: Status;
  stopReason: StopReason | null;
  /** It has ended with a text that passes its checks, and that no review withholds. The command then exits with 0. */
  succeeded: boolean;
  /** The best text so far, or a reviewer's accepted edit of it; null if there is none. */
  text: string | null;
  passes: PassSummary[];
  usage: Usage;
  warnings: Warning[];
  failedChecks?: CheckFailure[];
  output?: unknown;
  evaluation?: Omit<Evaluation, 'judges'>;
  /** The latest decision, unless it accepted or rejected a text that has since changed. */
  review?: Review;
  parked?: Park;
  error?: string;
}

export function resultOf({ header, text, output, evaluation }: Omit<Checkpoint, 'events' | 'calls'>): RunResult {
  const { id, strategy, status, stopReason, passes, usage, warnings, failedChecks, review, parked, error } = header;
  return withSuccess({
    id,
    strategy,
    status,
    stopReason,
    succeeded: false,
    text,
    passes,
    usage,
    warnings,
    ...(failedChecks.length > 0 && { failedChecks }),
    ...(output !== undefined && { output }),
    ...(evaluation && { evaluation: { scores: evaluation.scores, better: evaluation.better } }),
    ...(review && { review }),
    ...(parked && { parked }),
    ...(error && { error }),
  });
}

/** The result, with a `succeeded` that agrees with the rest of it. */
export function withSuccess(result: RunResult): RunResult {
  const isWhole = !result.warnings.some(({ code }) => code === ROWS_MISSING);
  return { ...result, succeeded: succeeded(result) && isWhole && !isWithheld(result) };
}

/** Whether a result must not be used: it was rejected, or it needed an approval that it never got. */
export function isWithheld({ review, warnings }: RunResult): boolean {
  return review?.decision === 'rejected' || warnings.some(({ code }) => code === NOT_REVIEWED.code);
}

export function isFinished(status: Status): boolean {
  return status === 'completed' || status === 'failed';
}

/** Whether a run's text will stay as it is until a person acts. */
export function hasResult({ status }: Pick<RunHeader, 'status'>): boolean {
  return isFinished(status) || status === 'awaiting-review';
}

/** Whether a job stands still until a person acts, so that a command stops waiting for it. */
export function needsPerson(status: Status): boolean {
  return status === 'parked' || status === 'awaiting-review';
}

/** Whether a budget or a stop ended a run before its own end. */
export function wasCutShort({ stopReason }: Pick<JobHeader, 'stopReason'>): boolean {
  return stopReason === 'budget' || stopReason === 'stopped';
}

/** Whether a run gave a text that passes its checks. */
export function succeeded(result: RunResult): boolean {
  return result.status === 'completed' && result.text !== null && !result.failedChecks;
}

export type JobIdentity = Pick<JobHeader, 'id' | 'taskQueue' | 'fingerprint' | 'tags'>;

export function newHeader(strategy: string, title: string, identity: JobIdentity): JobHeader {
  const now = new Date().toISOString();
  return {
    format: FORMAT,
    ...identity,
    strategy,
    title: excerpt(title, 80),
    status: 'running',
    stopReason: null,
    usage: NO_USAGE,
    warnings: [],
    startedAt: now,
    updatedAt: now,
    sequence: 0,
  };
}

export function newRunHeader({ strategy, task, maxPasses }: RunSpec, identity: JobIdentity): RunHeader {
  return {
    kind: 'run',
    ...newHeader(strategy, task, identity),
    passes: [],
    maxPasses,
    hasText: false,
    failedChecks: [],
  };
}

export function newEvent(type: RunEvent['type'], pass: number, detail?: string): RunEvent {
  return { at: new Date().toISOString(), pass, type, ...(detail && { detail }) };
}
