import type { Verification, VerifierInfo } from '../../core/checks/verification.js';
import type { Environment } from '../../files/folders.js';

export interface Verifier {
  info: Omit<VerifierInfo, 'name'>;
  /** Throws SetupError if something that the verifier needs is missing. */
  prepare?(): Promise<unknown>;
  /** SetupError is passed on, for a person to fix. Any other error makes the result INCONCLUSIVE. */
  run(input: string, signal?: AbortSignal): Promise<Verification>;
}

export interface VerifierContext {
  env: Environment;
  /** The folder from which relative paths start. */
  baseFolder: string;
  unsafe: boolean;
  log?: (line: string) => void;
}

export const CHECK_INSTRUCTIONS = 'Put what is to be checked in the block, and nothing else.';
export const SEARCH_INSTRUCTIONS = 'Put a search query of a few keywords in the block, and nothing else.';

/** Runs `work` with a signal that also fires after `seconds`, and gives up then even if `work` does not. */
export async function withinSeconds<T>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => T | Promise<T>,
): Promise<T> {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(new Error(`it gave no answer in ${seconds} s`)), seconds * 1000);
  const forward = (): void => clock.abort(signal?.reason);
  signal?.addEventListener('abort', forward);
  try {
    return await new Promise<T>((resolve, reject) => {
      clock.signal.addEventListener('abort', () => reject(clock.signal.reason));
      Promise.resolve(work(clock.signal)).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', forward);
  }
}
