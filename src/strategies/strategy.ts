import type { Forecast } from '../core/budget/forecast.js';
import type { Usage } from '../core/budget/usage.js';
import type { CheckFailure } from '../core/checks/schema.js';
import type { Draft, PassDetail, PassSummary, StopReason } from '../core/job/record.js';
import type { Warning } from '../core/job/warnings.js';
import type { Answer, Form, FormName } from '../core/replies/forms.js';
import type { Arm } from '../core/settings/arms.js';
import type { Role } from '../core/settings/models.js';
import type { SettingsTable } from '../core/settings/setting.js';
import type { RunRequest, RunSpec } from '../core/settings/settings.js';
import type { Tool, ToolShorthands, UseTool } from './tools.js';

/**
 * What a strategy's result is: prose, a program, a verified answer with its trace, a patch with its trace, or the scores
 * of a comparison. It decides how the result is shown and exported, and which tools and commands offer the strategy.
 */
export type OutputKind = (typeof OUTPUT_KINDS)[number];
export const OUTPUT_KINDS = ['text', 'program', 'answer', 'patch', 'comparison'] as const;

/** What the worker must have. A job's own worker is checked for it before anything is spent. */
export interface Needs {
  /** It runs code that a model wrote. */
  sandbox?: boolean;
  /** The languages in which it runs test cases. */
  interpreters?: string[];
  verifiers?: string[];
  /** The snapshot of a project, which only the `debug` command takes. */
  project?: boolean;
}

/**
 * A refinement method. It runs inside a workflow, so it must be deterministic and do all its work through the context.
 * The run gives it budgets, the pass cap, parking, steering and the audit record. `Own` types the settings that it adds.
 */
export interface Strategy<State = unknown, Own = unknown> {
  name: string;
  /** Default: text. */
  output?: OutputKind;
  /** The settings that it reads, beyond those of every run. A new name becomes a flag, and a key of config and task files. */
  settings?: SettingsTable;
  /** The roles that need a model. */
  roles(request: RunRequest): Role[];
  needs?(spec: RunSpec & Own): Needs;
  /** Short for `needs` with one verifier. */
  verifier?(spec: RunSpec & Own): string;
  /** The tools that it defines. */
  tools?: readonly Tool[];
  /** Throws InputError for settings that it cannot work with. The client calls it before a run starts. */
  assertRunnable?(spec: RunSpec & Own): void;
  /** The default of `maxPasses`. */
  maxPasses: number;
  /** It can go on changing a text for ever, so a task that nothing bounds earns a warning. */
  needsScope?: boolean;
  /** The default of `reasks`, where it is not the usual one. */
  reasks?: number;
  /**
   * Templates by name, with `{{placeholders}}`. A run freezes them, so they can be reworded while it is open; wording
   * that stands in the code cannot. A user can replace each. Give a phrase, which is part of a prompt, a name with a dot.
   */
  prompts?: Record<string, string>;
  /** The fewest calls that a pass needs, so that none is begun which the call cap cannot finish. Default: 1. */
  callsPerPass?(spec: RunSpec & Own): number;
  /** For forecasts: the fewest passes, and a usual number. Default: it runs to `maxPasses`. */
  passes?(spec: RunSpec & Own): { least: number; likely: number };
  /** @internal */
  composite?: Composite;
  start(context: Context<Own>): Promise<Step<State>>;
  pass(context: Context<Own>, state: State): Promise<Step<State>>;
}

/** What a strategy that runs others must declare as well. */
export interface Composite {
  members(request: RunRequest): Strategy[];
  /** Each member, with the spec under which it runs. */
  parts(spec: RunSpec): { strategy: Strategy; spec: RunSpec }[];
  /** The members' own defaults, to lay over the spec. */
  freeze(freezing: Freezing): Partial<RunSpec>;
  /** `simulate` forecasts a strategy that runs no other. */
  forecast(spec: RunSpec, simulate: (spec: RunSpec, strategy: Strategy) => Promise<Forecast>): Promise<Forecast>;
}

export interface Freezing {
  request: RunRequest;
  /** All but the members' own defaults. */
  spec: RunSpec;
  known: readonly Strategy[];
  /** Checks and freezes the request of a strategy that runs no other. */
  resolve(request: RunRequest): RunSpec;
}

export interface Step<State> {
  /** Plain JSON. It crosses continue-as-new, so it should hold a few drafts and no transcripts. */
  state: State;
  /** The best text so far; null if there is none. */
  best: Draft | null;
  /** A result beside the text, as plain JSON. */
  output?: unknown;
  /** About `best`. They are given if the run ends before another step does, for whatever reason. */
  warnings?: Warning[];
  summary?: Omit<PassSummary, 'pass'>;
  detail?: PassDetail;
  stop?: StopReason;
}

export interface Question<Name extends FormName = FormName> {
  role: Role;
  /** From 0. It picks the model on a mixed panel. */
  seat?: number;
  /** Names the call in the record. Default: the role. */
  step?: string;
  prompt: string;
  form: Form<Name>;
  /** A text that the reply will be about as long as. The reply cap grows to fit it. */
  asLongAs?: string;
  /** Default: the run's `reasks`. */
  reasks?: number;
  /**
   * The roles that are nearly certain to be asked after this answer, in order, with prompts that open with the task.
   * Where a provider charges for a write to its cache, a long task is written only if one of them will read it.
   */
  followedBy?: readonly Role[];
  /** @internal The arm of a comparison that asks. Its settings outrank the run's. */
  arm?: Arm;
}

export interface Context<Own = unknown> extends ToolShorthands {
  readonly spec: RunSpec & Own;
  /** 0 in `start`. */
  readonly pass: number;
  /** One fresh call, asked again after an unusable reply. If no usable one comes, the run parks. */
  ask<Name extends FormName>(question: Question<Name>): Promise<Answer<Name>>;
  /** As `ask`, but gives null where that would park. */
  tryAsk<Name extends FormName>(question: Question<Name>): Promise<Answer<Name> | null>;
  /** Runs the task's code checks on a text. `name` labels the activity. */
  check(text: string, name: string): Promise<CheckFailure[]>;
  useTool: UseTool;
  /** The most tokens that each attempt at a question can use, the first and then each re-ask. */
  tokenReserves(question: Question): Promise<number[]>;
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
