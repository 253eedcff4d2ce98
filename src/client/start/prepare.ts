import { capWarnings } from '../../config/cap-warnings.js';
import type { Command } from '../../config/commands.js';
import { outputLimitOf } from '../../config/output-limits.js';
import { presetOf, withDefaults } from '../../config/presets.js';
import { lookUpPrices } from '../../config/prices.js';
import { resolveProviders } from '../../config/providers.js';
import { tierWarnings } from '../../config/service-tiers.js';
import { scopeWarnings } from '../../core/advice/scope-warnings.js';
import { InputError } from '../../core/errors.js';
import type { Warning } from '../../core/job/warnings.js';
import { namedModels } from '../../core/settings/models.js';
import { type RunRequest, type RunSpec, settingOf, withoutUndefined } from '../../core/settings/settings.js';
import { SETTINGS } from '../../core/settings/table.js';
import { validate } from '../../core/settings/validate.js';
import { chooseStrategy } from '../../strategies/choose.js';
import { assertDraftReturnable } from '../../strategies/drafts.js';
import { needsOf } from '../../strategies/needs.js';
import { modelsInPlay, specOf } from '../../strategies/spec.js';
import type { Strategy } from '../../strategies/strategy.js';
import type { Setup } from '../setup.js';

export interface Prepared {
  /** The request over the config's defaults. */
  request: RunRequest;
  spec: RunSpec;
  warnings: Warning[];
  /** The preset's, for the job's own worker. */
  commands: Record<string, Command>;
}

/** Checks a request, and resolves all that the workflow must not: defaults, `auto` and prices. It starts nothing. */
export async function prepare(setup: Setup, given: RunRequest): Promise<Prepared> {
  const [config, registry] = await Promise.all([setup.config(), setup.registry()]);
  const checked = validate(registry.schemas.request, withoutUndefined(given), 'The request');
  const request = withDefaults(checked, config.settings);
  const { name, advice } = chooseStrategy(request, config.tiers);
  const warnings = advice ? [advice] : [];
  const providers = resolveProviders(config.providers ?? {}, setup.env);
  const prices = await lookUpPrices(namedModels(request), config.prices, providers);
  const spec = specOf({ ...request, strategy: name }, registry, (model) => new Map(Object.entries(prices)).get(model));
  const strategy = registry.named(name);
  strategy.assertRunnable?.(spec);
  const tier = settingOf(spec, 'serviceTier');
  if (checked.finishBy !== undefined && tier === 'standard')
    throw new InputError('--finish-by needs --service-tier flex or batch. To end a job after a time, use --max-time.');
  if (!spec.bySection) assertDraftReturnable(spec, strategy, (model) => outputLimitOf(model, config.outputLimits));
  if (spec.checks.jsonSchema)
    (await import('../../core/checks/json-schema.js')).assertValidSchema(spec.checks.jsonSchema);
  warnings.push(...capWarnings(modelsInPlay(spec, strategy), spec, providers));
  warnings.push(...tierWarnings(modelsInPlay(spec, strategy), tier, providers));
  if (spec.showOriginal && spec.maxPasses === 0) {
    warnings.push({
      code: 'no-revision',
      message:
        'With no passes, a draft is only checked, and comes back as it is. To edit it, use a strategy such as self-refine.',
    });
  }
  if (strategy.needsScope) warnings.push(...scopeWarnings(request));
  if (spec.tests && ignoresTests(strategy, spec)) {
    warnings.push({
      code: 'tests-unused',
      message: `${spec.strategy} runs no tests, so its result may fail them. Use --strategy code, or make the command a check.`,
    });
  }
  const unread = Object.keys(checked).filter((key) => !(key in spec) && !(key in SETTINGS));
  if (unread.length > 0) {
    warnings.push({
      code: 'setting-unused',
      message: `${name} does not read ${unread.join(', ')}. Name the strategy that does with --strategy.`,
    });
  }
  if (namedModels(spec).includes('local')) {
    warnings.push({
      code: 'small-model',
      message:
        'The local model is so small that it shows the machinery, not the quality. For real work give --model NAME, with OPENAI_API_KEY or as PROVIDER:NAME.',
    });
  }
  return { request, spec, warnings, commands: presetOf(checked, config.settings).commands };
}

/** A strategy that declares no settings may read any, and one that works on a project runs that project's tests. */
function ignoresTests(strategy: Strategy, spec: RunSpec): boolean {
  return strategy.settings !== undefined && !strategy.settings.tests && !needsOf(strategy, spec).project;
}
