import { fieldError, InputError } from '../core/errors.js';
import { kilobytes, MAX_SPEC_BYTES, specBytes } from '../core/limits.js';
import type { Price } from '../core/settings/budget.js';
import { fallbacksOf, modelsOf, type Role } from '../core/settings/models.js';
import { defaultsOf, type SettingsTable } from '../core/settings/setting.js';
import {
  mergeSettings,
  type RunRequest,
  type RunSpec,
  SETTINGS_OF_EVERY_SPEC,
  withoutUndefined,
} from '../core/settings/settings.js';
import { LONG_FORM_TOKENS, SETTINGS, settingsNamed } from '../core/settings/table.js';
import { validate } from '../core/settings/validate.js';
import { DEFAULT_STRATEGY } from './built-in.js';
import { assertDraftUsable } from './drafts.js';
import { defaultPrompts, withReplacements } from './prompts.js';
import { type Registry, registryOf } from './registry.js';
import type { Strategy } from './strategy.js';

export interface SpecOptions {
  /** Strategies of your own. The worker must have them too. */
  strategies?: readonly Strategy[];
  /** A model without a price has unknown cost, and cannot run under `maxCost`. */
  priceOf?: (model: string) => Price | undefined;
}

/** Checks a request and freezes its defaults, prompts and prices. */
export function resolveSpec(given: RunRequest, { strategies, priceOf }: SpecOptions = {}): RunSpec {
  const ofClient = (['bySection', 'preset'] as const).find((name) => given?.[name]);
  if (ofClient)
    throw fieldError([ofClient], `Only a client can apply "${ofClient}". Start this run with Autoreason.start.`);
  return specOf(given, registryOf(strategies), priceOf);
}

export function specOf(given: RunRequest, registry: Registry, priceOf?: SpecOptions['priceOf']): RunSpec {
  const request = mergeSettings(validate(registry.schemas.request, given, 'The request'));
  const strategy = registry.named(request.strategy ?? DEFAULT_STRATEGY);
  const { prompts, settings } = defaultsFor(strategy, request, registry);
  const judgeModels = modelsOf(request, 'judge').length;
  const common = {
    strategy: strategy.name,
    ...settings,
    judges: Math.max(SETTINGS.judges.default, judgeModels),
    ...(request.longForm && { maxTokens: LONG_FORM_TOKENS }),
    checks: {},
    ...withoutUnread(request, settingsOf(strategy, request, registry)),
    prompts: withReplacements(strategy.name, prompts, request.prompts ?? {}, registry.strategies),
    prices: {},
  } as RunSpec;
  const resolve = (member: RunRequest): RunSpec => specOf(member, registry, priceOf);
  const frozen = strategy.composite?.freeze({ request, spec: common, known: registry.strategies, resolve });
  const spec = withoutUndefined({ ...common, ...frozen });
  if (spec.judges < judgeModels) {
    throw fieldError(
      ['judges'],
      `${judgeModels} judge models cannot share ${spec.judges} seats. Raise --judges, or name fewer.`,
    );
  }
  for (const model of modelsInPlay(spec, strategy)) {
    const price = priceOf?.(model);
    if (price) spec.prices[model] = price;
  }
  assertPriced(spec, strategy);
  assertDraftUsable(spec, strategy);
  const bytes = specBytes({ ...spec, ...(spec.bySection && { draft: undefined }) });
  if (bytes > MAX_SPEC_BYTES) {
    throw new InputError(
      `The run's texts come to ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_SPEC_BYTES)}. Shorten them.`,
    );
  }
  return spec;
}

export interface Defaults {
  prompts: Record<string, string>;
  settings: Record<string, unknown>;
}

/** What a run of this strategy freezes, where its request is silent. */
export function defaultsFor(strategy: Strategy, request: RunRequest, registry: Registry): Defaults {
  const { maxPasses, reasks = SETTINGS.reasks.default } = strategy;
  return {
    prompts: defaultPrompts(strategy, strategy.composite?.members(request)),
    settings: { ...defaultsOf(settingsOf(strategy, request, registry)), maxPasses, reasks },
  };
}

function settingsOf(strategy: Strategy, request: RunRequest, registry: Registry): SettingsTable {
  const strategies = [strategy, ...(strategy.composite?.members(request) ?? [])];
  const declared = strategies.flatMap(({ settings = {} }) => Object.keys(settings));
  return {
    ...settingsNamed(...SETTINGS_OF_EVERY_SPEC),
    ...(request.evaluate && settingsNamed('evaluators')),
    ...Object.fromEntries(Object.entries(registry.settings).filter(([name]) => declared.includes(name))),
  };
}

/** A config may hold the settings of other strategies, which this run's worker need not know. */
function withoutUnread(request: RunRequest, read: SettingsTable): Partial<RunRequest> {
  // Arms name models, which would count as the run's own, and tags are the header's.
  const isCommon = (name: string): boolean => Object.hasOwn(SETTINGS, name) && name !== 'arms' && name !== 'tag';
  const isKept = (name: string): boolean =>
    ['task', 'draft', 'reference'].includes(name) || isCommon(name) || Object.hasOwn(read, name);
  return Object.fromEntries(Object.entries(request).filter(([name]) => isKept(name)));
}

export function modelsInPlay(spec: RunSpec, strategy: Strategy): string[] {
  // An author writes each part's first draft, whatever roles its strategy has.
  const ofParts = (strategy.composite?.parts(spec) ?? []).flatMap((part) =>
    modelsFor(part.spec, ['author', ...part.strategy.roles(part.spec)]),
  );
  return [...new Set([...ofParts, ...modelsFor(spec, strategy.roles(spec))])];
}

function modelsFor(request: RunRequest, played: Role[]): string[] {
  const roles: Role[] = [...played];
  if (request.checks?.claims) roles.push('checker');
  if (request.evaluate) roles.push('evaluator');
  const unfilled = roles.find((role) => modelsOf(request, role).length === 0);
  if (unfilled) {
    throw fieldError(
      ['model'],
      `No model is named for the ${unfilled}. Give --model NAME or set AUTOREASON_MODEL; --model local uses a small free one.`,
      'missing-model',
    );
  }
  return [...roles.flatMap((role) => modelsOf(request, role)), ...fallbacksOf(request)];
}

export function assertPriced(spec: RunSpec, strategy: Strategy): void {
  const unpriced = modelsInPlay(spec, strategy).find((model) => !Object.hasOwn(spec.prices, model));
  if (spec.maxCost !== undefined && unpriced) {
    throw fieldError(
      ['maxCost'],
      `--max-cost cannot be held, because the price of "${unpriced}" is unknown. Set it under "prices" in autoreason.yaml, or use --max-calls.`,
      'unknown-price',
    );
  }
}
