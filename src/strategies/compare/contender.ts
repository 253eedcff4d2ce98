import { addUsage, totalTokens, type Usage, usageSince } from '../../core/budget/usage.js';
import type { Draft, StopReason } from '../../core/job/record.js';
import type { Warning } from '../../core/job/warnings.js';
import type { RunSpec } from '../../core/settings/settings.js';
import type { Context, Question, Step, Strategy } from '../strategy.js';
import { toolMethods } from '../tools.js';
import { contenderSpec } from './spec.js';
import { ContenderStopped, withTokenCap } from './token-cap.js';

/** One strategy's progress on one task. */
export interface Contender {
  strategy: string;
  /** Its own pass to run next; 0 is its start. */
  next: number;
  /** Dropped once it has stopped. */
  state?: unknown;
  best: Draft;
  /** Without the shared first draft. */
  usage: Usage;
  stopReason?: StopReason;
  /** Its latest step's, which are given when it stops. */
  warnings?: Warning[];
}

/** Takes a contender one step on. `mark` is the run's usage when the step before ended. */
export async function advance(
  run: Context,
  strategy: Strategy,
  contender: Contender,
  mark: Usage,
): Promise<{ contender: Contender } & Pick<Step<unknown>, 'summary' | 'detail'>> {
  const usage = (): Usage => addUsage(contender.usage, usageSince(mark, run.usage()));
  const own = ownContext(run, contenderSpec(run.spec, strategy), contender.next, usage);
  const { sameTokens } = run.spec;
  const context = sameTokens === undefined ? own : withTokenCap(own, () => sameTokens - totalTokens(usage()));
  try {
    const { state, best, stop, summary, detail, warnings } = await (contender.next === 0
      ? strategy.start(startingFrom(contender.best, context))
      : strategy.pass(context, contender.state));
    const stopReason = stop ?? (contender.next >= own.spec.maxPasses ? 'max-passes' : undefined);
    if (stopReason) warnings?.forEach(own.warn);
    const progress = { next: contender.next + 1, best: best ?? contender.best, usage: usage() };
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

function ownContext(run: Context, spec: RunSpec, pass: number, usage: () => Usage): Context {
  const { strategy } = spec;
  const named = <Asked extends Question>(question: Asked): Asked => ({
    reasks: spec.reasks,
    ...question,
    step: `${strategy} · ${question.step ?? question.role}`,
  });
  return {
    ...run,
    spec,
    pass,
    ask: (question) => run.ask(named(question)),
    tryAsk: (question) => run.tryAsk(named(question)),
    check: (text, name) => run.check(text, `${strategy} · ${name}`),
    ...toolMethods((tool, args, label = tool.name) => run.useTool(tool, args, `${strategy} · ${label}`)),
    keep: () => {},
    keepOutput: () => {},
    warn: (warning) =>
      run.warn(warning && { code: `${strategy}:${warning.code}`, message: `${strategy}: ${warning.message}` }),
    usage,
  };
}

/** The shared first draft keeps its failures. A given draft counts as a source of facts, so a second check would pass its claims. */
function startingFrom(first: Draft, context: Context): Context {
  const { claims, ...checks } = context.spec.checks;
  return {
    ...context,
    spec: { ...context.spec, draft: first.text, checks },
    check: async (text, name) => (text === first.text ? first.failures : context.check(text, name)),
  };
}
