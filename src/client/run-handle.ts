import { InputError } from '../core/errors.js';
import { type Checkpoint, type RunHeader, type RunResult, resultOf } from '../core/job/record.js';
import { type Continuation, Job } from './job.js';
import { type RunRecord, runRecord } from './records.js';
import type { Session } from './session.js';

export function storedResult({ store }: Session, header: RunHeader): RunResult {
  return resultOf({ text: null, ...(header.sequence > 0 && store.checkpoint<Checkpoint>(header)), header });
}

export class RunHandle extends Job<RunHeader, RunResult> {
  readonly kind = 'run';

  async current(): Promise<RunResult> {
    return storedResult(this.session, await this.header());
  }

  /** The whole audit record: every pass, call, prompt, reply, ballot and intervention. */
  async record(): Promise<RunRecord> {
    return runRecord(this.session, await this.header());
  }

  protected stored(): RunResult {
    return storedResult(this.session, this.session.withLiveness(this.session.store.header(this.id) as RunHeader));
  }

  /** @internal */
  override async goOn(header: RunHeader, continuation: Continuation, detach?: boolean): Promise<void> {
    const [batch, key] = this.id.split('/');
    if (key !== undefined && this.session.store.header(batch ?? '')?.kind === 'batch') {
      throw new InputError(
        `${this.id} is a row, and spends its batch's budget. Extend ${batch}, or resume it with rows: [${key}].`,
      );
    }
    if (header.status !== 'completed' || continuation.extension) await super.goOn(header, continuation, detach);
  }

  protected async continueFinished(header: RunHeader, continuation: Continuation): Promise<boolean> {
    if (header.status === 'completed' && !continuation.extension) return false;
    const { relaunchRun } = await import('./launch.js');
    await relaunchRun(this.session, header, continuation);
    return true;
  }
}
