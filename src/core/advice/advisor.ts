import { InputError } from '../errors.js';
import { TIERS, type Tier, tierOf } from './model-tiers.js';

export const TASK_KINDS = ['open', 'technical', 'template'] as const;

export type Situation = {
  /** The author model's tier. It overrides `model`. */
  tier?: Tier;
  model?: string;
  /** The user's own tiers, by model name. */
  tiers?: Record<string, Tier>;
  /** Tests or a solver can tell a right answer from a wrong one. */
  verifiable?: boolean;
  solvedFirstTry?: boolean;
  /** The task fixes its facts, deliverable, structure or change items. A word count alone does not. */
  constrained?: boolean;
  /** Default: open. */
  kind?: (typeof TASK_KINDS)[number];
  /** The task has named criteria to score against. */
  rubric?: boolean;
  maxCalls?: number;
};

interface Method {
  /** Model calls of a typical run. The figures for the tournament and for critique-and-revise are the paper's. */
  calls: { min: number; max: number };
  /** With fewer calls than this, the method cannot finish. */
  floor: number;
  /** Whether a panel of judges chooses its result. */
  hasJudges: boolean;
}

const METHODS = {
  single: { calls: { min: 1, max: 1 }, floor: 1, hasJudges: false },
  code: { calls: { min: 1, max: 6 }, floor: 1, hasJudges: false },
  // The floor is a first draft and one round: feedback, rewrite and feedback again.
  'self-refine': { calls: { min: 2, max: 8 }, floor: 4, hasJudges: false },
  'critique-revise': { calls: { min: 30, max: 31 }, floor: 3, hasJudges: false },
  // The floor is a first draft and the two passes of six calls that convergence needs.
  autoreason: { calls: { min: 60, max: 90 }, floor: 13, hasJudges: true },
} satisfies Record<string, Method>;

type Choice = { strategy: keyof typeof METHODS; reason: string };

export type Advice = Choice & {
  calls: { min: number; max: number };
  /** Absent where the advice holds at every tier. */
  tier?: Tier;
  /** Which model should judge. Only for the tournament. */
  judges?: string;
  alternative?: Choice;
};

/** Under this many calls, a task with a rubric gets Self-Refine, since the other methods would end early. */
const SMALL_BUDGET = METHODS['critique-revise'].calls.min;

const JUDGES: Record<Exclude<Tier, 'weak'>, string> = {
  mid: 'Give --judge-model a stronger model, such as Sonnet 4. The author can judge too, for a smaller gain.',
  strong: "The author's own model judges well at this tier.",
  frontier: "The author's own model judges well, as long as the scope stays fixed.",
};

/** The decision tree of the Autoreason paper, with Self-Refine for small budgets. */
export function advise(situation: Situation): Advice {
  validate(situation);
  const atAnyTier = chooseByTask(situation);
  if (atAnyTier) return withCost(atAnyTier, situation);

  const tier = requireTier(situation);
  if (tier === 'weak') {
    const reason =
      'A weak model writes candidates too alike to choose among, so a single pass is best. ' +
      'Spend the effort on the prompt, or on a stronger author.';
    return { ...withCost({ strategy: 'single', reason }, situation), tier };
  }
  const { maxCalls = Infinity } = situation;
  const byRubric = chooseByRubric(tier, situation);
  const prefersRubric = byRubric && maxCalls < SMALL_BUDGET;
  const choice = prefersRubric ? byRubric : fitToBudget(chooseByTier(tier, situation), maxCalls);
  const advice: Advice = { ...withCost(choice, situation), tier };
  if (METHODS[choice.strategy].hasJudges) advice.judges = JUDGES[tier];
  if (byRubric && !prefersRubric) advice.alternative = byRubric;
  return advice;
}

