import { CancellationScope, getExternalWorkflowHandle, type SignalDefinition } from '@temporalio/workflow';
import type { Broadcast } from '../../core/job/carried-batch.js';
import { MAX_PENDING_SIGNALS } from '../../core/limits.js';
import type { ActiveRow } from './active-row.js';

/** Sends a batch's signals to its rows: to each row in order, and to many rows a share at a time. */
export class RowSignals {
  /** For each row that has yet to be sent a broadcast, the index of the first such. */
  private readonly behind = new Map<ActiveRow, number>();
  private underWay = 0;
  private isHeld = false;

  constructor(
    /** Set if release 1.0 began this execution, whose history has its signals sent all at once. */
    private readonly isLegacy: boolean,
    /** Hears of a row that a signal did not reach, which has therefore closed. */
    private readonly onMissed: (row: ActiveRow) => void,
    private broadcasts: Broadcast[] = [],
  ) {}

  /** Whether `send` may be used. A signal would otherwise overtake a broadcast, or be one too many. */
  get hasRoom(): boolean {
    return this.isLegacy || (this.hasCapacity && this.behind.size === 0);
  }

  get isIdle(): boolean {
    return this.underWay === 0;
  }

  /** `rows` must be all that are under way. */
  broadcast<Args extends unknown[]>(rows: ActiveRow[], signal: SignalDefinition<Args> | string, ...args: Args): void {
    for (const row of rows) if (!this.behind.has(row)) this.behind.set(row, this.broadcasts.length);
    this.broadcasts.push([typeof signal === 'string' ? signal : signal.name, ...args]);
    this.catchUp();
  }

  /** Gives whether the row got the signal. One that has just ended misses it, and needs none. */
  send<Args extends unknown[]>(
    row: ActiveRow,
    signal: SignalDefinition<Args> | string,
    ...args: Args
  ): Promise<boolean> {
    const send = async (): Promise<void> =>
      (await (row.child ?? getExternalWorkflowHandle(row.id))).signal(signal, ...args);
    const ended = (wasDelivered: boolean): boolean => {
      this.underWay--;
      if (!wasDelivered) this.onMissed(row);
      this.catchUp();
      return wasDelivered;
    };
    this.underWay++;
    return (this.isLegacy ? CancellationScope.nonCancellable(send) : row.outbox.send(send)).then(
      () => ended(true),
      () => ended(false),
    );
  }

  forget(row: ActiveRow): void {
    this.behind.delete(row);
  }

  /** Leaves all further broadcasts for the next execution to send. */
  hold(): void {
    this.isHeld = true;
  }

  /** How many of the latest broadcasts the row has yet to be sent. */
  unsentTo(row: ActiveRow): number {
    return this.broadcasts.length - (this.behind.get(row) ?? this.broadcasts.length);
  }

  /** The broadcasts that any row has yet to be sent. */
  get unsent(): Broadcast[] {
    return this.broadcasts.slice([...this.behind.values()].reduce((a, b) => Math.min(a, b), this.broadcasts.length));
  }

  /** For a row that an earlier execution started. Call `catchUp` once all are known. */
  restore(row: ActiveRow, unsent: number): void {
    if (unsent > 0) this.behind.set(row, this.broadcasts.length - unsent);
  }

  catchUp(): void {
    for (const [row, first] of this.behind) {
      if (!this.hasCapacity) return;
      this.behind.delete(row);
      for (const [name, ...args] of this.broadcasts.slice(first)) void this.send(row, name, ...args);
    }
    this.broadcasts = [];
  }

  private get hasCapacity(): boolean {
    return this.isLegacy || (!this.isHeld && this.underWay < MAX_PENDING_SIGNALS);
  }
}
