import type { Verification, VerifierInfo } from '../core/checks/verification.js';
import type { Check, ProgramTests, ProjectAction, ProjectOutcome, Support } from '../core/job/activities.js';

/**
 * Work that a strategy has done on the worker, as an activity. History records the result, so the code behind a tool
 * can change while runs are open. Its name, its arguments and its result are plain JSON, and must stay compatible.
 */
export interface Tool<Args extends unknown[] = never, Result = unknown> {
  /** The activity's type. */
  name: string;
  /** Absent where the worker registers an activity of this name by other means. It may be run more than once. */
  run?(...args: Args): Result | Promise<Result>;
  /** Stands in for the tool in a forecast. Default: `run`. */
  simulate?(...args: Args): Result;
  /** @internal The activity's type for these arguments, where it is not `name`. */
  activityFor?(...args: Args): string | undefined;
}

/** A tool that a function implements. List it in the strategy's `tools`, so that the worker registers it. */
export function defineTool<Args extends unknown[], Result>(
  name: string,
  run: (...args: Args) => Result | Promise<Result>,
): Tool<Args, Result> {
  return { name, run };
}

/** Filler of the usual size of a hypothesis, a check or its output. */
export const SAMPLE_NOTE = ''.padEnd(400, 'note ');

/** What a model must be told about one of the worker's verifiers. If that verifier cannot run, the run parks. */
export const describeVerifier: Tool<[verifier: string], VerifierInfo> = {
  name: 'describeVerifier',
  simulate: (name) => ({ name, instructions: SAMPLE_NOTE, language: 'text', search: false }),
};

/** Has one of the worker's verifiers judge a text. */
export const verify: Tool<[verifier: string, input: string], Verification> = {
  name: 'verify',
  simulate: () => ({ status: 'FAILED', evidence: SAMPLE_NOTE }),
};

/** Says whether the hops of reasoning support an answer. */
export const judgeAnswer: Tool<[answer: string, hops: Check[], task: string, verifier: string], Support> = {
  name: 'judgeAnswer',
  simulate: () => ({ status: 'INCONCLUSIVE', evidence: SAMPLE_NOTE }),
};

/** Says whether a text gives the known answer. Null if that cannot be told. */
export const matchAnswer: Tool<[text: string, known: string, task?: string, stopReason?: string], boolean | null> = {
  name: 'matchAnswer',
  simulate: () => false,
};

/** Runs a program in the sandbox. Gives why each test fails, or null where it passes. */
export const testProgram: Tool<[tests: ProgramTests], (string | null)[]> = {
  name: 'testProgram',
  simulate: () => [SAMPLE_NOTE],
  // A worker of release 1.0 would misread these. It lacks this activity, so Temporal retries until another takes it.
  activityFor: ({ cases, tolerance }) =>
    tolerance !== undefined || cases.some((each) => typeof each === 'string') ? 'testProgramStrictly' : undefined,
};

/** Acts on the worker's project, as its snapshot stands with `patch` applied. */
export const actOnProject: Tool<[action: ProjectAction, patch: string], ProjectOutcome> = {
  name: 'actOnProject',
  simulate: (_, patch) => ({ status: 'FAILED', evidence: SAMPLE_NOTE, patch }),
};

/** Runs a tool, and parks the run for as long as the worker lacks what the tool needs. `label` is for display. */
export type UseTool = <Args extends unknown[], Result>(
  tool: Tool<Args, Result>,
  args: NoInfer<Args>,
  label?: string,
) => Promise<Result>;

/** Each is short for `useTool` with the tool of that name. */
export interface ToolShorthands {
  describeVerifier(verifier: string): Promise<VerifierInfo>;
  verify(verifier: string, input: string): Promise<Verification>;
  /** `testProgram`. `name` labels the activity. */
  test(tests: ProgramTests, name: string): Promise<(string | null)[]>;
  actOnProject(action: ProjectAction, patch: string): Promise<ProjectOutcome>;
}

/** The part of a context that reaches tools. */
export function toolMethods(useTool: UseTool): ToolShorthands & { useTool: UseTool } {
  return {
    useTool,
    describeVerifier: (name) => useTool(describeVerifier, [name], `prepare ${name}`),
    verify: (name, input) => useTool(verify, [name, input], name),
    test: (tests, name) => useTool(testProgram, [tests], `tests of ${name}`),
    actOnProject: (action, patch) => useTool(actOnProject, [action, patch], action.type),
  };
}
