import type { Tree } from './latex-parser.js';
import { approximate, factorial, power, product, type Rational, rational, rationalOf, sum } from './rational.js';
import { operandsOf, operatorOf } from './tree.js';

/** A complex number. `exact` is its value if that is known to be rational. `re` is NaN if it cannot be computed. */
export interface Scalar {
  re: number;
  im: number;
  exact?: Rational;
}

const UNKNOWN = real(Number.NaN);
const CONSTANTS: Record<string, Scalar> = {
  Pi: real(Math.PI),
  e: real(Math.E),
  ExponentialE: real(Math.E),
  i: { re: 0, im: 1 },
  ImaginaryUnit: { re: 0, im: 1 },
  PositiveInfinity: real(Number.POSITIVE_INFINITY),
  NegativeInfinity: real(Number.NEGATIVE_INFINITY),
};
const REAL_FUNCTIONS: Record<string, (...values: number[]) => number> = {
  Sin: Math.sin,
  Cos: Math.cos,
  Tan: Math.tan,
  Cot: (x) => 1 / Math.tan(x),
  Sec: (x) => 1 / Math.cos(x),
  Csc: (x) => 1 / Math.sin(x),
  Arcsin: Math.asin,
  Arccos: Math.acos,
  Arctan: Math.atan,
  Sinh: Math.sinh,
  Cosh: Math.cosh,
  Tanh: Math.tanh,
  Exp: Math.exp,
  Ln: Math.log,
  Lb: Math.log2,
  Lg: Math.log10,
  Log: (x, base = 10) => Math.log(x) / Math.log(base),
  Floor: Math.floor,
  Ceil: Math.ceil,
  Degrees: (x) => (x * Math.PI) / 180,
};

/** The value of a tree. `variable` gives the value of each symbol that is no constant. */
export function evaluate(tree: Tree, variable: (name: string) => Scalar = () => UNKNOWN): Scalar {
  if (typeof tree === 'string') return Object.hasOwn(CONSTANTS, tree) ? (CONSTANTS[tree] as Scalar) : variable(tree);
  const numeral = numeralOf(tree);
  if (numeral !== undefined) return exactly(rationalOf(numeral)) ?? UNKNOWN;
  const operator = operatorOf(tree) ?? '';
  const operands = operandsOf(tree);
  const values = operands.map((operand) => evaluate(operand, variable));
  const [a = UNKNOWN, b = UNKNOWN] = values;
  switch (operator) {
    case 'Delimiter':
      return operands.length === 1 ? a : UNKNOWN;
    case 'Negate':
      return negative(a);
    case 'Add':
      return values.reduce(plus);
    case 'Subtract':
      return plus(a, negative(b));
    case 'InvisibleOperator':
      if (isMixedNumber(operands)) return plus(a, a.re < 0 ? negative(b) : b);
      return operands[0] === 'abs' ? magnitude(b) : values.reduce(times);
    case 'Multiply':
      return values.reduce(times);
    case 'Divide':
      return times(a, raised(b, whole(-1n)));
    case 'Power':
      return raised(a, b);
    case 'Sqrt':
      return raised(a, real(0.5));
    case 'Root':
      return a.re < 0 && b.re % 2 === 1 ? negative(raised(negative(a), real(1 / b.re))) : raised(a, real(1 / b.re));
    case 'Abs':
      return magnitude(a);
    case 'Factorial':
      return factorialOf(a);
    case 'Binomial':
      return times(factorialOf(a), raised(times(factorialOf(b), factorialOf(plus(a, negative(b)))), whole(-1n)));
    default: {
      const apply = Object.hasOwn(REAL_FUNCTIONS, operator) ? REAL_FUNCTIONS[operator] : undefined;
      return apply && values.every(({ im }) => im === 0) ? real(apply(...values.map(({ re }) => re))) : UNKNOWN;
    }
  }
}

/** The symbols of a tree that are no constants. */
export function variablesOf(tree: Tree): string[] {
  if (typeof tree === 'string') return Object.hasOwn(CONSTANTS, tree) || tree === 'abs' ? [] : [tree];
  return [...new Set(operandsOf(tree).flatMap(variablesOf))];
}

export function numeralOf(tree: Tree | undefined): string | undefined {
  if (typeof tree === 'number') return String(tree);
  return typeof tree === 'object' && 'num' in tree ? tree.num : undefined;
}

export function real(re: number): Scalar {
  return { re, im: 0 };
}

export function exactly(exact: Rational | undefined): Scalar | undefined {
  return exact && { re: approximate(exact), im: 0, exact };
}

export function plus(a: Scalar, b: Scalar): Scalar {
  return exactly(a.exact && b.exact && sum(a.exact, b.exact)) ?? { re: a.re + b.re, im: a.im + b.im };
}

export function negative(a: Scalar): Scalar {
  return times(a, whole(-1n));
}

export function times(a: Scalar, b: Scalar): Scalar {
  const exact = exactly(a.exact && b.exact && product(a.exact, b.exact));
  if (exact || (a.im === 0 && b.im === 0)) return exact ?? real(a.re * b.re);
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

export function raised(base: Scalar, exponent: Scalar): Scalar {
  // A power that is rational but too large to compute must not pass for its floating-point neighbour.
  if (base.exact && exponent.exact?.bottom === 1n) return exactly(power(base.exact, exponent.exact.top)) ?? UNKNOWN;
  if (base.im === 0 && exponent.im === 0 && (base.re >= 0 || Number.isInteger(exponent.re)))
    return real(base.re ** exponent.re);
  const log = times({ re: Math.log(Math.hypot(base.re, base.im)), im: Math.atan2(base.im, base.re) }, exponent);
  return { re: Math.exp(log.re) * Math.cos(log.im), im: Math.exp(log.re) * Math.sin(log.im) };
}

function whole(value: bigint): Scalar {
  return exactly(rational(value)) as Scalar;
}

function magnitude(a: Scalar): Scalar {
  if (a.im !== 0) return real(Math.hypot(a.re, a.im));
  return a.re < 0 ? negative(a) : a;
}

function factorialOf({ exact }: Scalar): Scalar {
  const result = exact?.bottom === 1n ? factorial(exact.top) : undefined;
  return result === undefined ? UNKNOWN : whole(result);
}

/** As in 2⅓: a whole number, and then a proper fraction of whole numbers. */
function isMixedNumber([first, second, ...more]: Tree[]): boolean {
  const [top, bottom] = operatorOf(second) === 'Divide' ? operandsOf(second) : [];
  const integer = operatorOf(first) === 'Negate' ? operandsOf(first)[0] : first;
  return more.length === 0 && [integer, top, bottom].every(Number.isInteger) && Number(top) < Number(bottom);
}
