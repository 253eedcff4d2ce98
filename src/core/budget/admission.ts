import { fits } from './ledger.js';
import { cautiousUse, headroomOf, isKnown, likelyUse, type RowUse } from './row-use.js';
import { type Amount, larger, minus, NOTHING, plus } from './usage.js';

/**
 * How many of these rows, taken in order, the budget is likely to finish. Each is given as what it has been charged so
 * far, and `left` is the budget less all that is known to be charged.
 */
export function affordableRows(rows: readonly Amount[], left: Amount, use: RowUse): number {
  // With nothing to go by, one row goes first and shows what a row takes.
  if (!isKnown(use)) return Math.min(1, rows.length);
  const expected = cautiousUse(use);
  let needed = headroomOf(use);
  for (const [index, charged] of rows.entries()) {
    needed = plus(needed, larger(minus(expected, charged), NOTHING));
    if (!fits(needed, left)) return index;
  }
  return rows.length;
}

/** Whether it is likely to finish this many rows even if none has begun, which takes no look at each. */
export function affordsAll(count: number, left: Amount, use: RowUse): boolean {
  return isKnown(use) && fits(plus(headroomOf(use), cautiousUse(use), count), left);
}

/** A row with no other beside it can cut none short, so it needs only an even chance. The very first always has a try. */
export function affordsLoneRow(charged: Amount, left: Amount, use: RowUse): boolean {
  return fits(plus(headroomOf(use), larger(minus(likelyUse(use), charged), NOTHING)), left);
}
