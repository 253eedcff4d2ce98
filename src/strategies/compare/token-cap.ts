import type { StopReason } from '../../core/job/record.js';
import type { Context, Question } from '../strategy.js';

/** Ends one strategy of a comparison with its best draft. The others go on. */
export class ContenderStopped extends Error {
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
      const reserves = await context.tokenReserves({ reasks: context.spec.reasks, ...question });
      const tries = triesWithin(tokensLeft(), reserves);
      const answer = tries === 0 ? null : await context.tryAsk({ ...question, reasks: tries - 1 });
      if (answer === null && tries < reserves.length) throw new ContenderStopped('budget');
      // To park would mean further tries after `resume`, which nothing here could count.
      if (answer === null && isNeeded) throw new ContenderStopped('unusable-replies');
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

function triesWithin(tokens: number, reserves: number[]): number {
  let left = tokens;
  for (const [tries, reserve] of reserves.entries()) {
    left -= reserve;
    if (left < 0) return tries;
  }
  return reserves.length;
}
