import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { InputError, messageOf } from '../core/errors.js';
import { validate } from '../core/settings/validate.js';
import { count, name } from '../core/settings/values.js';
import { type Registry, registryOf } from '../strategies/registry.js';
import { OUTPUT_KINDS, type Strategy } from '../strategies/strategy.js';
import type { Config } from './config.js';

const method = z.custom((value) => typeof value === 'function', 'expected a function');
const setting = z.looseObject({
  schema: z.custom((value) => typeof Object(value).safeParse === 'function', 'expected a zod schema'),
  description: z.string(),
});

/** What a plain JavaScript module is most likely to get wrong. */
const strategySchema = z.looseObject({
  name,
  output: z.enum(OUTPUT_KINDS).exclude(['comparison']).optional(),
  settings: z.record(z.string().regex(/^[a-z][a-zA-Z0-9]*$/, 'Name it in camel case.'), setting).optional(),
  roles: method,
  maxPasses: count(0, 1000),
  prompts: z.record(z.string(), z.string().trim().min(1)).optional(),
  tools: z.array(z.looseObject({ name })).optional(),
  start: method,
  pass: method,
});

export function pluginPaths({ plugins = [], folder }: Config): string[] {
  return plugins.map((path) => resolve(folder, path));
}

/** The built-in strategies, those of the config's plug-ins, and `given`. */
export async function loadRegistry(config: Config, given: readonly Strategy[] = []): Promise<Registry> {
  const plugins = await Promise.all(pluginPaths(config).map(loadPlugin));
  const registry = registryOf([...plugins.flat(), ...given]);
  // `loadConfig` cannot know a plug-in's settings, so it has let unknown keys through.
  if (plugins.length > 0) validate(registry.schemas.settings, config.settings, config.path ?? 'The config');
  return registry;
}

async function loadPlugin(path: string): Promise<Strategy[]> {
  const loaded = await import(pathToFileURL(path).href).catch((error) => {
    throw new InputError(`The plug-in ${path} cannot be loaded: ${messageOf(error)}. ${remedyFor(error)}.`);
  });
  if (loaded.default === undefined) {
    throw new InputError(`The plug-in ${path} has no default export. Export a strategy, or a list of them.`);
  }
  const strategies: Strategy[] = [loaded.default].flat();
  for (const strategy of strategies) {
    validate(strategySchema, strategy, `The plug-in ${path}`);
    for (const [key, { schema, default: value }] of Object.entries(strategy.settings ?? {})) {
      if (value !== undefined) validate(schema, value, `The default of ${key} in ${path}`);
    }
  }
  return strategies;
}

function remedyFor(error: NodeJS.ErrnoException): string {
  if (error.code === 'ERR_UNKNOWN_FILE_EXTENSION') return 'Compile it to JavaScript first';
  if (error instanceof SyntaxError) return '"node --check FILE" shows the line';
  if (/package 'autoreason'/.test(error.message))
    return 'Install autoreason in its project, with npm install or npm link';
  return 'Fix it, or take it out of "plugins"';
}
