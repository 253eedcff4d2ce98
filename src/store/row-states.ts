import type { BatchHeader, RowEnd } from '../core/job/batch.js';
import type { RowResult } from '../core/job/export.js';
import { rowRunId } from '../core/job/ids.js';
import { isFinished, type RunHeader, wasCutShort } from '../core/job/record.js';
import type { RowMatch } from '../core/job/row-matching.js';
import { Manifest, type QueuedRow } from './manifest.js';
import { storedResult } from './run-record.js';
import type { RunStore } from './store.js';

/** The state of each of a batch's rows, according to the store. */
export class RowStates {
  private readonly queued: Map<number, QueuedRow>;

  constructor(
    private readonly store: RunStore,
    private readonly batch: BatchHeader,
  ) {
    this.queued = new Map(new Manifest(store, batch.id).queued().rows.map((row) => [row.key, row]));
  }

  /** Whether the row is in the queue of an execution that is still open, and has not yet ended there. */
  isPending(key: number): boolean {
    const { status, queue } = this.batch;
    const isQueued = !isFinished(status) && (this.queued.get(key)?.page ?? -1) >= queue.first;
    return isQueued && !this.hasEndedSinceQueued(key);
  }

  /** The header of a row that has ended and is not queued to run again. */
  ended(key: number): RunHeader | null {
    const header = this.stored(key);
    return header && isFinished(header.status) && !this.isPending(key) ? header : null;
  }

  result({ key, row, id, changed }: RowMatch): RowResult | null {
    const header = this.ended(key);
    if (!header) return null;
    const result = storedResult(this.store, header);
    const stale = {
      code: 'input-changed',
      message: 'This row has changed since it ran. Add --rerun-changed to run it afresh.',
    };
    return {
      row,
      ...result,
      id: id ?? result.id,
      runId: result.id,
      warnings: [...result.warnings, ...(changed ? [stale] : [])],
    };
  }

  /** The run ids of those among these rows that are queued, and whose end the store does not have. */
  unfinished(keys: number[]): string[] {
    return keys
      .filter((key) => this.queued.has(key) && !this.hasEndedSinceQueued(key))
      .map((key) => rowRunId(this.batch.id, key));
  }

  /** The run ids of those among these rows whose end Temporal has yet to confirm. */
  unconfirmed(keys: number[]): string[] {
    return keys.map((key) => rowRunId(this.batch.id, key)).filter((id) => this.store.hasUnconfirmedEnd(id));
  }

  private hasEndedSinceQueued(key: number): boolean {
    const header = this.stored(key);
    return header !== null && isFinished(header.status) && header.sequence > (this.queued.get(key)?.after ?? -1);
  }

  private stored(key: number): RunHeader | null {
    return this.store.header(rowRunId(this.batch.id, key)) as RunHeader | null;
  }
}

/** How a row that has ended is counted. */
export function endOfRow(header: RunHeader): RowEnd {
  if (wasCutShort(header)) return 'cutShort';
  return rowSucceeded(header) ? 'succeeded' : 'failed';
}

/** As `succeeded`, from the header alone. */
export function rowSucceeded({ status, hasText, failedChecks }: RunHeader): boolean {
  return status === 'completed' && hasText && failedChecks.length === 0;
}
