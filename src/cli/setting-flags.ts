// Derives flags from a registry. It loads zod and every strategy, so the build stores its result for the built-in ones.
import { z } from 'zod';
import { describeSetting, type Setting } from '../core/settings/setting.js';
import type { Registry } from '../strategies/registry.js';
import { type FlagCatalogue, flagName, type SettingFlag } from './flag-catalogue.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function catalogueOf({ settings, strategies }: Registry): FlagCatalogue {
  return {
    flags: Object.entries(settings).flatMap(([name, setting]) => flagOf(name, setting) ?? []),
    maxPasses: Object.fromEntries(strategies.map(({ name, maxPasses }) => [name, maxPasses])),
  };
}

/** A setting that holds a map has no flag. */
function flagOf(name: string, setting: Setting): SettingFlag | undefined {
  const schema = z.toJSONSchema(setting.schema, { io: 'input', unrepresentable: 'any' }) as JsonSchema;
  const kind = kindOf(schema);
  if (!kind) return undefined;
  const { placeholder = kind === 'number' ? '<n>' : '<value>', group = 'method' } = setting;
  return {
    name,
    flags: kind === 'switch' ? flagName(name) : `${flagName(name)} ${placeholder}`,
    description: describeSetting(setting).replaceAll('`', '') + (kind === 'list' ? ' Repeatable.' : ''),
    group,
    kind,
    choices: kind === 'text' ? schema.enum?.map(String) : undefined,
  };
}

function kindOf(schema: JsonSchema): SettingFlag['kind'] | undefined {
  const choices = schema.anyOf ?? [schema];
  const types = choices.flatMap(({ type }) => type ?? []);
  if (choices.some(({ items }) => (items as JsonSchema | undefined)?.type === 'string')) return 'list';
  if (types.includes('string')) return 'text';
  if (types.includes('boolean')) return 'switch';
  return types.includes('number') || types.includes('integer') ? 'number' : undefined;
}
