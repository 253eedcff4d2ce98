// A list with no brackets does not show whether its order matters, so the task must tell.
import type { Statement } from './statement.js';

const ORDER = /\b(?:sort\w*|order\w*|rank\w*|arrange\w*|sequence|(?:a|de)scending|revers\w+|permut\w+|respectively)\b/i;
const SET = /\b(?:solve|solutions|roots|zeros|eigenvalues|set|factors|divisors|(?:find|list) all)\b/i;

export function asksForOrder(task: string): boolean {
  return ORDER.test(task);
}

export function asksForSet(task: string): boolean {
  return SET.test(task) && !asksForOrder(task);
}

export function inOrder(statement: Statement): Statement {
  const values = statement.values.map((value) =>
    value.kind === 'collection' && value.form === 'list' && value.items.every(({ name }) => name === undefined)
      ? { ...value, form: 'sequence' as const }
      : value,
  );
  return { ...statement, values };
}
