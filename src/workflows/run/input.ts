import { ApplicationFailure, log } from '@temporalio/workflow';
import { InputError, messageOf, WorkerTooOldError } from '../../core/errors.js';
import type { RunInput } from '../../core/job/contract.js';
import { FORMAT } from '../../core/job/record.js';
import { validate } from '../../core/settings/validate.js';
import type { Registry } from '../../strategies/registry.js';

/**
 * Fails the run if its input is no spec. If the input holds something that this worker does not know, only the workflow
 * task fails: Temporal offers it again until a worker that does know takes it.
 */
export function checkInput(input: RunInput | undefined, registry: Registry): void {
  const unknown = unknownIn(input, registry);
  if (unknown) {
    const error = new WorkerTooOldError(unknown);
    log.error(error.message);
    throw error;
  }
  try {
    if (!input?.carried)
      validate(registry.schemas.spec, input?.spec, 'The run input is not a spec made by resolveSpec');
  } catch (error) {
    throw ApplicationFailure.nonRetryable(messageOf(error), InputError.name);
  }
}

function unknownIn(input: RunInput | undefined, registry: Registry): string | undefined {
  // Only `resolveSpec` adds prices, so anything without them is a mistake and not a newer spec.
  if (!input?.spec?.prices) return undefined;
  const { spec, header = input.carried?.header } = input;
  return header && header.format > FORMAT ? `format ${header.format}` : registry.unknownIn(spec);
}
