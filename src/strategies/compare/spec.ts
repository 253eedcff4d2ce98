import { fieldError } from '../../core/errors.js';
import { withArm } from '../../core/settings/arms.js';
import type { RunRequest, RunSpec } from '../../core/settings/settings.js';
import { SETTINGS } from '../../core/settings/table.js';
import { AUTO } from '../built-in.js';
import { defaultPrompts, isPhrase, withReplacements } from '../prompts.js';
import type { Freezing, Strategy } from '../strategy.js';
import { frozenArms, strategyOf } from './arms.js';

/** The highest `maxPasses` that a spec may hold. */
const MAX_STEPS = 1000;

/** One side of a comparison: an arm, or a strategy under its own name. */
export interface Side {
  name: string;
  strategy: Strategy;
}

/** The sides that a request sets against each other. */
export function sidesOf({ arms, strategies = [] }: RunRequest, named: (name: string) => Strategy): Side[] {
  const names = arms ? Object.keys(arms) : strategies;
  if (names.length === 0) {
    throw fieldError(
      ['strategies'],
      'No strategies are named. Give two or more, such as --strategies autoreason,single, or give --arms FILE.',
    );
  }
  const writesText = ({ output }: Strategy): boolean => output !== 'patch' && output !== 'comparison';
  return names.map((name, index) => {
    const { strategy } = strategyOf(arms?.[name] ?? { strategy: name });
    if (strategy === AUTO || names.indexOf(name) < index || !writesText(named(strategy))) {
      throw fieldError(
        [arms ? 'arms' : 'strategies'],
        `"${strategy}" cannot be compared here. Name particular strategies that write a text, each once.`,
      );
    }
    return { name, strategy: named(strategy) };
  });
}

/** Freezes each side's own defaults. The cap on passes is theirs, and the run's becomes a count of all its steps. */
export function sideSettings(sides: readonly Side[], { request, spec, known, resolve }: Freezing): Partial<RunSpec> {
  const stray = Object.keys(request.perStrategy ?? {}).find((name) => !request.strategies?.includes(name));
  if (stray && !request.arms)
    throw fieldError(
      ['perStrategy', stray],
      `perStrategy names "${stray}", which is not compared. Add it, or take it out.`,
    );
  const frozen: Partial<RunSpec> = request.arms
    ? { ...frozenArms(request, spec, resolve), strategies: undefined, perStrategy: undefined }
    : { perStrategy: frozenStrategies(sides, request, spec, known) };
  const maxTokens = Math.max(...sides.map(({ name }) => frozen.arms?.[name]?.maxTokens ?? spec.maxTokens));
  if (spec.sameTokens !== undefined && spec.sameTokens < 2 * maxTokens) {
    throw fieldError(
      ['sameTokens'],
      `--same-tokens ${spec.sameTokens} leaves no room for a prompt and a reply of up to ${maxTokens} tokens. Give at least ${2 * maxTokens}, or lower --max-tokens.`,
    );
  }
  // Beside its passes a side takes a step to start, and an arm may take one to write its first draft.
  const steps = Object.values(frozen.arms ?? frozen.perStrategy ?? {}).reduce(
    (total, { maxPasses = 0 }) => total + maxPasses + (frozen.arms ? 2 : 1),
    1,
  );
  if (steps > MAX_STEPS) {
    throw fieldError(
      ['maxPasses'],
      `A task could take ${steps} steps, past the limit of ${MAX_STEPS}. Lower --max-passes.`,
    );
  }
  return { ...frozen, maxPasses: steps };
}

function frozenStrategies(
  sides: readonly Side[],
  request: RunRequest,
  spec: RunSpec,
  known: readonly Strategy[],
): RunSpec['perStrategy'] {
  const frozen = sides.map(({ strategy }) => {
    const own = request.perStrategy?.[strategy.name];
    const replacements = { ...request.prompts, ...own?.prompts };
    const prompts = Object.entries(withReplacements(strategy.name, defaultPrompts(strategy), replacements, known));
    const settings = {
      maxPasses: own?.maxPasses ?? request.maxPasses ?? strategy.maxPasses,
      reasks: own?.reasks ?? request.reasks ?? strategy.reasks ?? SETTINGS.reasks.default,
      prompts: Object.fromEntries(prompts.filter(([name, text]) => !isPhrase(name) || text !== spec.prompts[name])),
    };
    return [strategy.name, settings] as const;
  });
  return Object.fromEntries(frozen);
}

/** The spec that a side would have in a run of its own. */
export function sideSpec(spec: RunSpec, { name, strategy }: Side): RunSpec {
  const { answer, arms, perStrategy, strategies, sameTokens, evaluate, ...shared } = spec;
  if (arms) {
    const own = withArm(shared, arms[name]);
    return { ...own, prompts: { ...defaultPrompts(strategy), ...own.prompts } };
  }
  const own = perStrategy?.[strategy.name];
  const phrases = Object.entries(spec.prompts).filter(([prompt]) => isPhrase(prompt));
  return {
    ...shared,
    ...own,
    strategy: strategy.name,
    prompts: { ...defaultPrompts(strategy), ...Object.fromEntries(phrases), ...own?.prompts },
  };
}
