import { totalTokens, type Usage } from '../budget/usage.js';
import type { Verification } from '../checks/verification.js';
import type { RunResult } from './record.js';

export interface Hop {
  /** From 1, with no gaps. */
  hop_id: number;
  hypothesis: string;
  /** What the verifier said, never the model. */
  evidence: string;
  status: Verification['status'];
}

/** The result of `reason`. Outside programs validate it, so its names and fields are fixed. */
export interface Trace {
  task: string;
  hops: Hop[];
  /** Null unless a successful hop supports it. */
  final_solution: string | null;
  /** Of every answered call, estimated where a provider reports none. The schema forbids 0, so it is 1 before any call. */
  total_tokens_consumed: number;
}

export function newTrace(task: string, hops: Omit<Hop, 'hop_id'>[], solution: string | null, usage: Usage): Trace {
  return {
    task,
    hops: hops.map(({ hypothesis, evidence, status }, index) => ({ hop_id: index + 1, hypothesis, evidence, status })),
    final_solution: solution,
    total_tokens_consumed: Math.max(1, Math.round(totalTokens(usage))),
  };
}

/** The trace of a `reason` or `debug` run in any status, even one that has not begun. */
export function traceOf({ output, usage }: RunResult, task: string): Trace {
  const { hops = [], final_solution = null } = (output ?? {}) as Partial<Trace>;
  return newTrace(task, hops, final_solution, usage);
}
