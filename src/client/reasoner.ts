import { SetupError } from '../core/errors.js';
import { isWithheld } from '../core/job/record.js';
import { type Trace, traceOf } from '../core/job/trace.js';
import type { Settings } from '../core/settings/settings.js';
import type { FunctionVerifierSettings, VerifyFunction } from '../tools/verifiers/function.js';
import { Autoreason } from './autoreason.js';
import type { ClientOptions } from './setup.js';
import type { StartOptions } from './start/options.js';

export interface ReasonerOptions extends ClientOptions {
  /** Default: AUTOREASON_MODEL, or the config's. */
  model?: string;
  /** A built-in or declared name, or a function that judges the model's block. Default: python_interpreter. */
  verifier?: string | VerifyFunction | FunctionVerifierSettings;
  /** Default: 8. */
  maxHops?: number;
  /** Any other settings of a run, such as a budget. */
  settings?: Settings;
}

/** Verify-and-correct in one call. It holds nothing open between calls, so it needs no `close`. */
export class Reasoner {
  constructor(private readonly options: ReasonerOptions = {}) {}

  /** `final_solution` is null if no answer was verified. A run that parks or fails throws, and the same `id` continues it. */
  async reason(task: string, start: Pick<StartOptions, 'id' | 'taskQueue'> = {}): Promise<Trace> {
    const { model, verifier, maxHops, settings, ...options } = this.options;
    const isOwn = verifier !== undefined && typeof verifier !== 'string';
    const client = new Autoreason(isOwn ? { ...options, verifiers: { function: verifier } } : options);
    try {
      const request = {
        ...settings,
        ...(model !== undefined && { model }),
        ...(verifier !== undefined && { verifier: isOwn ? 'function' : verifier }),
        ...(maxHops !== undefined && { maxPasses: maxHops }),
      };
      // Only this process has the function, so no shared worker can serve the run.
      const result = await client.run({ ...request, task, strategy: 'reason' }, { ...start, ownWorker: isOwn });
      if (isWithheld(result)) throw new SetupError(`No reviewer has accepted the answer of ${result.id}.`);
      if (result.status === 'completed') return traceOf(result, task);
      const otherwise = result.status === 'awaiting-review' ? 'It awaits review.' : 'It was interrupted.';
      const cause = result.parked?.message ?? result.error ?? otherwise;
      throw new SetupError(`${cause} Its work is kept under the id ${result.id}.`);
    } finally {
      await client.close();
    }
  }

  readonly solve: Reasoner['reason'] = (task, start) => this.reason(task, start);
}
