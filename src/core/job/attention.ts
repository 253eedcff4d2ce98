import { MOST_LOST, NOT_REVISED, ORIGINAL_KEPT } from '../advice/outcome-warnings.js';
import { describeDecision } from '../review/decision.js';
import { type RunResult, succeeded, wasCutShort } from './record.js';

/** The warnings that speak of the result itself. The others speak of the method, the model or the bill. */
const ABOUT_THE_RESULT = [
  ORIGINAL_KEPT,
  NOT_REVISED,
  MOST_LOST,
  'made-worse',
  'input-changed',
  'unreadable-feedback',
  'steps-checked',
];

/** Why a person should look at a result before using it. Empty if there is no reason. */
export function reasonsToLook(result: RunResult & { correct?: boolean }): string[] {
  const { error, failedChecks = [], warnings, text, stopReason, review } = result;
  if (isAccepted(result)) return [];
  return [
    review?.decision === 'rejected' && `It was ${describeDecision(review)}`,
    error,
    !error && !succeeded(result) && text === null && 'There is no result.',
    result.correct === false && text !== null && 'It does not match its known answer.',
    wasCutShort(result) && `It was cut short (${stopReason}).`,
    ...failedChecks.map(({ message }) => message),
    ...warnings.filter(({ code }) => ABOUT_THE_RESULT.includes(code)).map(({ message }) => message),
  ].filter((reason) => typeof reason === 'string');
}

export function isAccepted(result: RunResult | null): boolean {
  return result?.review?.decision === 'accepted';
}
