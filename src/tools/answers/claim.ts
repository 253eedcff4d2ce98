import { finalAnswerIn, marksAnswer, sentencesOf } from './final-answer.js';
import { type Statement, statementOf } from './statement.js';
import type { Value } from './value.js';

/** An answer with more words than this argues, even in one sentence. */
const LONGEST_CLAIM = 25;
const LONGEST_LIST = 500;
const OPENS_WITH_WORD = /^[^\p{L}\p{N}\\]*\p{L}{2}|^\P{L}*\p{L} ?=/u;
const LIST_MARK = /^(?:[-*•]|\d+[.)]) +/;

/** What a proposed answer says. */
export interface Claim {
  /** Each place where it states its value: a list, or its opening and its conclusion. */
  statements: Statement[];
  /** It is a proof or an explanation, and not only a value. */
  isArgument: boolean;
}

export function claimOf(answer: string, task: string): Claim {
  const sentences = sentencesOf(answer);
  const list = listOf(answer);
  const isArgument = !list && (sentences.length > 1 || answer.split(/\s+/).length > LONGEST_CLAIM);
  if (list || !isArgument)
    return {
      statements: [list ?? statementOf(marksAnswer(answer) ? finalAnswerIn(answer) : answer, task)],
      isArgument,
    };
  // "18, because…" opens with its value. "Suppose that x = 2" and "Proof." do not.
  const [first = ''] = sentences;
  const opening = statementOf(first, task);
  const opensWithValue = opening.isClear && (opening.values[0]?.kind === 'truth' || !OPENS_WITH_WORD.test(first));
  if (opensWithValue && !marksAnswer(answer)) return { statements: [opening], isArgument };
  return { statements: [...(opensWithValue ? [opening] : []), statementOf(finalAnswerIn(answer), task)], isArgument };
}

/** The values of one kind that end these lines, one to a line, if there are several. */
export function closingList(lines: string[]): Statement | undefined {
  const items: Value[] = [];
  for (const line of lines.slice(-LONGEST_LIST).toReversed()) {
    const { isClear, values } = statementOf(line.replace(LIST_MARK, ''));
    const [value] = values;
    if (!isClear || !value || value.kind !== (items[0] ?? value).kind) break;
    items.unshift(value);
  }
  return items.length > 1 ? { values: [{ kind: 'collection', form: 'array', items }], isClear: true } : undefined;
}

function listOf(answer: string): Statement | undefined {
  const lines = answer.split('\n').flatMap((line) => line.trim() || []);
  const list = closingList(lines);
  const [value] = list?.values ?? [];
  return value?.kind === 'collection' && value.items.length === lines.length ? list : undefined;
}
