import { COMPARE } from '../core/compare/comparison.js';
import { InputError } from '../core/errors.js';
import { kilobytes, MAX_SPEC_BYTES, payloadBytes } from '../core/limits.js';
import type { Price } from '../core/settings/budget.js';
import { modelsOf, type Role } from '../core/settings/models.js';
import { mergeSettings, type RunRequest, type RunSpec, requestSchema } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { templateColumns } from '../core/text/template.js';
import { BUILT_IN_STRATEGIES } from './built-in.js';
import { comparison } from './compare/compare.js';
import { SHARED_PROMPTS } from './shared/prompting.js';
import type { Strategy } from './strategy.js';

const DEFAULT_REASKS = 3;
/** The highest `maxPasses` that a spec may hold. */
const MAX_STEPS = 1000;

export interface SpecOptions {
  /** Strategies of your own. The worker must have them too. */
  strategies?: readonly Strategy[];
  /** A model without a price has unknown cost, and cannot run under `maxCost`. */
  priceOf?: (model: string) => Price | undefined;
}

export function strategyNamed(name: string, custom: readonly Strategy[] = []): Strategy {
  if (name === COMPARE) return comparison((contender) => strategyNamed(contender, custom));
  const known = [...custom, ...BUILT_IN_STRATEGIES];
  const strategy = known.find((one) => one.name === name);
  if (strategy) return strategy;
  throw new InputError(
    `There is no strategy "${name}". Choose from ${known.map((one) => one.name).join(', ')} or auto.`,
  );
}

/** Checks a request and freezes its defaults, prompts and prices. */
export function resolveSpec(given: RunRequest, { strategies, priceOf }: SpecOptions = {}): RunSpec {
  const request = mergeSettings(validate(requestSchema, given, 'The request'));
  const strategy = strategyNamed(request.strategy ?? 'autoreason', strategies);
  const judgeModels = modelsOf(request, 'judge').length;
  const spec: RunSpec = {
    strategy: strategy.name,
    seed: 0,
    maxPasses: strategy.maxPasses,
    judges: Math.max(3, judgeModels),
    convergence: 2,
    margin: 1,
    temperature: 0.8,
    judgeTemperature: 0.3,
    maxTokens: request.longForm ? 8192 : 4096,
    reasks: strategy.reasks ?? DEFAULT_REASKS,
    checks: {},
    repairs: 2,
    ...request,
    prompts: promptsOf(strategy, request.prompts ?? {}, strategies),
    prices: {},
  };
  if (spec.strategy === COMPARE) Object.assign(spec, comparisonSettings(request, spec, strategies));
  if (spec.judges < judgeModels) {
    throw new InputError(
      `${judgeModels} judge models cannot share ${spec.judges} seats. Raise --judges, or name fewer.`,
    );
  }
  for (const model of modelsInPlay(spec, strategy)) {
    const price = priceOf?.(model);
    if (price) spec.prices[model] = price;
  }
  assertPriced(spec, strategy);
  const bytes = payloadBytes(spec);
  if (bytes > MAX_SPEC_BYTES) {
    throw new InputError(
      `The run's texts come to ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_SPEC_BYTES)}. Shorten them.`,
    );
  }
  return spec;
}

export function modelsInPlay(request: RunRequest, strategy: Strategy): string[] {
  const roles: Role[] = [...strategy.roles(request)];
  if (request.checks?.claims) roles.push('checker');
  if (request.evaluate) roles.push('evaluator');
  const unfilled = roles.find((role) => modelsOf(request, role).length === 0);
  if (unfilled) {
    throw new InputError(
      `No model is named for the ${unfilled}. Give --model NAME or set AUTOREASON_MODEL; --model local uses a small free one.`,
    );
  }
  return [...new Set(roles.flatMap((role) => modelsOf(request, role)))];
}

export function assertPriced(spec: RunSpec, strategy: Strategy): void {
  const unpriced = modelsInPlay(spec, strategy).find((model) => !Object.hasOwn(spec.prices, model));
  if (spec.maxCost !== undefined && unpriced) {
    throw new InputError(
      `--max-cost cannot be held, because the price of "${unpriced}" is unknown. Set it under "prices" in autoreason.yaml, or use --max-calls.`,
    );
  }
}

