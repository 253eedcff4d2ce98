// The build bundles the parser into this file. Its package is 46 MB and asks for Node 22, and the parser needs neither.
import { parse } from '@cortex-js/compute-engine/latex-syntax';

/** MathJSON: a number, a symbol, or an operator with its operands. */
export type Tree = number | string | { num: string } | { str: string } | { fn: Tree[] } | [string, ...Tree[]];

export function parseLatex(latex: string): Tree | null {
  return parse(latex) as Tree | null;
}
