import type { RowKey } from '../job/batch.js';
import type { Lease } from '../job/carried-batch.js';
import type { Budget } from '../settings/budget.js';
import { capOf } from './ledger.js';
import { type Amount, minus, NOTHING, plus } from './usage.js';

const PARTS = ['calls', 'tokens', 'cost'] as const;

/** Shares a batch's budget among its rows, so that together they can never pass it. All amounts are a row's totals. */
export class Leases {
  private readonly held = new Map<RowKey, Lease>();
  /** Sums over the leases, beyond what each row had been charged before. */
  private lent = NOTHING;
  private reported = NOTHING;

  constructor(
    private readonly terms: () => { budget: Budget; concurrency: number },
    public charged: Amount,
  ) {}

  get capped(): (keyof Amount)[] {
    const cap = capOf(this.terms().budget);
    return PARTS.filter((part) => Number.isFinite(cap[part]));
  }

  get isSpent(): boolean {
    const free = this.free();
    return PARTS.some((part) => free[part] <= 0);
  }

  /** `before` is what a row that is going on again has been charged already. */
  open(key: RowKey, before: Amount): Amount {
    this.set(key, { before, charged: before, allowance: before });
    return this.raise(key, before) ?? before;
  }

  /** Raises a row's allowance to `need`, and by a share of what is free so that it seldom asks. Null if it does not fit. */
  raise(key: RowKey, need: Amount): Amount | null {
    const lease = this.held.get(key);
    if (!lease) return null;
    const free = this.free();
    const allowance = { ...lease.allowance };
    for (const part of this.capped) {
      const shortfall = Math.max(0, need[part] - allowance[part]);
      if (shortfall > Math.max(0, free[part])) return null;
      const share = Math.max(0, free[part] - shortfall) / (2 * this.terms().concurrency);
      allowance[part] = Math.max(need[part], allowance[part]) + (part === 'cost' ? share : Math.floor(share));
    }
    this.set(key, { ...lease, allowance });
    return allowance;
  }

  /** Takes back all that an idle row has not used, so that waiting rows hold nothing which others could spend. */
  shrink(key: RowKey, charged: Amount): void {
    const lease = this.held.get(key);
    if (lease) this.set(key, { ...lease, charged, allowance: charged });
  }

  /** Takes back what the row did not use. A row that reported no charge, as when it was terminated, is charged it all. */
  close(key: RowKey, charged: Amount | undefined): void {
    const lease = this.held.get(key);
    if (!lease) return;
    this.held.delete(key);
    this.count(lease, -1);
    this.charged = plus(this.charged, minus(charged ?? lease.allowance, lease.before));
  }

  get(key: RowKey): Lease | undefined {
    return this.held.get(key);
  }

  /** Records a lease as it is, whatever is free. */
  set(key: RowKey, lease: Lease): void {
    const old = this.held.get(key);
    this.held.set(key, lease);
    if (old) this.count(old, -1);
    this.count(lease, 1);
  }

  /** What each row had been charged when it last said, oldest row first. */
  get charges(): Amount[] {
    return Array.from(this.held.values(), ({ charged }) => charged);
  }

  /** The budget, less the charges of the rows that have ended and those that the rows under way have reported. */
  get left(): Amount {
    return minus(capOf(this.terms().budget), plus(this.charged, this.reported));
  }

  private free(): Amount {
    return minus(capOf(this.terms().budget), plus(this.charged, this.lent));
  }

  /** With no lease left the sums start afresh, so that rounding errors do not stay. */
  private count({ before, charged, allowance }: Lease, sign: 1 | -1): void {
    const isEmpty = this.held.size === 0;
    this.lent = isEmpty ? NOTHING : plus(this.lent, minus(allowance, before), sign);
    this.reported = isEmpty ? NOTHING : plus(this.reported, minus(charged, before), sign);
  }
}
