import type { Leases } from '../../core/budget/leases.js';
import type { Amount } from '../../core/budget/usage.js';
import { allowance } from '../signals.js';
import type { RowWindow } from './window.js';

/** Answers the rows that ask for a higher allowance. */
export class Allowances {
  /** A row has been refused, so no other should start until the budget is raised. */
  hasRefused = false;

  constructor(
    private readonly leases: Leases,
    private readonly window: RowWindow,
  ) {}

  requested(id: string, need: Amount, charged: Amount): void {
    const row = this.window.find(id);
    if (!row) return;
    row.need = need;
    this.leases.shrink(row.key, charged);
    this.grant();
  }

  budgetRaised(): void {
    this.hasRefused = false;
    this.grant();
  }

  /** Serves the rows that wait, oldest first. If all wait and none fits, the youngest is refused, and ends. */
  grant(): void {
    const { rows } = this.window;
    for (const row of rows) {
      const granted = row.need && this.leases.raise(row.key, row.need);
      if (!granted) continue;
      row.need = undefined;
      this.window.signal([row], allowance, granted);
    }
    const youngest = rows.at(-1);
    if (!youngest || !rows.every((row) => row.need)) return;
    youngest.need = undefined;
    this.hasRefused = true;
    this.window.signal([youngest], allowance, null);
  }
}
