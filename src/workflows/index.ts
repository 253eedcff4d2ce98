import { createRunWorkflow, type RunWorkflow } from './run/run.js';

export type { Usage } from '../core/budget/usage.js';
export type { CheckFailure } from '../core/checks/schema.js';
export type { Verification, VerifierInfo } from '../core/checks/verification.js';
export type { ProgramTests } from '../core/job/activities.js';
export type { Park, ParkCause } from '../core/job/calls.js';
export type { Extension, Resumption, RunInput } from '../core/job/contract.js';
export type { Draft, RunResult, StopReason } from '../core/job/record.js';
export type { TypedRequest, TypedResult } from '../core/job/typed-result.js';
export type { Warning } from '../core/job/warnings.js';
export type { Answer, Form, FormName } from '../core/replies/forms.js';
export type { Role } from '../core/settings/models.js';
export type { RunRequest, RunSpec } from '../core/settings/settings.js';
export type { SpecOptions } from '../strategies/spec.js';
export type { Context, Question, Step, Strategy } from '../strategies/strategy.js';
export { autoreasonBatch, autoreasonBatchPage } from './batch/batch.js';
export { autoreasonCollector } from './batch-tier/collector.js';
export { autoreasonProviderBatch } from './batch-tier/provider-batch.js';
export { autoreasonNotice } from './notice.js';
export { type RefineOptions, refine } from './refine.js';
export { resolveSpec } from './resolve-spec.js';
export { extendSignal, guideSignal, pauseSignal, resumeSignal, stopSignal } from './steering-signals.js';
export { createRunWorkflow, type RunWorkflow };

/** One refinement. Its input is `{ spec: resolveSpec(request) }`. */
export const autoreasonRun: RunWorkflow = createRunWorkflow();
