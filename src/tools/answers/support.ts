import type { Check, Support } from '../../core/job/activities.js';
import { CASE_RUNNERS } from '../../core/settings/tests.js';
import { figuresIn, figureText, holdsFigure } from '../../core/text/figures.js';
import { excerpt } from '../../core/text/quoting.js';
import { type Claim, claimOf, closingList } from './claim.js';
import { sentencesOf } from './final-answer.js';
import { compareStatements, withinTimeLimit } from './match.js';
import { linesOf, type Results, resultsOf } from './results.js';
import type { Statement } from './statement.js';
import { allOf, anyOf, type Verdict } from './value.js';

const DENIES = /\b(?:no|not|never|none|cannot|impossible|false|contradict\w*)\b|n['’]t\b/i;
const FOUND_FAULT = /\b(?:counterexamples?|fail(?:s|ed|ures?)?|mismatch\w*)\b/i;
const FOUND_NONE = /\b(?:no|none|false|without)\b|^0 |[:=] ?(?:0|\[\])$|\b0 (?:counter|fail|mis)/i;
const SAY_THE_RESULT =
  "Give the check's result as the answer, or make a check that prints the answer on its last line.";

type Passed = Results & { hop: Check; number: number };

/** Whether the hops support an answer: it must be the result that a passing check gave, or an argument that none contradicts. */
export function supportOf(answer: string, hops: readonly Check[], task: string, verifier: string): Support {
  // A refused answer and an unreadable reply are hops too, but they undo no check.
  const checks = hops.filter(({ block }) => block !== undefined);
  if (checks.length === 0) return refusal('nothing has been checked.');
  if (checks.at(-1)?.status !== 'SUCCESS')
    return refusal('the latest check did not pass. It needs a new one that does.');
  const language = [...CASE_RUNNERS].find(([, name]) => name === verifier)?.[0];
  return withinTimeLimit(refusal(`it is too complex to compare. ${SAY_THE_RESULT}`), () => {
    const passed = checks
      .slice(checks.findLastIndex(({ status }) => status !== 'SUCCESS') + 1)
      .map((hop) => ({ ...resultsOf(hop, task, language), hop, number: hops.indexOf(hop) + 1 }))
      .filter(({ isEmpty }) => !isEmpty);
    const latest = passed.at(-1);
    if (!latest) return refusal('the latest check printed nothing and asserted nothing.');
    if (!language && !passed.some(({ printed }) => printed)) return supportOfOwnVerifier(answer, checks, task, latest);
    return supportOfResults(answer, claimOf(answer, task), passed);
  });
}

function supportOfResults(answer: string, claim: Claim, passed: Passed[]): Support {
  const verdicts = passed.map((check) => verdictOf(claim, check));
  const agreeing = passed[verdicts.lastIndexOf('same')];
  // "Yes" and a proof of it is more than the check has shown.
  const isProof =
    claim.isArgument && claim.statements.every(({ values }) => values[0]?.kind === 'truth') && answer.length > 200;
  if (agreeing && !isProof) return { status: 'SUCCESS', evidence: `Hop ${agreeing.number} gave the answer.` };

  const printed = passed.findLast((check) => check.printed)?.printed;
  const gave = printed ? `the check gave "${excerpt(printed.text, 200)}"` : 'the check printed no result';
  if (!agreeing && (verdicts.includes('different') || passed.some(({ hop }) => isDeniedBy(hop, answer))))
    return refusal(`${printed ? gave : 'the check asserted another value'}, and the answer differs. ${SAY_THE_RESULT}`);
  // A value can be checked, and so can a short claim where there is a result to state.
  const statesValue = claim.statements.some(
    ({ values, isClear, isEvasive }) =>
      isClear || (!claim.isArgument && isEvasive && /\d/.test(answer)) || values.some(({ kind }) => kind !== 'words'),
  );
  if (!agreeing && (claim.isArgument ? statesValue && claim.statements.some(isNumber) : statesValue || printed))
    return refusal(`${gave}, so the answer cannot be compared with it. ${SAY_THE_RESULT}`);
  return {
    status: 'SUCCESS',
    isArgument: true,
    evidence: `Hop ${passed.at(-1)?.number} passed, and the answer is an argument that code cannot compare with it.`,
  };
}

function isNumber({ values, isClear }: Statement): boolean {
  return isClear && values[0]?.kind === 'number';
}

function verdictOf({ statements, isArgument }: Claim, { printed, asserted, hop }: Passed): Verdict {
  const outputs = [printed?.statement ?? [], closingList(linesOf(hop.evidence)) ?? []].flat();
  const verdicts = statements.map((statement) => {
    const against = (results: Statement[]): Verdict =>
      anyOf(results.map((result) => compareStatements(statement, result)));
    const [byOutput, byAssertion] = [against(outputs), against(asserted)];
    if (!isArgument || statement.isClear || [byOutput, byAssertion].includes('same'))
      return anyOf([byOutput, byAssertion]);
    // An argument's assertions are of its steps, and its conclusion may be in other words than the output.
    return statement.values[0]?.kind === 'number' ? byOutput : 'unknown';
  });
  return allOf(verdicts);
}

/** A check that ends on False supports only an answer that denies something, and a counterexample only one that names it. */
function isDeniedBy({ evidence }: Check, answer: string): boolean {
  const line = linesOf(evidence).at(-1) ?? '';
  if (FOUND_FAULT.test(line) && !FOUND_NONE.test(line)) {
    const figures = figuresIn(line);
    return figures.length === 0 || !figures.every((figure) => holdsFigure(answer, figure));
  }
  return /\bfalse\W*$/i.test(line) && !DENIES.test(sentencesOf(answer).slice(-3).join(' '));
}

/** Its pass is the proof. The answer's figures must still be those that it was given or printed, if there are any. */
function supportOfOwnVerifier(answer: string, checks: Check[], task: string, latest: Passed): Support {
  const passed = checks.filter(({ status }) => status === 'SUCCESS');
  const checked = passed.map(({ block, evidence }) => `${block}\n${evidence}`).join('\n');
  const figures = figuresIn(checked).length > 0 ? figuresIn(answer) : [];
  const unchecked = figures.filter((figure) => !holdsFigure(checked, figure));
  // An answer may repeat the task's figures, but not consist of them.
  const unsupported =
    unchecked.length === figures.length ? figures[0] : unchecked.find((one) => !holdsFigure(task, one));
  if (unsupported) return refusal(`no passing check holds or printed ${figureText(unsupported)}.`);
  return { status: 'SUCCESS', evidence: `Hop ${latest.number} supports the answer.` };
}

function refusal(why: string): Support {
  return { status: 'INCONCLUSIVE', evidence: `The answer is refused: ${why}` };
}
