import type { Usage } from '../core/budget/usage.js';
import type { CheckFailure } from '../core/checks/schema.js';
import type { Verification, VerifierInfo } from '../core/checks/verification.js';
import type { ProgramTests, ProjectAction, ProjectOutcome } from '../core/job/activities.js';
import type { Draft, PassDetail, PassSummary, StopReason } from '../core/job/record.js';
import type { Warning } from '../core/job/warnings.js';
import type { Answer, Form, FormName } from '../core/replies/forms.js';
import type { Role } from '../core/settings/models.js';
import type { RunRequest, RunSpec } from '../core/settings/settings.js';

/**
 * A refinement method. It runs inside a workflow, so it must be deterministic and do all its work through the context.
 * The run gives it budgets, the pass cap, parking, steering and the audit record.
 */
export interface Strategy<State = unknown> {
  name: string;
  /** The roles that need a model. */
  roles(request: RunRequest): Role[];
  /** The verifier that it will use, so that a run whose worker lacks it is refused before anything is spent. */
  verifier?(spec: RunSpec): string;
  /** Throws InputError for settings that it cannot work with. The client calls it before a run starts. */
  assertRunnable?(spec: RunSpec): void;
  /** The default of `maxPasses`. */
  maxPasses: number;
  /** It can go on changing a text for ever, so a task that nothing bounds earns a warning. */
  needsScope?: boolean;
  /** The default of `reasks`, where it is not 3. */
  reasks?: number;
  /** Templates by name, with `{{placeholders}}`. A user can replace each. */
  prompts?: Record<string, string>;
  /** The fewest calls that a pass needs, so that none is begun which the call cap cannot finish. Default: 1. */
  callsPerPass?(spec: RunSpec): number;
  /** For forecasts: the fewest passes, and a usual number. Default: it runs to `maxPasses`. */
  passes?(spec: RunSpec): { least: number; likely: number };
  start(context: Context): Promise<Step<State>>;
  pass(context: Context, state: State): Promise<Step<State>>;
}

export interface Step<State> {
  /** Plain JSON. It crosses continue-as-new, so it should hold a few drafts and no transcripts. */
  state: State;
  /** The best text so far; null if there is none. */
  best: Draft | null;
  /** A result beside the text, as plain JSON. */
  output?: unknown;
  summary?: Omit<PassSummary, 'pass'>;
  detail?: PassDetail;
  stop?: StopReason;
}

export interface Question<Name extends FormName = FormName> {
  role: Role;
  /** From 0. It picks the model on a mixed panel. */
  seat?: number;
  /** Names the call in history. Default: the role. */
  step?: string;
  prompt: string;
  form: Form<Name>;
  /** A text that the reply will be about as long as. The reply cap grows to fit it. */
  asLongAs?: string;
  /** Default: the run's `reasks`. */
  reasks?: number;
}

export interface Context {
  readonly spec: RunSpec;
  /** 0 in `start`. */
  readonly pass: number;
  /** One fresh call, asked again after an unusable reply. If no usable one comes, the run parks. */
  ask<Name extends FormName>(question: Question<Name>): Promise<Answer<Name>>;
  /** As `ask`, but gives null where that would park. */
  tryAsk<Name extends FormName>(question: Question<Name>): Promise<Answer<Name> | null>;
  /** Runs the task's code checks on a text. `name` labels the activity. */
  check(text: string, name: string): Promise<CheckFailure[]>;
  /** What a model must be told about one of the worker's verifiers. If that cannot run, the run parks. */
  describeVerifier(verifier: string): Promise<VerifierInfo>;
  /** Has one of the worker's verifiers judge a text. */
  verify(verifier: string, input: string): Promise<Verification>;
  /** Runs a program in the sandbox. Gives why each test fails, or null where it passes. `name` labels the activity. */
  test(tests: ProgramTests, name: string): Promise<(string | null)[]>;
  /** Acts on the worker's project, as its snapshot stands with `patch` applied. */
  actOnProject(action: ProjectAction, patch: string): Promise<ProjectOutcome>;
  /** An order that depends only on the seed, the task, the pass and `purpose`. */
  shuffle<T>(items: readonly T[], purpose: string): T[];
  /** A draft to return if the run ends within this step: in `start`, or if it passes checks that the best so far fails. */
  keep(draft: Draft): void;
  /** The output to return if the run ends within this step. It is made anew after each call, so it can count tokens. */
  keepOutput(output: () => unknown): void;
  /** A later warning replaces an earlier one with the same code. */
  warn(warning: Warning | null): void;
  /** How many times the user has sent guidance. The run adds its text to every prompt. */
  guidanceCount(): number;
  usage(): Usage;
}
