import { InputError } from '../../core/errors.js';
import type { RunRequest, RunSpec } from '../../core/settings/settings.js';
import { SETTINGS } from '../../core/settings/table.js';
import { AUTO } from '../built-in.js';
import { defaultPrompts, isPhrase, withReplacements } from '../prompts.js';
import type { Strategy } from '../strategy.js';

/** The highest `maxPasses` that a spec may hold. */
const MAX_STEPS = 1000;

/** The strategies that a request sets against each other. */
export function contendersOf({ strategies: names = [] }: RunRequest, named: (name: string) => Strategy): Strategy[] {
  if (names.length === 0) {
    throw new InputError('No strategies are named. Give two or more, such as --strategies autoreason,single.');
  }
  const writesText = ({ output }: Strategy): boolean => output !== 'patch' && output !== 'comparison';
  const unfit = names.find((name, index) => name === AUTO || names.indexOf(name) < index || !writesText(named(name)));
  if (unfit) {
    throw new InputError(
      `"${unfit}" cannot be compared here. Name particular strategies that write a text, each once.`,
    );
  }
  return names.map(named);
}

/** Freezes each contender's own defaults. The cap on passes is theirs, and the run's becomes a count of all its steps. */
export function contenderSettings(
  contenders: readonly Strategy[],
  request: RunRequest,
  spec: RunSpec,
  known: readonly Strategy[],
): Pick<RunSpec, 'perStrategy' | 'maxPasses'> {
  const { sameTokens, maxTokens } = spec;
  const stray = Object.keys(request.perStrategy ?? {}).find((name) => !request.strategies?.includes(name));
  if (stray) throw new InputError(`perStrategy names "${stray}", which is not compared. Add it, or take it out.`);
  if (sameTokens !== undefined && sameTokens < 2 * maxTokens) {
    throw new InputError(
      `--same-tokens ${sameTokens} leaves no room for a prompt and a reply of up to ${maxTokens} tokens. Give at least ${2 * maxTokens}, or lower --max-tokens.`,
    );
  }
  const frozen = contenders.map((strategy) => {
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
  const steps = frozen.reduce((total, [, { maxPasses }]) => total + 1 + maxPasses, 1);
  if (steps > MAX_STEPS) {
    throw new InputError(`A task could take ${steps} steps, past the limit of ${MAX_STEPS}. Lower --max-passes.`);
  }
  return { perStrategy: Object.fromEntries(frozen), maxPasses: steps };
}

/** The spec that a contender would have in a run of its own. */
export function contenderSpec(spec: RunSpec, strategy: Strategy): RunSpec {
  const { answer, perStrategy, strategies, sameTokens, evaluate, ...shared } = spec;
  const own = perStrategy?.[strategy.name];
  const phrases = Object.entries(spec.prompts).filter(([name]) => isPhrase(name));
  return {
    ...shared,
    ...own,
    strategy: strategy.name,
    prompts: { ...defaultPrompts(strategy), ...Object.fromEntries(phrases), ...own?.prompts },
  };
}
