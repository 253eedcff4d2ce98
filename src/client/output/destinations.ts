import { resolve } from 'node:path';
import type { BatchHeader } from '../../core/job/batch.js';
import { isFinished } from '../../core/job/record.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { BatchOutput } from '../read/batch-output.js';
import type { Session } from '../session.js';
import { type BatchContinuation, selectionOf } from '../steer/row-selection.js';

export interface OutputOptions {
  /** Replace output that someone has edited or deleted since it was written. Otherwise it stands, and is named. */
  overwrite?: boolean;
}

/** The places that a batch's results go to, and what must be settled there before it spends. */
export class Destinations {
  private readonly manifest: Manifest;

  constructor(
    private readonly session: Pick<Session, 'setup' | 'store' | 'jobs'>,
    private readonly id: string,
    /** `copy` is a place, other than the batch's own output, that the results will be written to. */
    private readonly options: OutputOptions & { copy?: string },
  ) {
    this.manifest = new Manifest(session.store, id);
  }

  /** `header` is null for a batch that has not started. */
  async at(path: string, header: BatchHeader | null): Promise<BatchOutput> {
    const { BatchOutput } = await import('../read/batch-output.js');
    const output = new BatchOutput(this.session, this.id, path);
    if (header) await output.adopt(header);
    return output;
  }

  /** The batch's own output. `overwrite` is journalled once and then cleared, so a detached process honours it and later edits are kept. */
  async own(header: BatchHeader | null): Promise<BatchOutput | undefined> {
    const path = this.manifest.input()?.out;
    if (path === undefined) return undefined;
    const output = await this.at(path, header);
    await output.prepare(this.options.overwrite && this.copyPath() === undefined);
    this.options.overwrite = false;
    return output;
  }

  /** Refuses to spend on results that could not be written where they are wanted. */
  async assertDeliverable(header: BatchHeader, continuation: BatchContinuation): Promise<void> {
    const { overwrite } = this.options;
    const own = await this.own(header);
    const path = this.copyPath();
    const copy = path === undefined ? undefined : await this.at(path, header);
    await copy?.prepare(overwrite);
    const wanted = copy ?? own;
    if (wanted && (await this.runsRows(header, continuation))) await wanted.assertOpen();
  }

  private copyPath(): string | undefined {
    const { copy } = this.options;
    return copy !== undefined && resolve(copy) !== resolve(this.manifest.input()?.out ?? '/') ? copy : undefined;
  }

  private async runsRows(header: BatchHeader, continuation: BatchContinuation): Promise<boolean> {
    if (!isFinished(header.status)) return true;
    const { fresh, again } = selectionOf(header, continuation);
    const states = new RowStates(this.session.store, await this.session.jobs.syncedBatch(this.id));
    return this.manifest
      .keys()
      .flatMap((key) => states.runKeys(key))
      .some((key) => {
        const ended = states.ended(key);
        return ended ? again(key, ended) : fresh(key);
      });
  }
}
