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
const OBJECTS = /\b(?:wrong|incorrect|invalid|inconsistent|differ\w*|mismatch|failed)\b/i;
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
    const claim = claimOf(answer, task);
    // From a verifier of the user's own, "true" is only its pass, unless the answer is a yes or a no.
    const isYesOrNo = claim.statements.some(({ values }) => values[0]?.kind === 'truth');
    const hasResult = passed.some(({ printed }) => printed && (isYesOrNo || !isTrue(printed.statement)));
    return language || hasResult
      ? supportOfResults(answer, claim, passed)
      : supportOfOwnVerifier(answer, checks, task, latest);
  });
}

function supportOfResults(answer: string, claim: Claim, passed: Passed[]): Support {
  // A later result corrects an earlier one, so only the latest counts.
  const deciding = passed.findLast((check) => givesResult(check, answer, claim));
  const verdict = deciding ? verdictOf(answer, claim, deciding) : 'unknown';
  const since = passed.slice(deciding ? passed.indexOf(deciding) + Number(verdict === 'same') : 0);
  const printed = (deciding ?? passed.findLast((check) => check.printed))?.printed;
  const gave = printed ? `the check gave "${excerpt(printed.text, 200)}"` : 'the check printed no result';
  const denial = (verdict === 'same' ? since : passed).find(({ hop }) => isDeniedBy(hop, answer));
  if (verdict === 'different' || denial) {
    const line =
      denial && verdict !== 'different'
        ? linesOf(denial.hop.evidence).at(-1)
        : (printed?.text ?? deciding?.beforeRemarks?.text);
    const found = line ? `the check gave "${excerpt(line, 200)}"` : 'the check asserted another value';
    return refusal(`${found}, and the answer differs. ${SAY_THE_RESULT}`);
  }
  // "Yes" and a proof of it is more than the check has shown.
  const provesTruth =
    claim.isArgument && claim.statements.every(({ values }) => values[0]?.kind === 'truth') && answer.length > 200;
  if (verdict === 'same' && !provesTruth)
    return { status: 'SUCCESS', evidence: `Hop ${deciding?.number} gave the answer.` };
  if (verdict !== 'same' && needsResult(answer, claim, printed?.statement))
    return refusal(`${gave}, so the answer cannot be compared with it. ${SAY_THE_RESULT}`);
  return {
    status: 'SUCCESS',
    isArgument: true,
    evidence: `Hop ${passed.at(-1)?.number} passed, and the answer is an argument that code cannot compare with it.`,
  };
}

/** A check that only approves, with True or in words, leaves an earlier result standing. */
function givesResult(check: Passed, answer: string, claim: Claim): boolean {
  const { printed, asserted, beforeRemarks } = check;
  const isFigure = claim.statements.every((statement) => !isWords(statement));
  const approves = (result: Statement): boolean =>
    isTrue(result) ||
    (isFigure &&
      isWords(result) &&
      !DENIES.test(result.text ?? '') &&
      !OBJECTS.test(result.text ?? '') &&
      !/\d/.test(result.text ?? ''));
  const results = [printed?.statement ?? [], asserted].flat();
  const verdict = verdictOf(answer, claim, check);
  return !results.every(approves) || (verdict !== 'unknown' && (results.length > 0 || beforeRemarks !== undefined));
}

/** A value can be checked, and so can any claim but a proof where there is a result to state. */
function needsResult(answer: string, { statements, isArgument, isProof }: Claim, printed?: Statement): boolean {
  if (isProof) return statements.some((statement) => statement.isClear && isNumber(statement));
  if (isArgument) {
    const isAffirmed = printed && isTrue(printed) && !DENIES.test(sentencesOf(answer)[0] ?? '');
    return statements.some(isNumber) || (printed !== undefined && !isAffirmed);
  }
  return (
    printed !== undefined ||
    statements.some((one) => one.isClear || (one.isEvasive && /\d/.test(answer)) || !isWords(one))
  );
}

function isNumber({ values }: Statement): boolean {
  return values[0]?.kind === 'number';
}

function isWords({ values }: Statement): boolean {
  return values.every(({ kind }) => kind === 'words');
}

function isTrue({ values: [value] }: Statement): boolean {
  return value?.kind === 'truth' && value.isTrue;
}

function verdictOf(answer: string, { statements, isArgument, isProof }: Claim, check: Passed): Verdict {
  const { printed, beforeRemarks, asserted, hop } = check;
  if (printed?.text === answer.trim()) return 'same';
  // A search that finds nothing contradicts no proof.
  if (isProof && printed?.statement.values.some((one) => one.kind === 'collection' && one.items.length === 0))
    return 'unknown';
  const outputs = [printed?.statement ?? [], closingList(linesOf(hop.evidence)) ?? []].flat();
  // Beside a printed value or objection, assertions are of the steps that led to it.
  const isDecisive = printed && (isWords(printed.statement) ? OBJECTS.test(printed.text) : !isTrue(printed.statement));
  const verdicts = statements.map((statement) => {
    const against = (results: Statement[]): Verdict =>
      anyOf(results.map((result) => compareStatements(statement, result)));
    const byOutput = beforeRemarks && against([beforeRemarks]) === 'different' ? 'different' : against(outputs);
    const verdict = byOutput !== 'unknown' || isDecisive ? byOutput : against(asserted);
    if (!isArgument || statement.isClear || verdict === 'same') return verdict;
    // An argument's assertions are of its steps, and its conclusion may be in other words than the output.
    return isNumber(statement) ? byOutput : 'unknown';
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
