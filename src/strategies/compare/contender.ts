import { addUsage, NO_USAGE, totalTokens, type Usage, usageSince } from '../../core/budget/usage.js';
import type { Draft, StopReason } from '../../core/job/record.js';
import type { Warning } from '../../core/job/warnings.js';
import type { Context, Question, Step } from '../strategy.js';
import { toolMethods } from '../tools.js';
import { type Side, sideSpec } from './spec.js';
import { ContenderStopped, withTokenCap } from './token-cap.js';

/** One side's progress on one task. */
export interface Contender {
  /** The side's name. */
  strategy: string;
  /** Its own pass to run next; 0 is its start. */
  next: number;
  /** Dropped once it has stopped. */
  state?: unknown;
  best: Draft;
  /** Without its first draft. */
  usage: Usage;
  /** That of its first draft, unless it shares the first side's. */
  firstUsage?: Usage;
  stopReason?: StopReason;
  /** Its latest step's, which are given when it stops. */
  warnings?: Warning[];
}

/** Takes a contender one step on. `mark` is the run's usage when the step before ended. */
export async function advance(
  run: Context,
  side: Side,
  contender: Contender,
  mark: Usage,
): Promise<{ contender: Contender } & Pick<Step<unknown>, 'summary' | 'detail'>> {
  const usage = (): Usage => addUsage(contender.usage, usageSince(mark, run.usage()));
  const { strategy } = side;
  const own = ownContext(run, side, contender.next, usage);
  const { sameTokens } = run.spec;
  const context = sameTokens === undefined ? own : withTokenCap(own, () => sameTokens - totalTokens(usage()));
  try {
    const { state, best, stop, summary, detail, warnings } = await (contender.next === 0
      ? strategy.start(startingFrom(contender.best, context))
      : strategy.pass(context, contender.state));
    const stopReason = stop ?? (contender.next >= own.spec.maxPasses ? 'max-passes' : undefined);
    if (stopReason) warnings?.forEach(own.warn);
    // A method that gives an answer never reads the first draft, which then counts only if it has no answer of its own.
    const firstUsage = best && strategy.output === 'answer' ? NO_USAGE : contender.firstUsage;
    const progress = {
      next: contender.next + 1,
      best: best ?? contender.best,
      usage: usage(),
      firstUsage,
    };
    return {
      contender: { strategy: contender.strategy, ...progress, ...(stopReason ? { stopReason } : { state, warnings }) },
      summary,
      detail,
    };
  } catch (error) {
    if (!(error instanceof ContenderStopped)) throw error;
    contender.warnings?.forEach(own.warn);
    return {
      contender: { ...contender, state: undefined, usage: usage(), stopReason: error.reason },
      summary: { outcome: error.reason === 'budget' ? 'stopped at the token cap' : 'stopped by unusable replies' },
    };
  }
}

/** The context in which a side's first draft is written. Strategies have one draft for all, which is the run's. */
export function draftingContext(run: Context, side: Side): Context {
  return run.spec.arms ? ownContext(run, side, 0, run.usage) : run;
}

function ownContext(run: Context, side: Side, pass: number, usage: () => Usage): Context {
  const spec = sideSpec(run.spec, side);
  const arm = run.spec.arms?.[side.name];
  const named = <Asked extends Question>(question: Asked): Asked => ({
    reasks: spec.reasks,
    ...question,
    arm,
    step: `${side.name} · ${question.step ?? question.role}`,
  });
  return {
    ...run,
    spec,
    pass,
    ask: (question) => run.ask(named(question)),
    tryAsk: (question) => run.tryAsk(named(question)),
    tokenReserves: (question) => run.tokenReserves({ ...question, arm }),
    check: (text, name) => run.check(text, `${side.name} · ${name}`),
    ...toolMethods((tool, args, label = tool.name) => run.useTool(tool, args, `${side.name} · ${label}`)),
    keep: () => {},
    keepOutput: () => {},
    warn: (warning) =>
      run.warn(warning && { code: `${side.name}:${warning.code}`, message: `${side.name}: ${warning.message}` }),
    usage,
  };
}

/** The first draft keeps its failures. A given draft counts as a source of facts, so a second check would pass its claims. */
function startingFrom(first: Draft, context: Context): Context {
  const { claims, ...checks } = context.spec.checks;
  return {
    ...context,
    spec: { ...context.spec, draft: first.text, checks },
    check: async (text, name) => (text === first.text ? first.failures : context.check(text, name)),
  };
}
