import { createContext, Script } from 'node:vm';
import { claimOf } from './claim.js';
import { compareValues } from './compare.js';
import { finalAnswerIn, marksAnswer } from './final-answer.js';
import { type Statement, statementOf } from './statement.js';
import { allOf, anyOf, type Verdict } from './value.js';

/** An answer takes about a millisecond. Work on the event loop must end well within a heartbeat's time-out. */
const TIME_LIMIT_MS = 2000;
const CALL = new Script('work()');
const context = createContext();

/** Whether a reply's final answer is the known one. The reply may repeat figures of its `task`. */
export function matchAnswer(reply: string, known: string, task = ''): Verdict {
  return withinTimeLimit<Verdict>('unknown', () => {
    const answer = finalAnswerIn(reply);
    if (known.trim() && [reply.trim(), answer].includes(known.trim())) return 'same';
    return compareStatements(statementOf(answer, task), knownStatement(known));
  });
}

/** As `matchAnswer`, for a text that is all answer, which may open with its value and then explain it. */
export function matchClaim(answer: string, known: string, task = ''): Verdict {
  return withinTimeLimit<Verdict>('unknown', () => {
    if (answer.trim() === known.trim()) return 'same';
    return allOf(claimOf(answer, task).statements.map((one) => compareStatements(one, knownStatement(known))));
  });
}

/** A known answer may be a whole solution, as GSM8K's are. */
function knownStatement(known: string): Statement {
  return statementOf(marksAnswer(known) ? finalAnswerIn(known) : known);
}

export function compareStatements(given: Statement, known: Statement): Verdict {
  const verdict = anyOf(given.values.flatMap((value) => known.values.map((other) => compareValues(value, other))));
  if (verdict !== 'same' && given.isEvasive && !known.isEvasive) return 'different';
  // Two sentences can say the same in other words.
  return verdict === 'different' && !(isDefinite(given) && isDefinite(known)) ? 'unknown' : verdict;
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
