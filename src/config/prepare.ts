import { scopeWarnings } from '../core/advice/scope-warnings.js';
import { fieldError } from '../core/errors.js';
import { MOST_TAG_BYTES, type Tags, tagsOf } from '../core/job/tags.js';
import type { Warning } from '../core/job/warnings.js';
import { payloadBytes } from '../core/limits.js';
import { repositoryOf } from '../core/settings/local-model.js';
import { namedModels } from '../core/settings/models.js';
import { type RunRequest, type RunSpec, settingOf, withoutUndefined } from '../core/settings/settings.js';
import { SETTINGS } from '../core/settings/table.js';
import { validate } from '../core/settings/validate.js';
import type { Environment } from '../files/folders.js';
import { chooseStrategy } from '../strategies/choose.js';
import { assertDraftReturnable } from '../strategies/drafts.js';
import { needsOf } from '../strategies/needs.js';
import type { Registry } from '../strategies/registry.js';
import { modelsInPlay, specOf } from '../strategies/spec.js';
import type { Strategy } from '../strategies/strategy.js';
import { capWarnings } from './cap-warnings.js';
import type { Command } from './commands.js';
import type { Config } from './config.js';
import { outputLimitOf } from './output-limits.js';
import { presetOf, withDefaults } from './presets.js';
import { lookUpPrices } from './prices.js';
import { LOCAL_PROVIDER, locateModel, resolveProviders } from './providers.js';
import { tierWarnings } from './service-tiers.js';

export interface Prepared {
  /** The request over the config's defaults, without its tags, which do not make it another request. */
  request: RunRequest;
  tags?: Tags;
  spec: RunSpec;
  warnings: Warning[];
  /** The preset's, for the job's own worker. */
  commands: Record<string, Command>;
}

export interface PrepareContext {
  config: Config;
  registry: Registry;
  env: Environment;
}

/** Checks a request, and resolves all that the workflow must not: defaults, `auto` and prices. It starts nothing. */
export async function prepareRequest(given: RunRequest, { config, registry, env }: PrepareContext): Promise<Prepared> {
  const checked = validate(registry.schemas.request, withoutUndefined(given), 'The request');
  const { tag, ...request } = withDefaults(checked, config.settings);
  const tags = tag === undefined ? undefined : tagsOf(tag);
  if (payloadBytes(tags ?? {}) > MOST_TAG_BYTES)
    throw fieldError(['tag'], `The tags are past the limit of ${MOST_TAG_BYTES} bytes. Give fewer, or shorter ones.`);
  const { name, advice } = chooseStrategy(request, config.tiers);
  const warnings = advice ? [advice] : [];
  const providers = resolveProviders(config.providers ?? {}, env);
  const prices = await lookUpPrices(namedModels(request), config.prices, providers);
  const spec = specOf({ ...request, strategy: name }, registry, (model) => new Map(Object.entries(prices)).get(model));
  const strategy = registry.named(name);
  strategy.assertRunnable?.(spec);
  const tier = settingOf(spec, 'serviceTier');
  if (checked.finishBy !== undefined && tier === 'standard')
    throw fieldError(
      ['finishBy'],
      '--finish-by needs --service-tier flex or batch. To end a job after a time, use --max-time.',
    );
  if (!spec.bySection) assertDraftReturnable(spec, strategy, (model) => outputLimitOf(model, config.outputLimits));
  if (spec.checks.jsonSchema) (await import('../core/checks/json-schema.js')).assertValidSchema(spec.checks.jsonSchema);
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
  for (const { provider, model } of namedModels(spec).map((reference) => locateModel(reference, providers)))
    if (provider.name === LOCAL_PROVIDER) repositoryOf(model);
  if (namedModels(spec).includes(LOCAL_PROVIDER)) {
    warnings.push({
      code: 'small-model',
      message:
        'The local model is so small that it shows the machinery, not the quality. For real work give --model NAME, with OPENAI_API_KEY or as PROVIDER:NAME.',
    });
  }
  return { request, tags, spec, warnings, commands: presetOf(checked, config.settings).commands };
}

/** A strategy that declares no settings may read any, and one that works on a project runs that project's tests. */
function ignoresTests(strategy: Strategy, spec: RunSpec): boolean {
  return strategy.settings !== undefined && !strategy.settings.tests && !needsOf(strategy, spec).project;
}
