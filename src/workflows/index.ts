import { createRunWorkflow, type RunWorkflow } from './run/run.js';

export type { RunInput } from '../core/contract.js';
export type { Verification, VerifierInfo } from '../core/verification.js';
export { resolveSpec } from '../strategies/spec.js';
export type { Context, Question, Step, Strategy } from '../strategies/strategy.js';
export { autoreasonBatch, autoreasonBatchPage } from './batch/batch.js';
export { createRunWorkflow };

/** One refinement. Its input is `{ spec: resolveSpec(request) }`. */
export const autoreasonRun: RunWorkflow = createRunWorkflow();
