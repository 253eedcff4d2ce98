import type { SyntaxNode } from '@lezer/common';
import { parser as javascript } from '@lezer/javascript';
import { parser as python } from '@lezer/python';

const EQUALITY = ['==', '===', 'is'];
const INEQUALITY = ['!=', '!=='];
const ASSERTS_EQUAL = /(?:^|\.)(?:assert_?\w*equal|(?:deep|strict)*equal)$/i;
const IS_CLOSE = /(?:^|\.)(?:is|all)close$/;
const EXITS = /^(?:raise SystemExit\b|(?:\w+\.)?(?:_?exit|quit)\()/;
const FAILS = /^(?:raise\b(?! SystemExit)|throw\b|(?:raise SystemExit|(?:\w+\.)?(?:_?exit|quit))\((?:-?[1-9]|f?['"]))/;
const NAMES_OF_VALUES = ['Fraction', 'Rational', 'Decimal', 'BigInt', 'int', 'float', 'str', 'Number', 'String', 'F'];
/** A statement within one of these may never have run, or its failure may have been caught. */
const CONDITIONAL = /^(?:If|Try|While|For|Do|With|Match|Switch)Statement$|^(?:Arrow|Lambda|Conditional|Class)/;

/** What a program that has passed shows by its assertions. */
export interface Assertions {
  /** The source of each constant that it asserts equal to a computation. */
  values: string[];
  /** It has a statement that can make it fail. */
  canFail: boolean;
}

export function assertionsIn(source: string, language: string): Assertions {
  return new Program(source, language).assertions();
}

class Program {
  private readonly nodes: SyntaxNode[] = [];
  /** What may end the program without failing it. */
  private readonly exits: SyntaxNode[];

  constructor(
    private readonly source: string,
    language: string,
  ) {
    const tree = (language === 'javascript' ? javascript : python).parse(source);
    tree.iterate({ enter: ({ node }) => void this.nodes.push(node) });
    this.exits = this.nodes
      .filter(({ name }) => name === 'CallExpression' || name === 'RaiseStatement')
      .filter((node) => EXITS.test(this.textOf(node)) && !FAILS.test(this.textOf(node)));
  }

  assertions(): Assertions {
    const checks = this.nodes.filter((node) => this.canFail(node));
    const pairs = this.nodes.flatMap((node) => this.pairsAssertedBy(node).filter(() => this.hasRun(node)));
    const values = pairs.flatMap((pair) => {
      const constants = pair.flatMap((side) => this.constantOf(side) ?? []);
      // `total % 2 == 0` tests a value, and computes none.
      const isDivisibility = constants[0] === '0' && pair.some((side) => this.textOf(childrenOf(side)[1]) === '%');
      return constants.length === 1 && !isDivisibility ? constants : [];
    });
    return { values, canFail: checks.length > 0 };
  }

  private textOf(node: SyntaxNode | null | undefined): string {
    return node ? this.source.slice(node.from, node.to) : '';
  }

  private canFail(node: SyntaxNode): boolean {
    if (/^(?:Assert|Raise|Throw)Statement$/.test(node.name)) return true;
    return node.name === 'CallExpression' && /assert|(?:^|\.)exit$/.test(this.textOf(node.firstChild));
  }

  private pairsAssertedBy(node: SyntaxNode): SyntaxNode[][] {
    const [first, second, third] = childrenOf(node);
    if (node.name === 'AssertStatement') return this.pairsIn(second, EQUALITY);
    if (node.name === 'IfStatement') {
      const body = this.textOf(third).replace(/^[:{\s]+/, '');
      return FAILS.test(body) ? this.pairsIn(second, INEQUALITY) : [];
    }
    if (node.name !== 'CallExpression') return [];
    const callee = this.textOf(first);
    if (/not/i.test(callee)) return [];
    if (ASSERTS_EQUAL.test(callee)) return [argumentsOf(node).slice(0, 2)];
    // `console.assert` ends no program.
    return /^assert(?:\.ok)?$/.test(callee) ? this.pairsIn(argumentsOf(node)[0], EQUALITY) : [];
  }

  /** The sides that a condition shows to be equal: by being true for `EQUALITY`, and by being false for `INEQUALITY`. */
  private pairsIn(condition: SyntaxNode | undefined, operators: string[]): SyntaxNode[][] {
    if (!condition) return [];
    const [left, operator, right, ...more] = childrenOf(condition);
    if (condition.name === 'ParenthesizedExpression') return this.pairsIn(operator, operators);
    const mustHold = operators === EQUALITY;
    if (condition.name === 'CallExpression')
      return mustHold && IS_CLOSE.test(this.textOf(left)) ? [argumentsOf(condition).slice(0, 2)] : [];
    if (condition.name !== 'BinaryExpression' || !left || !right || more.length > 0) return [];
    const sign = this.textOf(operator);
    if ((mustHold ? ['and', '&&'] : ['or', '||']).includes(sign))
      return [left, right].flatMap((side) => this.pairsIn(side, operators));
    if (operators.includes(sign)) return [[left, right]];
    // As in `abs(x - 2.5) < 1e-9`.
    const isDistance = left.name === 'CallExpression' && /(?:^|\.)f?abs$/.test(this.textOf(left.firstChild));
    const [a, minus, b] = isDistance ? childrenOf(argumentsOf(left)[0]) : [];
    const isSmall = sign.startsWith(mustHold ? '<' : '>') && Number(this.constantOf(right)) <= 0.01;
    return a && b && isSmall && this.textOf(minus) === '-' ? [[a, b]] : [];
  }

  /** The source of a constant, or of the one that a variable stands for. Nothing for a computation. */
  private constantOf(node: SyntaxNode, depth = 0): string | undefined {
    if (node.name !== 'VariableName') return this.isConstant(node) ? this.textOf(node) : undefined;
    const name = this.textOf(node);
    const uses = this.nodes.filter(
      (one) => /^Variable(?:Name|Definition)$/.test(one.name) && this.textOf(one) === name,
    );
    const [write, ...others] = uses.filter(isWritten);
    const value = write?.nextSibling?.nextSibling;
    const isPlain = others.length === 0 && this.textOf(write?.nextSibling) === '=' && !uses.some(mayBeChanged);
    return isPlain && value && !value.nextSibling?.name.match(/^,$/) && depth < 5
      ? this.constantOf(value, depth + 1)
      : undefined;
  }

  /** Arithmetic is a computation, except for a sign and for a fraction. */
  private isConstant(node: SyntaxNode): boolean {
    const children = childrenOf(node);
    const all = (some: SyntaxNode[]): boolean => some.every((one) => /^\W$/.test(one.name) || this.isConstant(one));
    if (/^(?:Number|String|Boolean|BooleanLiteral)$/.test(node.name)) return true;
    if (/^(?:Array|Tuple|Set|Parenthesized)Expression$/.test(node.name)) return all(children);
    if (node.name === 'UnaryExpression') return this.textOf(children[0]) === '-' && all(children.slice(1));
    if (node.name === 'BinaryExpression') return /^-?\d+ ?\/ ?\d+$/.test(this.textOf(node));
    return (
      node.name === 'CallExpression' && NAMES_OF_VALUES.includes(this.textOf(children[0])) && all(argumentsOf(node))
    );
  }

  /** Whether a statement must have run, in a program that came to its end. */
  private hasRun(node: SyntaxNode, depth = 0): boolean {
    if (this.mayBeSkipped(node)) return false;
    for (let parent = node.parent; parent; parent = parent.parent) {
      const isMain = /^if __name__ ==/.test(this.source.slice(parent.from, parent.from + 14));
      if (CONDITIONAL.test(parent.name) && !isMain) return false;
      if (!parent.name.startsWith('Function')) continue;
      return depth < 3 && this.callsOf(parent).some((call) => this.hasRun(call, depth + 1));
    }
    return true;
  }

  /** Whether the program may exit, or the statement's function return, before it. */
  private mayBeSkipped(node: SyntaxNode): boolean {
    const isBefore = ({ to }: SyntaxNode): boolean => to <= node.from;
    const isBeside = (other: SyntaxNode): boolean => functionOf(other)?.from === functionOf(node)?.from;
    return (
      this.exits.some((exit) => isBefore(exit) || this.callsOf(functionOf(exit)).some(isBefore)) ||
      this.nodes.some((one) => /^(?:Return|Yield)/.test(one.name) && isBefore(one) && isBeside(one))
    );
  }

  private callsOf(definition: SyntaxNode | undefined): SyntaxNode[] {
    const name = this.textOf(childrenOf(definition).find((child) => child.name.startsWith('Variable')));
    return this.nodes.filter((one) => one.name === 'CallExpression' && this.textOf(one.firstChild) === name);
  }
}

function functionOf({ parent }: SyntaxNode): SyntaxNode | undefined {
  if (!parent) return undefined;
  return /Function|^Method/.test(parent.name) ? parent : functionOf(parent);
}

function childrenOf(node: SyntaxNode | undefined): SyntaxNode[] {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return childrenOf(call.getChild('ArgList') ?? undefined).filter(({ name }) => !/^\W$/.test(name));
}

function isWritten(name: SyntaxNode): boolean {
  const isTarget =
    /^(?:AssignOp|UpdateOp|Equals)$/.test(name.nextSibling?.name ?? '') && name.parent?.name !== 'ArgList';
  return (
    isTarget ||
    name.name === 'VariableDefinition' ||
    /^(?:ForStatement|ParamList|PostfixExpression)$/.test(name.parent?.name ?? '')
  );
}

/** As a list is by `items.append(x)`. */
function mayBeChanged(name: SyntaxNode): boolean {
  return name.parent?.name === 'MemberExpression' && name.parent.from === name.from;
}
