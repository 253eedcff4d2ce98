import { exactly, real, type Scalar, times } from './evaluate.js';
import { rationalOf, terminates } from './rational.js';
import { type NumberValue, type Verdict, verdictOf } from './value.js';

/** What floating-point arithmetic loses over a few steps. */
const RELATIVE_ERROR = 1e-11;
/** A number with this many more digits than another was not written to be read. */
const LONGER_BY = 4;

export function compareNumbers(given: NumberValue, known: NumberValue): Verdict {
  if (given.unit && known.unit) {
    if (given.unit.measure !== known.unit.measure) return 'different';
    return compareAmounts(inSmallestUnit(given), inSmallestUnit(known));
  }
  const verdict = compareAmounts(given, known);
  const unit = given.unit ?? known.unit;
  if (verdict === 'same' || !unit) return verdict;
  // 25% is 0.25 too, and 90° is π/2.
  const factor = { share: sizeOf(unit.size), angle: real(Math.PI / 180) }[unit.measure];
  if (!factor) return verdict;
  const plain = (value: NumberValue): NumberValue => (value.unit ? scaled(value, factor) : value);
  return compareAmounts(plain(given), plain(known));
}

export function areClose(a: Scalar, b: Scalar): boolean {
  if (a.re === b.re && a.im === b.im) return true;
  const size = Math.max(Math.hypot(a.re, a.im), Math.hypot(b.re, b.im));
  // What should be 0, as sin π should, comes out near it.
  const floor = a.exact && b.exact ? 0 : 1e-14;
  return Number.isFinite(size) && Math.hypot(a.re - b.re, a.im - b.im) <= Math.max(size * RELATIVE_ERROR, floor);
}

export function scaled(value: NumberValue, factor: Scalar): NumberValue {
  const { scalar, written } = value;
  return {
    ...value,
    scalar: times(scalar, factor),
    written: written && { ...written, step: written.step * factor.re },
  };
}

export function sizeOf(numeral: string): Scalar {
  return exactly(rationalOf(numeral)) ?? real(Number(numeral));
}

function inSmallestUnit(value: NumberValue): NumberValue {
  return scaled(value, sizeOf(value.unit?.size ?? '1'));
}

function compareAmounts(given: NumberValue, known: NumberValue): Verdict {
  const [a, b] = [given.scalar.exact, known.scalar.exact];
  if (a && b && a.top === b.top && a.bottom === b.bottom) return 'same';
  const isFloat = ({ scalar, written }: NumberValue): boolean => !scalar.exact || (written?.digits ?? 0) >= 15;
  // Two whole numbers that differ by 1 are not the same, however large.
  const isApart = Math.abs(given.scalar.re - known.scalar.re) >= 0.5 && a?.bottom === 1n && b?.bottom === 1n;
  if ((isFloat(given) || isFloat(known)) && !isApart && areClose(given.scalar, known.scalar)) return 'same';
  return verdictOf(rounds(given, known, 3) || rounds(known, given, Number.POSITIVE_INFINITY));
}

/**
 * Whether `short` is `long` rounded. Two digits will do for a number that cannot be written out, and any other needs
 * `digits`. A whole number is never taken for a rounded one.
 */
function rounds(short: NumberValue, long: NumberValue, digits: number): boolean {
  const { written, scalar } = short;
  if (!written || long.scalar.im !== 0 || (long.written && long.written.step >= written.step)) return false;
  const { exact } = long.scalar;
  const length = long.written?.digits ?? (exact?.bottom === 1n ? String(exact.top).length : 0);
  const isEndless = !exact || !terminates(exact) || length >= written.digits + LONGER_BY;
  const isNear = Math.abs(scalar.re - long.scalar.re) <= (written.step / 2) * (1 + 1e-9);
  return isNear && written.digits >= (isEndless ? 2 : digits);
}
