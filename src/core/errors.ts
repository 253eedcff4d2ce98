/** Bad input: nothing was started and nothing spent. The message is one line with the cause and the remedy. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The machine or the cluster lacks something that the operator must supply. The message says how. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

/** A job holds something that this worker does not know. The work is tried again, so that another worker can take it. */
export class WorkerTooOldError extends Error {
  override readonly name = 'WorkerTooOldError';

  constructor(unknown: string) {
    super(
      `This worker does not know ${unknown}, so it leaves the job for one that does. Upgrade autoreason on the worker, or add the missing strategy to its "plugins".`,
    );
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
