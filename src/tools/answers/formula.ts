import { evaluate, numeralOf, real, type Scalar, variablesOf } from './evaluate.js';
import type { Tree } from './latex-parser.js';
import { operandsOf, operatorOf, treeOf } from './tree.js';
import type { Interval, Value } from './value.js';

const INFINITY = real(Number.POSITIVE_INFINITY);
const MINUS_INFINITY = real(Number.NEGATIVE_INFINITY);
/** Each says that its left side is less than its right, or, if it is `turned`, greater. */
const INEQUALITIES: Record<string, { isStrict: boolean; isTurned: boolean }> = {
  Less: { isStrict: true, isTurned: false },
  LessEqual: { isStrict: false, isTurned: false },
  Greater: { isStrict: true, isTurned: true },
  GreaterEqual: { isStrict: false, isTurned: true },
};
const EQUALITIES = ['Equal', 'Approx'];

/** What a formula says, or null if it cannot be read. */
export function valueOfFormula(formula: string): Value | null {
  const tree = treeOf(formula);
  return tree === null ? null : valueOfTree(tree);
}

function valueOfTree(tree: Tree): Value | null {
  const operator = operatorOf(tree) ?? '';
  const operands = operandsOf(tree);
  const [first = 0, second = 0] = operands;
  if (tree === 'EmptySet') return collection('set', []);
  if (tree === 'RealNumbers') return intervals([{ from: MINUS_INFINITY, to: INFINITY, hasFrom: false, hasTo: false }]);
  if (EQUALITIES.includes(operator)) return equationOf(tree);
  if (Object.hasOwn(INEQUALITIES, operator)) return inequalityOf(tree);
  switch (operator) {
    case 'Delimiter':
      if (operatorOf(first) !== 'Sequence') return valueOfTree(first);
      return collection(JSON.stringify(second).includes('(') ? 'tuple' : 'list', operandsOf(first));
    case 'Set':
      return collection('set', operands);
    case 'List':
      return collection('array', operands);
    case 'Matrix': {
      // A vector is the same in a row and in a column.
      const rows = operandsOf(first);
      const isVector = rows.length === 1 || rows.every((row) => operandsOf(row).length === 1);
      return collection('array', isVector ? rows.flatMap(operandsOf) : rows);
    }
    case 'Colon':
      return collection('ratio', chainOf(tree, ['Colon']).sides);
    case 'Element':
      return typeof first === 'string' ? valueOfTree(second) : null;
    case 'NotEqual':
      return { kind: 'relation', sign: '!=', tree: ['Subtract', first, second] };
    case 'Interval':
      return intervalOf(first, second);
    case 'Union':
      return unionOf(operands.map(valueOfTree));
    default:
      return JSON.stringify(tree).includes('"Measurement"') ? collection('list', [tree]) : termOf(tree);
  }
}

function termOf(tree: Tree): Value | null {
  if (variablesOf(tree).length > 0 || operatorOf(tree) === 'BaseForm') return { kind: 'expression', tree };
  const scalar = evaluate(tree);
  if (Number.isNaN(scalar.re)) return { kind: 'expression', tree };
  const numeral = numeralOf(operatorOf(tree) === 'Negate' ? operandsOf(tree)[0] : tree) ?? '';
  const [, whole = '', fraction, exponent = '0'] = /^(\d+)\.(\d+)(?:e([+-]?\d+))?$/i.exec(numeral) ?? [];
  if (fraction === undefined) return { kind: 'number', scalar };
  const digits = (whole + fraction).replace(/^0+/, '').length;
  return { kind: 'number', scalar, written: { step: 10 ** (Number(exponent) - fraction.length), digits } };
}

function collection(form: Extract<Value, { kind: 'collection' }>['form'], trees: Tree[]): Value | null {
  const items = trees.flatMap(withEachSign).map(valueOfTree);
  return items.every((item) => item !== null) ? { kind: 'collection', form, items } : null;
}

/** The parser reads ± as a measurement. */
function withEachSign(tree: Tree): Tree[] {
  const json = JSON.stringify(tree);
  if (!json.includes('"Measurement"')) return [tree];
  return ['"Add"', '"Subtract"'].map((sign) => JSON.parse(json.replaceAll('"Measurement"', sign)));
}

/** The sides of `a < b ≤ c`, and the operators between them. */
function chainOf(tree: Tree, operators: string[]): { sides: Tree[]; between: string[] } {
  const operator = operatorOf(tree) ?? '';
  if (!operators.includes(operator)) return { sides: [tree], between: [] };
  const parts = operandsOf(tree).map((operand) => chainOf(operand, operators));
  return {
    sides: parts.flatMap(({ sides }) => sides),
    between: parts.flatMap(({ between }, index) => (index === 0 ? between : [operator, ...between])),
  };
}

