import { createContext, Script } from 'node:vm';
import { claimOf } from './claim.js';
import { compareValues } from './compare.js';
import { finalAnswerIn, marksAnswer } from './final-answer.js';
import { asksForOrder, inOrder } from './order.js';
import { type Statement, statementOf } from './statement.js';
import { allOf, anyOf, type Value, type Verdict } from './value.js';
import { areAtOdds } from './wording.js';

/** An answer takes about a millisecond. Work on the event loop must end well within a heartbeat's time-out. */
const TIME_LIMIT_MS = 2000;
const CALL = new Script('work()');
const context = createContext();

/** Whether a reply's final answer is the known one. The reply may repeat figures of its `task`. */
export function matchAnswer(reply: string, known: string, task = ''): Verdict {
  return withinTimeLimit<Verdict>('unknown', () => {
    const answer = finalAnswerIn(reply);
    if (known.trim() && [reply.trim(), answer].includes(known.trim())) return 'same';
    return compareStatements(statementOf(answer, task), knownStatement(known, task));
  });
}

/** As `matchAnswer`, for a text that is all answer, which may open with its value and then explain it. */
function matchClaim(answer: string, known: string, task = ''): Verdict {
  return withinTimeLimit<Verdict>('unknown', () => {
    if (answer.trim() === known.trim()) return 'same';
    return allOf(claimOf(answer, task).statements.map((one) => compareStatements(one, knownStatement(known, task))));
  });
}

/** Whether a run's result gives the known answer. An answer that `reason` has accepted is a claim, and any other a reply. */
export function matchResult(text: string, known: string, task?: string, stopReason?: string | null): Verdict {
  const isClaim = stopReason === 'verified' || stopReason === 'steps-checked';
  return (isClaim ? matchClaim : matchAnswer)(text, known, task);
}

/** A known answer may be a whole solution, as GSM8K's are. */
function knownStatement(known: string, task: string): Statement {
  const statement = statementOf(marksAnswer(known) ? finalAnswerIn(known) : known);
  return asksForOrder(task) ? inOrder(statement) : statement;
}

export function compareStatements(given: Statement, known: Statement): Verdict {
  if (given.choice && known.choice && given.choice !== known.choice) return 'different';
  if (given.detail && known.detail && compareStatements(given.detail, known.detail) === 'different') return 'different';
  const others = readingsOf(known, given);
  const verdict = anyOf(
    readingsOf(given, known).flatMap((value) =>
      others.map((other) => compareValues(value, inAskedUnit(other, value, given))),
    ),
  );
  if (verdict === 'same' && areAtOdds(given.text ?? '', known.text ?? '')) return 'different';
  if (verdict !== 'same' && given.isEvasive && !known.isEvasive) return 'different';
  // Two sentences can say the same in other words.
  return verdict === 'different' && !(isDefinite(given) && isDefinite(known)) ? 'unknown' : verdict;
}

function inAskedUnit(known: Value, given: Value, { askedUnit }: Statement): Value {
  const isBare = known.kind === 'number' && !known.unit;
  const isOfItsKind = given.kind === 'number' && askedUnit && given.unit?.measure === askedUnit.measure;
  return isBare && isOfItsKind ? { ...known, unit: askedUnit } : known;
}

/** The main part stands for the whole only beside a statement that has no parts. */
function readingsOf({ values, main }: Statement, other: Statement): Value[] {
  return main && other.values.every(({ kind }) => kind !== 'collection') ? [main] : values;
}

function isDefinite({ isClear, values }: Statement): boolean {
  return isClear || values.every(({ kind }) => kind !== 'words');
}

/** Gives `otherwise` if the work takes too long, or nests too deeply for the stack. */
export function withinTimeLimit<Result>(otherwise: Result, work: () => Result): Result {
  try {
    return CALL.runInContext(Object.assign(context, { work }), { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (error instanceof RangeError || (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      return otherwise;
    throw error;
  }
}
