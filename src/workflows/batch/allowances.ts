import { affordableRows, affordsLoneRow } from '../../core/budget/admission.js';
import type { Leases } from '../../core/budget/leases.js';
import type { RowUse } from '../../core/budget/row-use.js';
import type { Amount } from '../../core/budget/usage.js';
import { allowance, capsLowered } from '../signals.js';
import type { RowWindow } from './window.js';

/** Decides which rows the budget pays for, and answers those that ask for a higher allowance. */
export class Allowances {
  /** A row has been refused, so no other should start until the budget is raised. */
  hasRefused = false;
  /** Counts the times that the caps have been lowered. */
  version = 0;

  /** `rowUse` gives nothing in an execution that release 1.0 began, which admits every row. */
  constructor(
    private readonly leases: Leases,
    private readonly window: RowWindow,
    private readonly rowUse: () => RowUse | undefined,
  ) {}

  /** Whether the budget is likely to finish one more row, which has been charged this much already. */
  admits(charged: Amount): boolean {
    const use = this.rowUse();
    if (!use || this.leases.capped.length === 0) return true;
    const { rows } = this.window;
    if (rows.length === 0) return affordsLoneRow(charged, this.left(), use);
    return (
      !this.isRecalling && affordableRows([...rows.map((row) => row.charged), charged], this.left(), use) > rows.length
    );
  }

  requested(id: string, need: Amount, charged: Amount, version = this.version): void {
    const row = this.window.find(id);
    if (!row || version !== this.version) return;
    // A row that continues as new may lose its `rowHolds`, and this says as much.
    Object.assign(row, { need, charged, isRecalled: false });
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
    for (const row of this.window.rows) Object.assign(row, { need: undefined, isRecalled: true });
    this.window.signal(this.window.rows, capsLowered, this.leases.capped, this.version, steerings);
  }

  reported(id: string, committed: Amount, version: number): void {
    const row = this.window.find(id);
    // The row's next request may overtake this report, and may have been granted by now.
    if (!row?.isRecalled || version !== this.version) return;
    Object.assign(row, { charged: committed, isRecalled: false });
    this.leases.shrink(row.key, committed);
    this.grant();
  }

  /**
   * Serves the rows that wait, oldest first, as far as the budget is likely to finish them. If all wait and none is
   * served, the youngest is refused, and ends.
   */
  grant(): void {
    if (this.isRecalling) return;
    const { rows } = this.window;
    for (const row of rows.slice(0, this.funded())) {
      const granted = row.need && this.leases.raise(row.key, row.need);
      if (!granted) continue;
      row.need = undefined;
      this.window.signal([row], allowance, granted, this.termsVersion);
    }
    const youngest = rows.at(-1);
    if (!youngest || !rows.every((row) => row.need)) return;
    youngest.need = undefined;
    this.hasRefused = true;
    this.window.signal([youngest], allowance, null, this.termsVersion);
  }

  /** What a row is told of `version`. */
  get termsVersion(): number | undefined {
    return this.rowUse() && this.version;
  }

  private get isRecalling(): boolean {
    return this.window.rows.some((row) => row.isRecalled);
  }

  private funded(): number {
    const use = this.rowUse();
    const { rows } = this.window;
    if (!use || !rows.some((row) => row.need)) return rows.length;
    return Math.max(
      1,
      affordableRows(
        rows.map((row) => row.charged),
        this.left(),
        use,
      ),
    );
  }

  private left(): Amount {
    const charges = new Map(this.window.rows.map(({ key, charged }) => [key, charged]));
    return this.leases.left((key) => charges.get(key));
  }
}
