// How executions begun by release 1.0 behave, which is what their histories replay against. Nothing in this folder may
// change, and no new execution runs its heuristics. To learn how a run works, read past it.

import { reserveFor } from '../../core/budget/sizing.js';
import { byteLength } from '../../core/limits.js';
import { hash } from '../../core/random.js';
import type { Form } from '../../core/replies/forms.js';
import { instructionFor } from '../../core/replies/instructions.js';
import { programIn } from '../../strategies/compare/programs.js';
import type { Question } from '../../strategies/strategy.js';
import type { Conventions } from '../conventions.js';
import { actionOf } from './actions.js';
import { givesAnswer } from './answer.js';
import { citationsOf } from './citations.js';
import { PHRASES, SIZING } from './defaults.js';
import { supportOf } from './support.js';
import { findUnusedWords } from './word-list.js';

export * as FORMAT_1_DEFAULTS from './defaults.js';

const HEURISTICS = new Map<string, (...args: never) => unknown>([
  ['judgeAnswer', supportOf],
  ['judgeCitations', citationsOf],
  ['readAction', actionOf],
  ['findUnusedWords', findUnusedWords],
  ['matchAnswer', givesAnswer],
  // Its result is only an activity's argument, which replay does not compare, so today's reader of programs will do.
  ['extractProgram', programIn],
]);

export const FORMAT_1: Conventions = {
  fixedPhrases: PHRASES,
  activityId: ({ pass, step, attempt, number }) => `pass ${pass} · ${step} · attempt ${attempt} #${number}`,
  inlineTool: (tool) => HEURISTICS.get(tool.name),
  tokenReserves(question, spec, guidanceCount) {
    const prompt = question.prompt + instructionFor(PHRASES, question.form as Form, false);
    const added = SIZING.closingBytes + guidanceCount * SIZING.guidanceBytes;
    const replyCap = Math.max(spec.maxTokens, Math.ceil(byteLength(question.asLongAs ?? '') / 2));
    return Array.from(
      { length: 1 + (question.reasks ?? spec.reasks) },
      (_, reasks) => reserveFor(SIZING, { prompt, maxTokens: replyCap * 2 ** reasks }).tokens + added,
    );
  },
};

/** The key under which format 1 saved the answer to a question of a pass that did not finish. */
export function format1AnswerKey({ step, role, prompt }: Question, guidanceCount: number): string {
  return `${step ?? role}/${guidanceCount}/${hash(prompt)}`;
}