/** Freezes each strategy's own defaults. The cap on passes is theirs, and the run's becomes a count of all its steps. */
function comparisonSettings(
  request: RunRequest,
  { maxTokens }: RunSpec,
  custom?: readonly Strategy[],
): Pick<RunSpec, 'perStrategy' | 'maxPasses'> {
  const { strategies: names = [], sameTokens } = request;
  if (names.length === 0) {
    throw new InputError('No strategies are named. Give two or more, such as --strategies autoreason,single.');
  }
  const unfit = names.find((name, index) => [COMPARE, 'auto', 'debug'].includes(name) || names.indexOf(name) < index);
  if (unfit)
    throw new InputError(
      `"${unfit}" cannot be compared here. Name particular strategies that write a text, each once.`,
    );
  const stray = Object.keys(request.perStrategy ?? {}).find((name) => !names.includes(name));
  if (stray) throw new InputError(`perStrategy names "${stray}", which is not compared. Add it, or take it out.`);
  if (sameTokens !== undefined && sameTokens < 2 * maxTokens) {
    throw new InputError(
      `--same-tokens ${sameTokens} leaves no room for a prompt and a reply of up to ${maxTokens} tokens. Give at least ${2 * maxTokens}, or lower --max-tokens.`,
    );
  }
  const contenders = names.map((name) => {
    const strategy = strategyNamed(name, custom);
    const own = request.perStrategy?.[name];
    const settings = {
      maxPasses: own?.maxPasses ?? request.maxPasses ?? strategy.maxPasses,
      reasks: own?.reasks ?? request.reasks ?? strategy.reasks ?? DEFAULT_REASKS,
      prompts: promptsOf(strategy, { ...request.prompts, ...own?.prompts }, custom),
    };
    return [name, settings] as const;
  });
  const steps = contenders.reduce((total, [, { maxPasses }]) => total + 1 + maxPasses, 1);
  if (steps > MAX_STEPS) {
    throw new InputError(`A task could take ${steps} steps, past the limit of ${MAX_STEPS}. Lower --max-passes.`);
  }
  return { perStrategy: Object.fromEntries(contenders), maxPasses: steps };
}

function promptsOf(
  strategy: Strategy,
  replacements: Record<string, string>,
  custom: readonly Strategy[] = [],
): Record<string, string> {
  const prompts: Record<string, string> = { ...SHARED_PROMPTS, ...strategy.prompts };
  for (const [name, replacement] of Object.entries(replacements)) {
    const original = Object.hasOwn(prompts, name) ? prompts[name] : undefined;
    if (original === undefined) {
      // A config file may replace the prompts of several strategies.
      if ([...custom, ...BUILT_IN_STRATEGIES].some((other) => Object.hasOwn(other.prompts ?? {}, name))) continue;
      throw new InputError(
        `${strategy.name} has no prompt "${name}". Its prompts are ${Object.keys(prompts).join(', ')}.`,
      );
    }
    prompts[name] = completed(name, replacement, templateColumns(original));
  }
  return prompts;
}

/** A replacement may hold only instructions: what the role must see is added around it. */
function completed(name: string, replacement: string, placeholders: string[]): string {
  const used = templateColumns(replacement).map((placeholder) => placeholder.toLowerCase());
  const unknown = used.find((placeholder) => !placeholders.includes(placeholder));
  if (unknown) {
    throw new InputError(
      `The ${name} prompt holds {{${unknown}}}, which nothing fills. It can use ${placeholders.join(', ')}.`,
    );
  }
  const missing = placeholders.filter((placeholder) => !used.includes(placeholder));
  const after = missing.filter((placeholder) => placeholder !== 'task').map((placeholder) => `\n\n{{${placeholder}}}`);
  return (missing.includes('task') ? '{{task}}\n\n' : '') + replacement + after.join('');
}
