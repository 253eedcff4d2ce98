import { SILENT_PASS } from '../../core/checks/verification.js';
import type { Check } from '../../core/job/activities.js';
import { assertionsIn } from './assertions.js';
import { asksForSet, inOrder } from './order.js';
import { type Statement, statementOf } from './statement.js';

/** What a check says of itself, and not of the task. */
const REMARK =
  /\b(?:ok(?:ay)?|pass(?:ed|es)?|succe(?:ss|eded)\w*|verified|confirmed|done|checked|tested|tried|holds?|qed|errors?|counterexamples?|elapsed|returned true)\b|^(?:valid|correct|good|fine|accepted|finished|complete\w*)\W*$/i;

/** What a passing check gave. */
export interface Results {
  /** The last line of its output, as it was printed and as it reads. Absent if that is no result. */
  printed?: { text: string; statement: Statement };
  /** The figure that it printed before its closing remarks. It is no result, but an answer must not differ from it. */
  beforeRemarks?: Statement;
  /** The constants that it asserted equal to computations. */
  asserted: Statement[];
  /** It printed nothing, and could not have failed. A lone comment exits with 0. */
  isEmpty: boolean;
}

/** `language` is that of an interpreter. The block of any other verifier is not read. */
export function resultsOf({ block = '', evidence }: Check, task: string, language?: string): Results {
  const { values, canFail } = language ? assertionsIn(block, language) : { values: [], canFail: true };
  const lines = linesOf(evidence);
  const text = lines.at(-1);
  const read = (line: string): Statement =>
    asksForSet(task) ? statementOf(line, task) : inOrder(statementOf(line, task));
  const statement = text === undefined ? undefined : read(text);
  const printed =
    text && statement && isResult(text, statement, language !== undefined) ? { text, statement } : undefined;
  const earlier = language && !printed ? lines.findLast((line) => !REMARK.test(line)) : undefined;
  return {
    printed,
    beforeRemarks: earlier && /\d/.test(earlier) ? read(earlier) : undefined,
    asserted: values.map((value) => statementOf(value.replace(/^(['"])(.*)\1$/, '$2').replace(/(?<=\d)n$/, ''))),
    isEmpty: text === undefined && !canFail,
  };
}

export function linesOf(evidence: string): string[] {
  return evidence === SILENT_PASS ? [] : evidence.split('\n').flatMap((line) => line.trim() || []);
}

/** "Verified: 18" has a result, and "Errors: 0" has none. Of a verifier of the user's own, only a bare value is one. */
function isResult(text: string, { isClear, values }: Statement, isInterpreter: boolean): boolean {
  if (!isInterpreter) return isClear && !REMARK.test(text) && !/\p{L}[\s:]/u.test(text);
  const isConfirmed =
    /^(?:verified|confirmed|ok)\W+\w/i.test(text) && isClear && values.some(({ kind }) => kind !== 'words');
  return isConfirmed || !REMARK.test(text);
}
