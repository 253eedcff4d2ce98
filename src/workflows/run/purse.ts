import { condition, setHandler } from '@temporalio/workflow';
import { capOf, fits } from '../../core/ledger.js';
import { MAX_WAVE_BYTES } from '../../core/limits.js';
import { type Amount, NOTHING } from '../../core/usage.js';
import { allowance, rowNeeds } from '../signals.js';
import { batchHandle } from './batch-link.js';
import { Halt } from './endings.js';
import type { RunState } from './state.js';

/** Admits a call only when its reserve fits the run's budget and, in a batch, the row's allowance. */
export class Purse {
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

  /** Books the reserve and gives true; or waits for a change and gives false, to be asked again; or halts the run. */
  async admit(reserve: Amount, bytes: number): Promise<boolean> {
    const { ledger, spec, row, header, halt } = this.run;
    if (halt) throw new Halt(halt);
    const need = ledger.committedWith(reserve);
    const withinBudget = fits(need, capOf(spec));
    const withinLease = row?.leased.every((part) => need[part] <= (row.allowance?.[part] ?? 0)) ?? true;
    const isIdle = ledger.callsInFlight === 0;
    if (withinBudget && withinLease && (isIdle || this.bytesInFlight + bytes <= MAX_WAVE_BYTES)) {
      ledger.reserve(reserve);
      this.bytesInFlight += bytes;
      return true;
    }
    // Calls in flight mostly use less than their reserves, so the budget is spent only when there are none.
    if (isIdle && (!withinBudget || this.lease === 'refused')) {
      this.run.halt = 'budget';
      throw new Halt('budget');
    }
    const seen = this.changes;
    if (row && isIdle && !withinLease && this.lease === 'held') {
      this.lease = 'asked';
      // A row that waits gives back what it has not used, so the budget is spent only when it really is.
      row.allowance = ledger.committedWith(NOTHING);
      await batchHandle().signal(rowNeeds, header.id, need, row.allowance);
    }
    await condition(() => this.changes !== seen);
    return false;
  }

  /** The ledger has been told how the call ended. */
  ended(bytes: number): void {
    this.bytesInFlight -= bytes;
    this.changes++;
  }
}
