import { ApplicationFailure, inWorkflowContext } from '@temporalio/workflow';
import { InputError } from '../core/errors.js';
import type { RunRequest, RunSpec } from '../core/settings/settings.js';
import { resolveSpec as resolve, type SpecOptions } from '../strategies/spec.js';

/**
 * Checks a request and freezes its defaults, prompts and prices. Bad input throws an `InputError`, which in a workflow
 * is an `ApplicationFailure` of that type and is not retried.
 */
export function resolveSpec(request: RunRequest, options?: SpecOptions): RunSpec {
  try {
    return resolve(request, options);
  } catch (error) {
    // Any other kind of error fails only the workflow task, which Temporal retries for ever.
    if (error instanceof InputError && inWorkflowContext())
      throw ApplicationFailure.nonRetryable(error.message, error.name);
    throw error;
  }
}
