import { worded } from './wording.js';

/** One bad field of a request, a config or a filter. */
export interface Issue {
  path: (string | number)[];
  message: string;
}

export type InputErrorCode =
  | 'invalid-input'
  | 'not-found'
  | 'id-taken'
  | 'missing-model'
  | 'missing-key'
  | 'unknown-price'
  | 'conflict'
  | 'failed-checks';

/** Bad input: nothing was started and nothing spent. The message is one line with the cause and the remedy. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly code: InputErrorCode;
  /** Every field that is at fault. Empty if the fault lies in no one field. */
  readonly issues: Issue[];

  constructor(message = '', options: ErrorOptions & { code?: InputErrorCode; issues?: Issue[] } = {}) {
    super(worded(message), options);
    this.code = options.code ?? 'invalid-input';
    this.issues = options.issues?.map(({ path, message }) => ({ path, message: worded(message) })) ?? [];
  }
}

/** An InputError about one field. */
export function fieldError(path: Issue['path'], message: string, code?: InputErrorCode): InputError {
  return new InputError(message, { code, issues: [{ path, message }] });
}

/** The machine or the cluster lacks something that the operator must supply. The message says how. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
  readonly code = 'setup';

  constructor(message = '', options?: ErrorOptions) {
    super(worded(message), options);
  }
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
