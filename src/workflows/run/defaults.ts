import { CancellationScope, patched } from '@temporalio/workflow';
import type { RunSpec } from '../../core/settings/settings.js';
import type { Registry } from '../../strategies/registry.js';
import { type Defaults, defaultsFor } from '../../strategies/spec.js';
import { local } from '../activities.js';
import type { Conventions } from '../conventions.js';
import { FORMAT_1_DEFAULTS } from '../format-1/index.js';

/** The patch that marks an execution whose spec lacked a default, and whose history holds the one that it got. */
const RECORDED_DEFAULTS = 'recorded-defaults';

/** Adds the prompts and settings that the spec of an earlier release's execution lacks. */
export function completedSpec(spec: RunSpec, registry: Registry, legacy: Conventions): RunSpec {
  const pinned = withDefaults(spec, pinnedDefaults(missingIn(spec, registry)));
  const completed = withDefaults(pinned, missingIn(pinned, registry));
  const fixed = Object.entries(legacy.fixedPhrases).filter(([name]) => name in completed.prompts);
  return { ...completed, prompts: { ...completed.prompts, ...Object.fromEntries(fixed) } };
}

/** Adds the prompts and settings that a stored spec lacks. History records each default that may yet change. */
export async function withRecordedDefaults(spec: RunSpec, registry: Registry): Promise<RunSpec> {
  const pinned = withDefaults(spec, pinnedDefaults(missingIn(spec, registry)));
  const missing = missingIn(pinned, registry);
  const isWhole = Object.keys({ ...missing.prompts, ...missing.settings }).length === 0;
  if (isWhole || !patched(RECORDED_DEFAULTS)) return withDefaults(pinned, missing);
  const recorded = await CancellationScope.nonCancellable(() => local.recordValue(missing));
  return withDefaults(withDefaults(pinned, recorded as Defaults), missing);
}

function missingIn(spec: RunSpec, registry: Registry): Defaults {
  const { prompts, settings } = defaultsFor(registry.named(spec.strategy), spec, registry);
  return {
    prompts: only(prompts, (name) => !(name in spec.prompts)),
    settings: only(settings, (name) => !(name in spec)),
  };
}

/** The values that release 1.0 had in its code for what a spec lacks. */
function pinnedDefaults({ prompts, settings }: Defaults): Defaults {
  return {
    prompts: only(FORMAT_1_DEFAULTS.PHRASES, (name) => name in prompts),
    settings: only(FORMAT_1_DEFAULTS.SETTINGS, (name) => name in settings),
  };
}

function withDefaults(spec: RunSpec, { prompts, settings }: Defaults): RunSpec {
  return { ...settings, ...spec, prompts: { ...prompts, ...spec.prompts } };
}

function only<Value>(values: Record<string, Value>, isKept: (name: string) => boolean): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => isKept(name)));
}
