/** In lowest terms, with a positive denominator. */
export interface Rational {
  top: bigint;
  bottom: bigint;
}

/** A number with more digits than this is not computed exactly. */
const MOST_DIGITS = 4000;

export function rational(top: bigint, bottom = 1n): Rational | undefined {
  if (bottom === 0n) return undefined;
  let [a, b] = [top, bottom];
  while (b !== 0n) [a, b] = [b, a % b];
  const divisor = (a < 0n ? -a : a) * (bottom < 0n ? -1n : 1n);
  return { top: top / divisor, bottom: bottom / divisor };
}

/** Of a numeral such as `1.84e19`, or `0.1(6)` with digits that repeat. */
export function rationalOf(numeral: string): Rational | undefined {
  const [, whole, fraction = '', period = '', exponent = '0'] =
    /^(-?\d+)(?:\.(\d*))?(?:\((\d+)\))?(?:e([+-]?\d+))?$/i.exec(numeral) ?? [];
  if (whole === undefined) return undefined;
  const digits = period ? BigInt(whole + fraction + period) - BigInt(whole + fraction) : BigInt(whole + fraction);
  const scale = power({ top: 10n, bottom: 1n }, BigInt(exponent) - BigInt(fraction.length));
  return scale && rational(digits * scale.top, scale.bottom * BigInt('9'.repeat(period.length) || 1));
}

export function sum(a: Rational, b: Rational): Rational | undefined {
  return rational(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom);
}

export function product(a: Rational, b: Rational): Rational | undefined {
  return rational(a.top * b.top, a.bottom * b.bottom);
}

export function power({ top, bottom }: Rational, exponent: bigint): Rational | undefined {
  const size = exponent < 0n ? -exponent : exponent;
  if (Number(size) * Math.max(String(top).length - 1, String(bottom).length - 1, 0.3) > MOST_DIGITS) return undefined;
  return exponent < 0n ? rational(bottom ** size, top ** size) : rational(top ** size, bottom ** size);
}

export function factorial(count: bigint): bigint | undefined {
  if (count < 0n || count > 1000n) return undefined;
  let result = 1n;
  for (let factor = 2n; factor <= count; factor++) result *= factor;
  return result;
}

export function approximate({ top, bottom }: Rational): number {
  const shift = Math.max(0, Math.min(String(top).length, String(bottom).length) - 200);
  return Number(top / 10n ** BigInt(shift)) / Number(bottom / 10n ** BigInt(shift));
}

/** Whether its decimal expansion ends. */
export function terminates({ bottom }: Rational): boolean {
  return 10n ** BigInt(bottom.toString(2).length) % bottom === 0n;
}
