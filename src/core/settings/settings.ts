import { z } from 'zod';
import { tagsOf } from '../job/tags.js';
import { type Budget, priceSchema } from './budget.js';
import { withModels } from './models.js';
import { sectionSchema } from './section.js';
import type { ShapeOf } from './setting.js';
import { SETTINGS, type SettingName } from './table.js';
import { document, text } from './values.js';

type SettingsSchema = z.ZodObject<ShapeOf<typeof SETTINGS>, z.core.$strict>;

/** A spec holds these whatever its strategy is. */
export const SETTINGS_OF_EVERY_SPEC = [
  'strategy',
  'seed',
  'maxPasses',
  'judges',
  'convergence',
  'margin',
  'temperature',
  'judgeTemperature',
  'maxTokens',
  'reasks',
  'prompts',
  'checks',
  'repairs',
] as const;

/** The schemas of a request and of a spec, from that of the settings. Their types are those of `RunSchemas`. */
export function runSchemasOf(settings: SettingsSchema) {
  const request = settings.extend({
    task: text.describe('What the models are asked to do.'),
    draft: document.optional().describe('A document to start from.'),
    reference: text.optional().describe('Ground truth, which only the critic sees.'),
  });
  const required = Object.fromEntries(SETTINGS_OF_EVERY_SPEC.map((name) => [name, true]));
  const spec = request
    .required(required as Record<(typeof SETTINGS_OF_EVERY_SPEC)[number], true>)
    .extend({ prices: z.record(z.string(), priceSchema), section: sectionSchema.optional() });
  return { settings, request, spec };
}

export type RunSchemas = ReturnType<typeof runSchemasOf>;

/** What a config file, a task file, a flag and the library can all set. */
export type Settings = z.infer<SettingsSchema>;

export type RunRequest = z.infer<RunSchemas['request']>;

/** A request with its defaults, prompts and prices frozen, so that a later release replays it unchanged. */
export type RunSpec = z.infer<RunSchemas['spec']>;

type WithDefault = { [Name in SettingName]: (typeof SETTINGS)[Name] extends { default: unknown } ? Name : never };

/** A setting that has a default. A spec holds it already if its strategy declares the setting. */
export function settingOf<Name extends WithDefault[SettingName]>(
  settings: Settings,
  name: Name,
): NonNullable<Settings[Name]> {
  return settings[name] ?? (SETTINGS[name].default as NonNullable<Settings[Name]>);
}

/** Later layers win. Checks, prompts and tags merge key by key, and `strategies` displaces `arms`. */
export function mergeSettings<T extends Settings>(...layers: [...Settings[], T]): T {
  let merged: Settings = {};
  for (const layer of layers) {
    const { maxWords, ...given }: Settings = withoutUndefined(layer);
    const checks = { ...merged.checks, ...given.checks, ...(maxWords !== undefined && { maxWords }) };
    const prompts = { ...merged.prompts, ...given.prompts };
    const tag = merged.tag && given.tag && { ...tagsOf(merged.tag), ...tagsOf(given.tag) };
    merged = withModels(merged, given);
    if (tag) merged.tag = tag;
    if (given.strategies && !given.arms) delete merged.arms;
    if (Object.keys(checks).length > 0) merged.checks = checks;
    if (Object.keys(prompts).length > 0) merged.prompts = prompts;
  }
  return merged as T;
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

/** The caps that are set. */
export function budgetOf({ maxCalls, maxTotalTokens, maxCost, maxTime }: Budget): Budget {
  return withoutUndefined({ maxCalls, maxTotalTokens, maxCost, maxTime });
}
