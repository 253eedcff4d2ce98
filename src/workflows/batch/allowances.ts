import { CancellationScope, condition } from '@temporalio/workflow';
import { affordableRows, affordsAll, affordsLoneRow } from '../../core/budget/admission.js';
import type { Leases } from '../../core/budget/leases.js';
import type { RowUse } from '../../core/budget/row-use.js';
import type { Amount } from '../../core/budget/usage.js';
import type { AllowanceRequest } from '../../core/job/carried-batch.js';
import { allowance, capsLowered } from '../signals.js';
import type { ActiveRow } from './active-row.js';
import type { RowWindow } from './window.js';

/** Decides which rows the budget pays for, and answers those that ask for a higher allowance. */
export class Allowances {
  /** A row has been refused, so no other should start until the budget is raised. */
  hasRefused = false;
  /** Counts the times that the caps have been lowered. */
  version = 0;
  /** Something has changed since the requests were last gone through. */
  isDue = false;
  readonly requests = new Map<ActiveRow, AllowanceRequest>();
  /** The rows that have not said what they hold since the caps were lowered. */
  readonly recalled = new Set<ActiveRow>();

  /** `rowUse` gives nothing in an execution that release 1.0 began, which admits every row. */
  constructor(
    private readonly leases: Leases,
    private readonly window: RowWindow,
    private readonly rowUse: () => RowUse | undefined,
  ) {}

  /** Goes through the requests once for all the changes that a workflow task brings, however many rows there are. */
  start(): void {
    this.grant();
    void CancellationScope.nonCancellable(async () => {
      for (;;) {
        await condition(() => this.isDue && this.window.signals.hasRoom);
        this.serve();
      }
    });
  }

  /** Whether the budget is likely to finish one more row, which has been charged this much already. */
  admits(charged: Amount): boolean {
    const use = this.rowUse();
    const { leases } = this;
    if (!use || leases.capped.length === 0) return true;
    const { size } = this.window;
    if (size === 0) return affordsLoneRow(charged, leases.left, use);
    if (this.recalled.size > 0) return false;
    return (
      affordsAll(size + 1, leases.left, use) || affordableRows([...leases.charges, charged], leases.left, use) > size
    );
  }

  requested(id: string, need: Amount, charged: Amount, version = this.version, isAhead = false): void {
    const row = this.window.find(id);
    if (!row || version !== this.version) return;
    this.requests.set(row, { need, isAhead });
    // A row that continues as new may lose its `rowHolds`, and this says as much.
    this.recalled.delete(row);
    this.leases.shrink(row.key, charged);
    this.grant();
  }

  budgetRaised(): void {
    this.hasRefused = false;
    this.grant();
  }

  /** Voids every allowance. None is granted until each row has said what it holds. */
  recall(steerings: number | undefined): void {
    this.version++;
    this.requests.clear();
    for (const row of this.window.rows) this.recalled.add(row);
    this.window.broadcast(capsLowered, this.leases.capped, this.version, steerings);
  }

  reported(id: string, committed: Amount, version: number): void {
    const row = this.window.find(id);
    // The row's next request may overtake this report, and may have been granted by now.
    if (!row || version !== this.version || !this.recalled.delete(row)) return;
    this.leases.shrink(row.key, committed);
    this.grant();
  }

  rowEnded(row: ActiveRow): void {
    this.requests.delete(row);
    this.recalled.delete(row);
    this.grant();
  }

  /** `version`, or undefined in an execution that release 1.0 began. */
  get termsVersion(): number | undefined {
    return this.rowUse() && this.version;
  }

  private grant(): void {
    if (!this.rowUse()) this.serve();
    else this.isDue = this.requests.size > 0;
  }

  /**
   * Serves the rows that have asked, oldest first, as far as the budget is likely to finish them. If all wait and none
   * is served, the youngest is refused, and ends.
   */
  private serve(): void {
    this.isDue = false;
    if (this.recalled.size > 0 || this.requests.size === 0) return;
    const { rows, signals } = this.window;
    const funded = this.funded();
    for (const [index, row] of rows.entries()) {
      const request = this.requests.get(row);
      if (!request) continue;
      if (!signals.hasRoom) {
        this.isDue = true;
        return;
      }
      const granted = index < funded ? this.leases.raise(row.key, request.need) : null;
      if (granted || request.isAhead) this.answer(row, granted);
    }
    const youngest = rows.at(-1);
    if (!youngest || this.requests.size < rows.length) return;
    this.hasRefused = true;
    this.answer(youngest, null);
  }

  private answer(row: ActiveRow, granted: Amount | null): void {
    this.requests.delete(row);
    void this.window.signals.send(row, allowance, granted, this.termsVersion);
  }

  /** How many of the oldest rows the budget is likely to finish. */
  private funded(): number {
    const use = this.rowUse();
    const { size } = this.window;
    const { left } = this.leases;
    if (!use || affordsAll(size, left, use)) return size;
    return Math.max(1, affordableRows(this.leases.charges, left, use));
  }
}
