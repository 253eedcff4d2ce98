import { SILENT_PASS, type Verification } from '../../core/verification.js';
import { figuresIn, holdsFigure } from './figures.js';
import type { CheckedHop } from './hops.js';

/** Output whose last line is a value, alone or after a label. */
const ENDS_IN_A_RESULT = /(?:^|[:=]|\bis) *\$?-?\d[\d,.]*$/;
const CAN_FAIL = /^[^#\n]*?\b(?:assert|raise|throw|exit)/m;

/**
 * Whether the hops support an answer. The latest must have passed, and the answer's figures must be the ones that were
 * checked, or any passing program would vouch for any number.
 */
export function supportOf(answer: string, hops: readonly CheckedHop[], task: string, language = 'text'): Verification {
  const refuse = (why: string): Verification => ({ status: 'INCONCLUSIVE', evidence: `The answer is refused: ${why}` });
  const latest = hops.at(-1);
  if (!latest) return refuse('nothing has been checked.');
  if (latest.status !== 'SUCCESS') return refuse('the latest hop did not pass. It needs a new check that does.');
  // A comment exits with 0 too. A proof checker, though, is silent when it is content.
  if (
    ['python', 'javascript'].includes(language) &&
    latest.evidence === SILENT_PASS &&
    !CAN_FAIL.test(latest.block ?? '')
  ) {
    return refuse('the latest check printed nothing and asserted nothing.');
  }

  const passed = hops.filter(({ status }) => status === 'SUCCESS');
  const checked = passed.map(({ block, evidence }) => `${block}\n${evidence}`).join('\n');
  const figures = figuresIn(answer);
  const unchecked = figures.filter((figure) => !holdsFigure(checked, figure));
  // An answer may repeat the task's figures, but not consist of them.
  const stray = unchecked.length === figures.length ? figures[0] : unchecked.find((one) => !holdsFigure(task, one));
  if (stray) return refuse(`no passing check holds or printed ${stray}.`);

  const lastLine = latest.evidence.trim().split('\n').at(-1)?.slice(-200) ?? '';
  const isPrinted = figures.some((figure) => holdsFigure(latest.evidence, figure));
  if (figures.length > 0 && !isPrinted && ENDS_IN_A_RESULT.test(lastLine)) {
    return refuse(`the latest check printed another result (${lastLine}).`);
  }
  return { status: 'SUCCESS', evidence: `Hop ${hops.length} supports the answer.` };
}
