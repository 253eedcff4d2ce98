import { parseLatex, type Tree } from './latex-parser.js';

const FUNCTIONS = /(?<![\\a-z])(sqrt|abs|exp|ln|log|(?:arc)?(?:sin|cos|tan))(?![a-z])/gi;
const COMMAND = /\\(?:begin|end|operatorname)\{\w+\}|\\[a-z]+|_\{[^{}]*\}/gi;
/** Three letters, a letter of another script, or two letters that only a space parts from what is next to them. */
const WORD = /[a-zA-Z]{3}|[^\P{L}a-zA-Zα-ω]|\b[a-zA-Z][a-z] +[\w#(]|[\w)}] +[a-z]{2}\b/u;

/** The tree of a formula in LaTeX, or as programs and people type it. Null unless the whole of it can be read. */
export function treeOf(formula: string): Tree | null {
  const latex = asLatex(formula);
  // The parser would multiply the letters of a word, and join the digits of two numbers.
  if (WORD.test(latex.replace(COMMAND, '#')) || /\d\s+\d/.test(latex.replace(/\\frac\s*\d\s+\d/g, ''))) return null;
  const tree = parseLatex(latex);
  return tree === null || JSON.stringify(tree).includes('"Error"') ? null : tree;
}

export function operatorOf(tree: Tree | undefined): string | undefined {
  return Array.isArray(tree) ? tree[0] : undefined;
}

export function operandsOf(tree: Tree | undefined): Tree[] {
  return Array.isArray(tree) ? (tree.slice(1) as Tree[]) : [];
}

function asLatex(formula: string): string {
  const latex = formula
    .replace(/\b(?:Fraction|Rational)\((-?\d+), ?(\d+)\)/g, '\\frac{$1}{$2}')
    .replace(/\b(?:np\.\w+|Decimal)\('?([^()']+)'?\)/g, '$1')
    .replace(/(?<!\\)\\(?:quad|qquad|displaystyle|[!,;: ])/g, (space) =>
      space === '\\!' || space === '\\,' ? '' : ' ',
    )
    .replace(/\\(?:mathbf|boldsymbol|mathit)\b/g, '')
    .replaceAll('**', '^')
    .replace(/(?<=\d) ?[x×] ?(?=10[\^⁻⁰¹²³⁴-⁹])/g, '\\times ')
    .replace(/(?<=\d)j\b/g, 'i')
    .replace(/(?<![\\a-z])pi\b/gi, '\\pi ')
    .replace(/(?<![\\a-z])(?:inf|infinity|oo)\b|∞/gi, '\\infty ')
    .replace(/\^(-?\d+(?:\.\d+)?|-[a-z])/gi, '^{$1}')
    .replace(FUNCTIONS, (name) => `\\${name.toLowerCase()} `)
    .replace(/\\abs /g, '\\operatorname{abs}');
  return withBraces(latex);
}

/** In LaTeX the argument of `^` and of a root goes in braces, where people type parentheses. */
function withBraces(latex: string): string {
  const characters = [...latex];
  const open: boolean[] = [];
  return characters
    .map((character, at) => {
      if (character === '(') open.push(/(?:\^|\\sqrt|√) *$/.test(characters.slice(Math.max(0, at - 8), at).join('')));
      if (character === '(' && open.at(-1)) return '{';
      return character === ')' && open.pop() ? '}' : character;
    })
    .join('');
}
