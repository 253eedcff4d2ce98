import { condition, setHandler } from '@temporalio/workflow';
import { capOf, fits } from '../../core/budget/ledger.js';
import { type Amount, NOTHING } from '../../core/budget/usage.js';
import { MAX_WAVE_BYTES } from '../../core/limits.js';
import { allowance, rowNeeds } from '../signals.js';
import { batchHandle } from './batch-link.js';
import { Halt } from './endings.js';
import type { RunState } from './state.js';

/** Admits a call only when its reserve fits the run's budget and, in a batch, the row's allowance. */
export class CallBudget {
  private bytesInFlight = 0;
  /** Counts whatever may make room: an ended call, or the batch's answer. */
  private changes = 0;
  private lease: 'held' | 'asked' | 'refused' = 'held';

  constructor(private readonly run: RunState) {
    setHandler(allowance, (granted) => {
      if (granted && run.row) run.row.allowance = granted;
      this.lease = granted ? 'held' : 'refused';
      this.changes++;
    });
  }

  /** Whether the call cap leaves room for this many more. */
  affords(calls: number): boolean {
    return this.run.ledger.committedWith({ ...NOTHING, calls }).calls <= capOf(this.run.spec).calls;
  }

  /** Books the reserve if there is room for it. If not, wait with `untilChange` and ask again. */
  admit(reserve: Amount, bytes: number): boolean {
    const { ledger, halt } = this.run;
    if (halt) throw new Halt(halt);
    const fitsWave = ledger.callsInFlight === 0 || this.bytesInFlight + bytes <= MAX_WAVE_BYTES;
    const need = ledger.committedWith(reserve);
    if (!fitsWave || !this.isWithinBudget(need) || !this.isWithinLease(need)) return false;
    ledger.reserve(reserve);
    this.bytesInFlight += bytes;
    return true;
  }

  /** Waits for a call to end or for the batch to answer, or halts the run if neither can make room for the reserve. */
  async untilChange(reserve: Amount): Promise<void> {
    const { ledger, row, header } = this.run;
    const need = ledger.committedWith(reserve);
    const seen = this.changes;
    // Calls in flight mostly use less than their reserves, so money is short only when there are none.
    if (ledger.callsInFlight === 0) {
      if (!row || !this.isWithinBudget(need) || this.lease === 'refused') {
        this.run.halt = 'budget';
        throw new Halt('budget');
      }
      if (this.lease === 'held') {
        this.lease = 'asked';
        row.allowance = ledger.committedWith(NOTHING);
        await batchHandle().signal(rowNeeds, header.id, need, row.allowance);
      }
    }
    await condition(() => this.changes !== seen);
  }

  private isWithinBudget(need: Amount): boolean {
    return fits(need, capOf(this.run.spec));
  }

  private isWithinLease(need: Amount): boolean {
    const { row } = this.run;
    return row?.leased.every((part) => need[part] <= (row.allowance?.[part] ?? 0)) ?? true;
  }

  /** A call has ended, and the ledger is about to be told how. */
  ended(bytes: number): void {
    this.bytesInFlight -= bytes;
    this.changes++;
  }
}
