import type { Scalar } from './evaluate.js';
import type { Tree } from './latex-parser.js';
import type { Unit } from './units.js';

export interface NumberValue {
  kind: 'number';
  scalar: Scalar;
  /** Of a number that is written with a point, and so may be rounded: the worth of its last digit, and its digits. */
  written?: { step: number; digits: number };
  unit?: Unit;
}

export interface Interval {
  from: Scalar;
  to: Scalar;
  hasFrom: boolean;
  hasTo: boolean;
}

/** What an answer says. `name` is the left side of one that is written as `x = 3`. */
export type Value = (
  | NumberValue
  /** It has a `spelling` if it may as well be a name, as AB and H2O may. */
  | { kind: 'expression'; tree: Tree; spelling?: string }
  /** It says that `tree` is equal to, unequal to, less than, or at most 0. */
  | { kind: 'relation'; sign: '=' | '!=' | '<' | '<='; tree: Tree }
  | { kind: 'intervals'; parts: Interval[] }
  /** A `list` and a `sequence` have no brackets. Only a `set` and a `list` have no order. */
  | { kind: 'collection'; form: 'list' | 'sequence' | 'set' | 'tuple' | 'array' | 'ratio'; items: Value[] }
  | { kind: 'truth'; isTrue: boolean }
  | { kind: 'words'; words: string[] }
) & {
  name?: string;
  /** The whole of a named value, as a tree that equals 0. */
  equation?: Tree;
  /** The inequality that intervals were written as. */
  relation?: Value;
};

/** `unknown` is never a pass. */
export type Verdict = 'same' | 'different' | 'unknown';

export function verdictOf(isSame: boolean): Verdict {
  return isSame ? 'same' : 'different';
}

export function allOf(verdicts: Verdict[]): Verdict {
  return (['different', 'unknown'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'same';
}

export function anyOf(verdicts: Verdict[]): Verdict {
  return (['same', 'different'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'unknown';
}
