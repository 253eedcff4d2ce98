import { lookUpPrices } from '../../config/prices.js';
import { resolveProviders } from '../../config/providers.js';
import { advise } from '../../core/advice/advisor.js';
import { scopeWarnings } from '../../core/advice/scope-warnings.js';
import type { Warning } from '../../core/job/warnings.js';
import { modelsOf, namedModels } from '../../core/settings/models.js';
import {
  mergeSettings,
  type RunRequest,
  type RunSpec,
  requestSchema,
  withoutUndefined,
} from '../../core/settings/settings.js';
import { validate } from '../../core/settings/validate.js';
import { BUILT_IN_STRATEGIES } from '../../strategies/built-in.js';
import { resolveSpec, strategyNamed } from '../../strategies/spec.js';
import type { Setup } from '../setup.js';

export interface Prepared {
  /** The request over the config's defaults. */
  request: RunRequest;
  spec: RunSpec;
  warnings: Warning[];
}

/** Checks a request, and resolves all that the workflow must not: defaults, `auto` and prices. It starts nothing. */
export async function prepare(setup: Setup, given: RunRequest): Promise<Prepared> {
  const config = await setup.config();
  const request = mergeSettings(config.settings, validate(requestSchema, withoutUndefined(given), 'The request'));
  const unbounded = scopeWarnings(request);
  const warnings: Warning[] = [];
  let { strategy = request.tests && 'code' } = request;
  if (strategy === 'auto') {
    const { tier, kind, rubric, maxCalls } = request;
    const model = modelsOf(request, 'author')[0];
    const advice = advise({
      tier,
      kind,
      model,
      tiers: config.tiers,
      constrained: unbounded.length === 0,
      rubric: rubric !== undefined,
      maxCalls,
      verifiable: request.verifiable ?? request.tests !== undefined,
    });
    strategy = advice.strategy;
    warnings.push({ code: 'advice', message: `Chose ${advice.strategy}. ${advice.reason}` });
  }
  const prices = await lookUpPrices(
    namedModels(request),
    config.prices,
    resolveProviders(config.providers ?? {}, setup.env),
  );
  const spec = resolveSpec(withoutUndefined({ ...request, strategy }), {
    strategies: setup.options.strategies,
    priceOf: (model) => new Map(Object.entries(prices)).get(model),
  });
  strategyNamed(spec.strategy, setup.options.strategies).assertRunnable?.(spec);
  if (spec.checks.jsonSchema)
    (await import('../../core/checks/json-schema.js')).assertValidSchema(spec.checks.jsonSchema);
  if (strategyNamed(spec.strategy, setup.options.strategies).needsScope) warnings.push(...unbounded);
  if (spec.tests && ignoresTests(spec.strategy)) {
    warnings.push({
      code: 'tests-unused',
      message: `${spec.strategy} runs no tests, so its result may fail them. Use --strategy code, or make the command a check.`,
    });
  }
  if (namedModels(spec).includes('local')) {
    warnings.push({
      code: 'small-model',
      message:
        'The local model is so small that it shows the machinery, not the quality. For real work give --model NAME, with OPENAI_API_KEY or as PROVIDER:NAME.',
    });
  }
  return { request, spec, warnings };
}

/** A strategy of the user's own may run them. */
function ignoresTests(strategy: string): boolean {
  return !['code', 'debug'].includes(strategy) && BUILT_IN_STRATEGIES.some(({ name }) => name === strategy);
}
