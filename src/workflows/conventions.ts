import type { CallRequest } from '../core/job/calls.js';
import type { RunSpec } from '../core/settings/settings.js';
import type { Question } from '../strategies/strategy.js';
import type { Tool } from '../strategies/tools.js';

/** Where an execution that an earlier release began must differ, so that its history replays. A new one has none. */
export interface Conventions {
  /** Wording that outranks the spec's. */
  fixedPhrases: Record<string, string>;
  activityId(request: CallRequest): string;
  /** The function to run in the workflow, in place of a tool's activity. */
  inlineTool(tool: Tool): ((...args: never) => unknown) | undefined;
  tokenReserves(question: Question, spec: RunSpec, guidanceCount: number): number[];
}
