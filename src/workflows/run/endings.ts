import type { Park } from '../../core/job/calls.js';
import type { StopReason } from '../../core/job/record.js';

/** Ends a run early with its best draft. */
export class Halt extends Error {
  constructor(readonly reason: StopReason) {
    super(reason);
  }
}

/** Ends a run as failed. Its best draft and its paid answers are kept, so `resume` can try again. */
export class RunFailure extends Error {
  constructor(
    message: string,
    /** Set if a run that is no row would have parked. */
    readonly park?: Park,
  ) {
    super(message);
  }
}
