import { advise } from '../core/advice/advisor.js';
import type { Tier } from '../core/advice/model-tiers.js';
import { scopeWarnings } from '../core/advice/scope-warnings.js';
import type { Warning } from '../core/job/warnings.js';
import { modelsOf } from '../core/settings/models.js';
import type { RunRequest } from '../core/settings/settings.js';
import { AUTO, DEFAULT_FOR_TESTS, DEFAULT_STRATEGY } from './built-in.js';
import type { Registry } from './registry.js';

/** The strategy that a request names, implies by having tests, or leaves to the advisor, whose reason is a warning. */
export function chooseStrategy(request: RunRequest, tiers?: Record<string, Tier>): { name: string; advice?: Warning } {
  const { strategy = request.tests ? DEFAULT_FOR_TESTS : DEFAULT_STRATEGY, tier, kind, rubric, maxCalls } = request;
  if (strategy !== AUTO) return { name: strategy };
  const { strategy: name, reason } = advise({
    tier,
    kind,
    model: modelsOf(request, 'author')[0],
    tiers,
    constrained: scopeWarnings(request).length === 0,
    rubric: rubric !== undefined,
    maxCalls,
    verifiable: request.verifiable ?? request.tests !== undefined,
  });
  return { name, advice: { code: 'advice', message: `Chose ${name}. ${reason}` } };
}

/** Whether a strategy declares the setting `tests`. */
export function runsTests(registry: Registry, name: string | undefined): boolean {
  return name !== undefined && registry.find(name)?.settings?.tests !== undefined;
}

/** Whether a request that names this strategy, or none, can be given tests. */
export function takesTests(registry: Registry, name: string | undefined): boolean {
  return name === undefined || name === AUTO || runsTests(registry, name);
}
