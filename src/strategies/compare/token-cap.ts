import { reserveFor } from '../../core/budget/ledger.js';
import type { StopReason } from '../../core/job/record.js';
import { byteLength, MAX_GUIDANCE_BYTES } from '../../core/limits.js';
import { type Form, instructionFor } from '../../core/replies/forms.js';
import type { Context, Question } from '../strategy.js';

/** Room for the lines that a run adds to a prompt around its guidance, and about an earlier fault. */
const CLOSING_BYTES = 1000;

/** Ends one strategy of a comparison with its best draft. The others go on. */
export class Retirement extends Error {
  constructor(readonly reason: StopReason) {
    super(reason);
  }
}

/**
 * A context that makes a call only if the most that it can use, re-asks included, fits in `tokensLeft`.
 * Calls go one at a time, so that what is left is always known.
 */
export function withTokenCap(context: Context, tokensLeft: () => number): Context {
  let previous: Promise<unknown> = Promise.resolve();
  const inTurn = (question: Question, isNeeded: boolean): Promise<unknown> => {
    previous = previous.then(async () => {
      const wanted = 1 + (question.reasks ?? context.spec.reasks);
      const tries = triesWithin(tokensLeft(), wanted, question, context);
      const answer = tries === 0 ? null : await context.tryAsk({ ...question, reasks: tries - 1 });
      if (answer === null && tries < wanted) throw new Retirement('budget');
      // To park would mean further tries after `resume`, which nothing here could count.
      if (answer === null && isNeeded) throw new Retirement('unusable-replies');
      return answer;
    });
    return previous;
  };
  return {
    ...context,
    ask: ((question: Question) => inTurn(question, true)) as Context['ask'],
    tryAsk: ((question: Question) => inTurn(question, false)) as Context['tryAsk'],
  };
}

function triesWithin(tokens: number, wanted: number, question: Question, { spec, guidanceCount }: Context): number {
  const prompt = question.prompt + instructionFor(question.form as Form, false);
  const added = CLOSING_BYTES + guidanceCount() * MAX_GUIDANCE_BYTES;
  const replyCap = Math.max(spec.maxTokens, Math.ceil(byteLength(question.asLongAs ?? '') / 2));
  let left = tokens;
  for (let tries = 0; tries < wanted; tries++) {
    // A reply that is cut off doubles the cap of the next.
    left -= reserveFor(prompt, replyCap * 2 ** tries, undefined).tokens + added;
    if (left < 0) return tries;
  }
  return wanted;
}
