import { finalAnswerIn, marksAnswer, sentencesOf } from './final-answer.js';
import { partOf } from './parts.js';
import { type Statement, statementOf } from './statement.js';
import type { Value } from './value.js';

/** An answer with more words than this argues, even in one sentence. */
const LONGEST_CLAIM = 25;
const LONGEST_LIST = 500;
const OPENS_WITH_WORD = /^[^\p{L}\p{N}\\]*\p{L}{2}|^\P{L}*\p{L} ?=/u;
const LIST_MARK = /^(?:[-*•]|\d+[.)]) +/;
/** A sentence that reports the check is not the answer's own word. */
const REPORTS_CHECK =
  /^(?!.*\b(?:so|but|hence|thus|therefore|answer)\b).*\b(?:check|code|script|program|output|verifier|python|simulation|printed|confirm\w*|(?:I|we) (?:got|computed|checked|verified))\b/i;
const TAKES_BACK = /\b(?:wait|actually|but|however|wrong|incorrect|mistake|error|not|instead|doubt)\b|n['’]t\b|^no\b/i;
const ASKS_FOR_PROOF = /\b(?:prove|proof)\b|^\W*why\b|^[^?]*\b(?:show|explain|justify|derive|demonstrate)\b[^?]*$/i;
const ASKS_FOR_VALUE = /\b(?:find|compute|calculate|determine|solve|how (?:many|much)|what|who)\b/i;
const OPENS_PROOF = /^\W*(?:proof|suppose|assume|let|base case|claim|theorem|for (?:a |the sake of )?contradiction)\b/i;
const CLOSES_PROOF = /\b(?:contradict\w*|induction|qed|proves?|proof)\b|[∎□]/i;

/** What a proposed answer says. */
export interface Claim {
  /** Each place where it states its value: a list, or its opening and its conclusion. */
  statements: Statement[];
  /** It is a proof or an explanation, and not only a value. */
  isArgument: boolean;
  /** It argues for a proposition, so its figures are steps. Any other argument explains a value. */
  isProof: boolean;
}

export function claimOf(answer: string, task: string): Claim {
  const sentences = sentencesOf(answer);
  const list = listOf(answer);
  const isArgument = !list && (sentences.length > 1 || answer.split(/\s+/).length > LONGEST_CLAIM);
  if (list || !isArgument)
    return {
      statements: [list ?? statementOf(marksAnswer(answer) ? finalAnswerIn(answer) : answer, task)],
      isArgument,
      isProof: false,
    };
  const isProof =
    (ASKS_FOR_PROOF.test(task) && !ASKS_FOR_VALUE.test(task)) ||
    (OPENS_PROOF.test(answer) && CLOSES_PROOF.test(answer));
  // "18, because…" opens with its value. "Suppose that x = 2" and "Proof." do not.
  const [first = ''] = sentences;
  const opening = statementOf(first, task);
  const opensWithValue = opening.isClear && (opening.values[0]?.kind === 'truth' || !OPENS_WITH_WORD.test(first));
  if (opensWithValue && !marksAnswer(answer)) return { statements: [opening], isArgument, isProof };
  const conclusion = isProof || marksAnswer(answer) ? undefined : conclusionOf(sentences, task);
  const closing = conclusion ?? statementOf(finalAnswerIn(answer), task);
  return { statements: [...(opensWithValue ? [opening] : []), closing], isArgument, isProof };
}

/** The last sentence that states a figure or takes one back. What follows it is comment. */
function conclusionOf(sentences: string[], task: string): Statement | undefined {
  const own = sentences.filter((sentence) => !REPORTS_CHECK.test(sentence) || TAKES_BACK.test(sentence));
  const statesValue = (sentence: string): boolean =>
    /\d/.test(sentence) || statementOf(sentence, task).values.some(({ kind }) => kind !== 'words');
  const last = own.findLast((sentence) => TAKES_BACK.test(sentence) || statesValue(sentence));
  const sentence = last ?? own.findLast((one) => statementOf(one, task).isClear);
  return sentence === undefined ? undefined : statementOf(sentence, task);
}

/** The values of one kind that end these lines, one to a line, if there are several. */
export function closingList(lines: string[]): Statement | undefined {
  const items: Value[] = [];
  for (const line of lines.slice(-LONGEST_LIST).toReversed()) {
    const text = line.replace(LIST_MARK, '');
    const name = partOf(text)?.name;
    const whole = statementOf(text);
    // In a list, the letter of "A: knave" is a label, and no choice.
    const { isClear, values } = (name && whole.choice && whole.detail) || whole;
    const [value] = values;
    if (!isClear || !value || value.kind !== (items[0] ?? value).kind) break;
    items.unshift({ name, ...value });
  }
  return items.length > 1 ? { values: [{ kind: 'collection', form: 'array', items }], isClear: true } : undefined;
}

function listOf(answer: string): Statement | undefined {
  const lines = answer.split('\n').flatMap((line) => line.trim() || []);
  const list = closingList(lines);
  const [value] = list?.values ?? [];
  return value?.kind === 'collection' && value.items.length === lines.length ? list : undefined;
}
