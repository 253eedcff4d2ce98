import { InputError } from '../errors.js';
import { binomialTail } from './binomial.js';

/** The exact two-sided p. `b` counts the tasks that only one method passed, and `c` those that only the other did. */
export function mcnemar(b: number, c: number): number {
  if (![b, c].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw new InputError(`McNemar's test takes two counts, not ${b} and ${c}. Give whole numbers from 0.`);
  }
  if (Math.abs(b - c) <= 1) return 1;
  return Math.min(1, 2 * binomialTail(Math.max(b, c), b + c, 0.5));
}
