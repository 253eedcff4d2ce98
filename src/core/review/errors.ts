import type { CheckFailure } from '../checks/schema.js';
import { InputError } from '../errors.js';

/** The text has changed, or someone else has decided, since the reviewer saw it. Nothing was recorded. */
export class ConflictError extends InputError {
  override readonly code = 'conflict';
}

/** An edited text fails the run's checks. Nothing was recorded. */
export class FailedChecksError extends InputError {
  override readonly code = 'failed-checks';

  constructor(
    message: string,
    readonly failures: CheckFailure[],
  ) {
    super(message);
  }
}
