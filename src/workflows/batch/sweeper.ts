import { CancellationScope, condition, proxyLocalActivities, sleep } from '@temporalio/workflow';
import type { RowActivities, RowKey } from '../../core/job/batch.js';
import type { RowOutcome } from '../../core/job/contract.js';

/** A local activity, since a worker that calls no model must be able to end a job. */
const { findClosedRows } = proxyLocalActivities<RowActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

const ROWS_A_LOOK = 200;
/** Each wait is twice the one before. */
const FIRST_WAIT_MS = { closing: 250, watched: 2000 };
const LONGEST_WAIT_MS = 60_000;

/** Asks Temporal about the rows of whose close it would not tell this execution. */
export class Sweeper {
  /** Rows that have reported their end, and whose workflows have not been seen to close. */
  readonly closing = new Set<RowKey>();
  /** Rows that an earlier execution started. One that is terminated reports nothing. */
  private readonly watched = new Set<RowKey>();
  private readonly suspects = new Set<RowKey>();
  private looks = 0;
  private isStopped = false;

  constructor(
    private readonly batchId: string,
    private readonly onUnreported: (key: RowKey, outcome: RowOutcome | undefined) => void,
  ) {}

  /** Call it once every row of the earlier execution is watched. */
  start(): void {
    void CancellationScope.nonCancellable(() => Promise.all([this.confirmCloses(), this.findUnreported()]));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await condition(() => this.looks === 0);
  }

  watch(key: RowKey): void {
    this.watched.add(key);
  }

  /** Has the row looked at now, and not in its turn. */
  suspect(key: RowKey): void {
    if (this.watched.has(key)) this.suspects.add(key);
  }

  forget(key: RowKey): void {
    this.watched.delete(key);
    this.suspects.delete(key);
  }

  expectClose(key: RowKey): void {
    this.closing.add(key);
  }

  private async confirmCloses(): Promise<void> {
    for (let waitMs = FIRST_WAIT_MS.closing; !this.isStopped; ) {
      await condition(() => this.closing.size > 0);
      await sleep(waitMs, { summary: 'rows close' });
      const closed = await this.look(nextInTurn(this.closing), false);
      for (const { key } of closed) this.closing.delete(key);
      waitMs = closed.length > 0 ? FIRST_WAIT_MS.closing : doubled(waitMs);
    }
  }

  private async findUnreported(): Promise<void> {
    for (let waitMs = FIRST_WAIT_MS.watched; this.watched.size > 0 && !this.isStopped; waitMs = doubled(waitMs)) {
      const hasSuspects = await condition(() => this.suspects.size > 0, waitMs, {
        summary: 'look for terminated rows',
      });
      const keys = nextInTurn(hasSuspects ? this.suspects : this.watched);
      for (const key of keys) this.suspects.delete(key);
      for (const { key, outcome } of await this.look(keys, true))
        if (this.watched.has(key)) this.onUnreported(key, outcome);
    }
  }

  private async look(keys: RowKey[], withOutcomes: boolean): ReturnType<RowActivities['findClosedRows']> {
    if (this.isStopped || keys.length === 0) return [];
    this.looks++;
    try {
      return await findClosedRows(this.batchId, keys, withOutcomes);
    } finally {
      this.looks--;
    }
  }
}

/** The first keys of a set, which move to its end. */
function nextInTurn(keys: Set<RowKey>): RowKey[] {
  const next = [...keys].slice(0, ROWS_A_LOOK);
  for (const key of next) {
    keys.delete(key);
    keys.add(key);
  }
  return next;
}

function doubled(ms: number): number {
  return Math.min(2 * ms, LONGEST_WAIT_MS);
}
