import { ApplicationFailure, inWorkflowContext } from '@temporalio/workflow';
import { InputError } from '../core/errors.js';
import type { RunRequest, RunSpec } from '../core/settings/settings.js';
import { resolveSpec as resolve, type SpecOptions } from '../strategies/spec.js';

/**
 * Checks a request and freezes its defaults, prompts and prices. Bad input throws an `InputError`, which in a workflow
 * is an `ApplicationFailure` of that type and is not retried.
 */
export function resolveSpec(request: RunRequest, options?: SpecOptions): RunSpec {
  return failingOnBadInput(() => resolve(request, options));
}

/** Any other kind of error than an `ApplicationFailure` fails only the workflow task, which Temporal retries for ever. */
export function failingOnBadInput<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError && inWorkflowContext())) throw error;
    throw ApplicationFailure.nonRetryable(error.message, error.name, { code: error.code, issues: error.issues });
  }
}
