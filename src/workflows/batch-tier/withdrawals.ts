import type { CallAddress } from '../../core/job/batch-tier.js';
import type { Withdrawal } from './signals.js';

/** The executions that have taken their calls back. */
export class Withdrawals {
  /** Whether each has been stopped. One that has not will buy its calls in another tier. */
  private readonly isStopped = new Map<string, boolean>();
  private areAllStopped = false;

  add(runs: Withdrawal[]): void {
    for (const { runId, isStopped } of runs) this.isStopped.set(runId, isStopped);
  }

  addAll(): void {
    this.areAllStopped = true;
  }

  among(calls: CallAddress[]): CallAddress[] {
    return calls.filter(({ runId }) => this.areAllStopped || this.isStopped.has(runId));
  }

  stoppedAmong(calls: CallAddress[]): CallAddress[] {
    return calls.filter(({ runId }) => this.areAllStopped || this.isStopped.get(runId));
  }
}