function chooseByTask({ verifiable, solvedFirstTry, kind }: Situation): Choice | undefined {
  if (verifiable && solvedFirstTry) {
    return { strategy: 'single', reason: 'The first try already passes, so a single pass is best.' };
  }
  if (verifiable) {
    const reason =
      'Tests can judge this task: code analyses each failure before it revises, and stops by itself ' +
      'when the first try passes. For maths, use the reason command.';
    return { strategy: 'code', reason };
  }
  if (kind === 'template') {
    const reason = 'A template has one right structure and little to decide, so a single pass is best at any tier.';
    return { strategy: 'single', reason };
  }
  return undefined;
}

function chooseByTier(tier: Exclude<Tier, 'weak'>, { kind, constrained }: Situation): Choice {
  if (tier === 'mid') {
    const reason =
      'Mid-tier models gain most from the tournament: with Haiku 3.5 it won all 3 tasks in the paper, ' +
      'while unjudged revision made the text worse.';
    return { strategy: 'autoreason', reason };
  }
  if (tier === 'strong' && kind === 'technical') {
    const reason = 'With a strong model, critique-and-revise beat the tournament on concrete technical tasks.';
    return { strategy: 'critique-revise', reason };
  }
  if (tier === 'strong') {
    const reason = 'An open task has trade-offs for judges to weigh: with Sonnet 4 the tournament won 3 of 5 tasks.';
    return { strategy: 'autoreason', reason };
  }
  if (constrained) {
    const reason =
      'A fixed scope lets a frontier model converge: with Sonnet 4.6 the tournament won 2 of 3 such tasks.';
    return { strategy: 'autoreason', reason };
  }
  const drifts = 'With a frontier model and no fixed scope the tournament drifts, and came last in the paper.';
  return kind === 'technical'
    ? { strategy: 'critique-revise', reason: `${drifts} Critique-and-revise suits concrete requirements.` }
    : { strategy: 'single', reason: `${drifts} A single pass is best, unless you fix the scope.` };
}

function chooseByRubric(tier: Tier, { rubric, maxCalls = Infinity }: Situation): Choice | undefined {
  const strategy = 'self-refine';
  if (!rubric || maxCalls < METHODS[strategy].floor) return undefined;
  const caution = tier === 'mid' ? ' A mid-tier model can harm its own text, so add checks.' : '';
  return { strategy, reason: `The task has a rubric, and Self-Refine needs only a few calls.${caution}` };
}

function fitToBudget(choice: Choice, maxCalls: number): Choice {
  const { strategy } = choice;
  const { floor, calls } = METHODS[strategy];
  if (maxCalls < floor) {
    const reason =
      `${strategy} would suit this task but needs at least ${floor} calls, ` +
      `so a single pass is best within ${maxCalls}.`;
    return { strategy: 'single', reason };
  }
  if (maxCalls >= calls.min) return choice;
  return { strategy, reason: `${choice.reason} A budget of ${maxCalls} calls will probably end it early.` };
}

function withCost(choice: Choice, { maxCalls = Infinity }: Situation): Advice {
  const { min, max } = METHODS[choice.strategy].calls;
  return { ...choice, calls: { min: Math.min(min, maxCalls), max: Math.min(max, maxCalls) } };
}

function requireTier({ tier, model, tiers }: Situation): Tier {
  const found = tier ?? (model === undefined ? undefined : tierOf(model, tiers));
  if (found) return found;
  const cause = model === undefined ? "The advice depends on the model's tier" : `The tier of "${model}" is unknown`;
  throw new InputError(`${cause}. Give --tier ${TIERS.join('|')}.`);
}

function validate({ tier, kind, maxCalls }: Situation): void {
  if (tier !== undefined && !TIERS.includes(tier)) {
    throw new InputError(`"${tier}" is not a tier. Give --tier ${TIERS.join('|')}.`);
  }
  if (kind !== undefined && !TASK_KINDS.includes(kind)) {
    throw new InputError(`"${kind}" is not a kind of task. Give --kind ${TASK_KINDS.join('|')}.`);
  }
  if (maxCalls !== undefined && !(maxCalls >= 1)) throw new InputError('--max-calls must be 1 or more.');
}