/** `x = 2 + 1 = 3` says 3, and so does `2 + 1 = 3`. Any other equation is a relation. */
function equationOf(tree: Tree): Value | null {
  const { sides, between } = chainOf(tree, EQUALITIES);
  const left = sides[0] ?? 0;
  // An approximation that follows an exact value adds nothing to it.
  const right = sides[between.indexOf('Approx') > 0 ? between.indexOf('Approx') : sides.length - 1] ?? 0;
  const equation: Tree = ['Subtract', left, right];
  if (variablesOf(left).length === 0 && variablesOf(right).length === 0) return valueOfTree(right);
  if (!isName(left)) return { kind: 'relation', sign: '=', tree: equation };
  const value = valueOfTree(right);
  return value && { ...value, name: variablesOf(left).join(), equation };
}

/** As `x`, `AB`, `f(2)` and `(p, q)` are. */
function isName(tree: Tree): boolean {
  const [first, ...rest] = operandsOf(tree);
  if (operatorOf(tree) === 'Delimiter') return operandsOf(first).every(isName) && operatorOf(first) === 'Sequence';
  if (operatorOf(tree) !== 'InvisibleOperator') return typeof tree === 'string';
  return (
    typeof first === 'string' && rest.every((one) => /^[A-Z]$/.test(String(one)) || operatorOf(one) === 'Delimiter')
  );
}

/** Bounds on one variable are an interval. */
function inequalityOf(tree: Tree): Value | null {
  const { sides, between } = chainOf(tree, Object.keys(INEQUALITIES));
  const steps = between.map((operator, index) => {
    const { isStrict, isTurned } = INEQUALITIES[operator] ?? { isStrict: true, isTurned: false };
    const pair = sides.slice(index, index + 2);
    const [low = 0, high = 0] = isTurned ? pair.reverse() : pair;
    return { low, high, isStrict };
  });
  const relations = steps.map(
    ({ low, high, isStrict }): Value => ({
      kind: 'relation',
      sign: isStrict ? '<' : '<=',
      tree: ['Subtract', low, high],
    }),
  );
  const [variable, ...others] = sides.filter((side) => variablesOf(side).length > 0);
  const isBound = steps.every(({ low, high }) => low === variable || high === variable);
  if (typeof variable !== 'string' || others.length > 0 || !isBound)
    return relations.length === 1 ? (relations[0] ?? null) : { kind: 'collection', form: 'set', items: relations };
  const part = { from: MINUS_INFINITY, to: INFINITY, hasFrom: false, hasTo: false };
  for (const { low, high, isStrict } of steps)
    Object.assign(
      part,
      low === variable ? { to: evaluate(high), hasTo: !isStrict } : { from: evaluate(low), hasFrom: !isStrict },
    );
  return { ...intervals([part]), name: variable, ...(steps.length === 1 && { relation: relations[0] }) };
}

function intervalOf(from: Tree, to: Tree): Value {
  const end = (tree: Tree): Scalar => evaluate(operatorOf(tree) === 'Open' ? (operandsOf(tree)[0] ?? '') : tree);
  return intervals([
    { from: end(from), to: end(to), hasFrom: operatorOf(from) !== 'Open', hasTo: operatorOf(to) !== 'Open' },
  ]);
}

function intervals(parts: Interval[]): Value {
  return { kind: 'intervals', parts: parts.toSorted((a, b) => a.from.re - b.from.re || 0) };
}

export function unionOf(values: (Value | null)[]): Value | null {
  const parts = values.map((value) => value && intervalsIn(value));
  return parts.every((part) => part !== null) ? intervals(parts.flat()) : null;
}

/** A value as a set of real numbers, if it can be one: `(1, 2)` is open, and `[1, 2]` closed. */
export function intervalsIn(value: Value): Interval[] | null {
  if (value.kind === 'intervals') return value.parts;
  if (value.kind !== 'collection') return null;
  const points = value.items.flatMap((item) => (item.kind === 'number' ? item.scalar : []));
  const [from, to] = points;
  if (points.length < value.items.length) return null;
  if (value.form === 'set') return points.map((point) => ({ from: point, to: point, hasFrom: true, hasTo: true }));
  if (!from || !to || points.length > 2 || (value.form !== 'tuple' && value.form !== 'array')) return null;
  return [{ from, to, hasFrom: value.form === 'array', hasTo: value.form === 'array' }];
}
