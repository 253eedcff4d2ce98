import type { Verification } from '../../core/checks/verification.js';
import type { CheckedHop } from '../../strategies/shared/hops.js';
import { figuresIn, holdsFigure } from './figures.js';

/** These pass any program that runs. Every other verifier is the operator's, and its word counts for more. */
const INTERPRETERS = ['python_interpreter', 'javascript'];
const SILENT_PASS = 'It passed and printed nothing.';

const CAN_FAIL = /^[^#\n]*?\b(?:assert|raise|throw|exit)/m;
/** What a line that can fail compares with: the 18 of `assert x == 18` or of `assert.equal(x, 18)`. */
const EXPECTED = /(?:[=!]==?|\w*equal\w*\(.*,) *(-?[\d_.]+) *(?:[,):;#]|$)/gim;
const BARE_RESULT = /^ *\$?-?\d[\d,.]*$/;
const LABELLED_RESULT = /(?:[:=]|\bis) *\$?-?\d[\d,.]*$/;

/**
 * Whether the hops support an answer. The latest check must have passed, and the answer's figures must be the ones
 * that were checked, or any passing program would vouch for any number.
 */
export function supportOf(answer: string, hops: readonly CheckedHop[], task: string, verifier: string): Verification {
  const refuse = (why: string): Verification => ({ status: 'INCONCLUSIVE', evidence: `The answer is refused: ${why}` });
  const isInterpreter = INTERPRETERS.includes(verifier);
  // A refused answer and an unreadable reply are hops too, but they undo no check.
  const checks = hops.filter(({ block }) => block !== undefined);
  if (checks.length === 0) return refuse('nothing has been checked.');
  if (checks.at(-1)?.status !== 'SUCCESS')
    return refuse('the latest check did not pass. It needs a new one that does.');
  const passed = checks.filter((hop) => hop.status === 'SUCCESS' && !(isInterpreter && isIdle(hop)));
  const standing = checks
    .slice(checks.findLastIndex(({ status }) => status !== 'SUCCESS') + 1)
    .filter((hop) => passed.includes(hop));
  if (standing.length === 0) return refuse('the latest check printed nothing and asserted nothing.');

  const checked = passed.map(({ block, evidence }) => `${block}\n${evidence}`).join('\n');
  // A proof may hold no figure at all, and then there is none to compare.
  const figures = isInterpreter || figuresIn(checked).length > 0 ? figuresIn(answer) : [];
  const unchecked = figures.filter((figure) => !holdsFigure(checked, figure));
  // An answer may repeat the task's figures, but not consist of them.
  const stray = unchecked.length === figures.length ? figures[0] : unchecked.find((one) => !holdsFigure(task, one));
  if (stray) return refuse(`no passing check holds or printed ${stray}.`);

  const isStated = (hop: CheckedHop): boolean => figures.some((figure) => holdsFigure(outcomeOf(hop), figure));
  const result = standing.map((hop) => resultOf(hop, isInterpreter)).findLast(Boolean);
  const support = figures.length > 0 && result ? standing.findLast(isStated) : standing.at(-1);
  if (!support) return refuse(`the check printed another result (${result}).`);
  return { status: 'SUCCESS', evidence: `Hop ${hops.indexOf(support) + 1} supports the answer.` };
}

/** A comment exits with 0 too. */
function isIdle({ block = '', evidence }: CheckedHop): boolean {
  return evidence === SILENT_PASS && !CAN_FAIL.test(block);
}

/** What a check printed, and the values that it would have failed without. */
function outcomeOf({ block = '', evidence }: CheckedHop): string {
  const guards = block.split('\n').filter((line) => line.length < 500 && CAN_FAIL.test(line));
  return [evidence, ...[...guards.join('\n').matchAll(EXPECTED)].map(([, value]) => value)].join('\n');
}

/** The last line of output, if it is a value. A checker's "Errors: 0" is none. */
function resultOf({ evidence }: CheckedHop, isInterpreter: boolean): string | undefined {
  const line = evidence.trim().split('\n').at(-1)?.slice(-200) ?? '';
  return BARE_RESULT.test(line) || (isInterpreter && LABELLED_RESULT.test(line)) ? line : undefined;
}
