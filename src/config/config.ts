import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { TIERS } from '../core/advice/model-tiers.js';
import { priceSchema } from '../core/settings/budget.js';
import type { Settings } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { count, duration } from '../core/settings/values.js';
import type { Environment } from '../files/folders.js';
import { readTextFile } from '../files/text.js';
import { BUILT_IN_REGISTRY } from '../strategies/registry.js';
import { commandsSchema } from './commands.js';
import { defaultConfigPath } from './config-path.js';
import { notifySchema } from './notify.js';
import { providerSchema } from './providers.js';
import { parseSettings, readArmPrompts, readPrompts } from './settings-file.js';
import { verifiersSchema } from './verifiers.js';

export const DEFAULT_PROBE = '10m';

const operatorSchema = z
  .strictObject({
    providers: z
      .record(z.string().regex(/^[\w-]+$/), providerSchema)
      .describe('Endpoints, and changes to the presets.'),
    prices: z.record(z.string(), priceSchema).describe('By model, as you name it. These outrank the built-in prices.'),
    outputLimits: z
      .record(z.string(), count(1))
      .describe('By model: the most tokens of one reply. A draft that needs more is refused before any call.'),
    tiers: z.record(z.string(), z.enum(TIERS)).describe('By model, for the advisor.'),
    commands: commandsSchema.describe('Commands that `checks.commands` may name.'),
    verifiers: verifiersSchema,
    plugins: z.array(z.string()).describe('Modules whose default export is a strategy of your own, or a list of them.'),
    codec: z.string().describe('A module whose default export is a Temporal payload codec.'),
    notify: notifySchema,
    probeAfter: duration.describe(
      `When a parked run first tries again by itself. Default: ${DEFAULT_PROBE} for \`autoreason worker\`, and otherwise never. A job's own worker does so only while a caller waits through parks.`,
    ),
  })
  .partial();

export const configSchema = BUILT_IN_REGISTRY.schemas.settings.extend(operatorSchema.shape);

export type ConfigFile = z.infer<typeof configSchema>;

export interface Config extends z.infer<typeof operatorSchema> {
  /** The file that it came from, if any. */
  path?: string;
  /** What its relative paths start from. */
  folder: string;
  /** Defaults for every run. */
  settings: Settings;
}

/** From a path or an object; by default from AUTOREASON_CONFIG, or autoreason.yaml in the current folder if it is there. */
export function loadConfig(
  source: string | ConfigFile | undefined,
  env: Environment = process.env,
  warn?: (line: string) => void,
): Config {
  const textOptions = { warn, noFlag: true };
  const given = source ?? defaultConfigPath(env) ?? {};
  const isFile = typeof given === 'string';
  const raw = isFile ? parseSettings(readTextFile(given, undefined, textOptions), given) : given;
  const checked = validate(
    // `loadRegistry` checks the keys that may be a plug-in's settings.
    Object(raw.plugins).length > 0 ? (configSchema.loose() as unknown as typeof configSchema) : configSchema,
    raw,
    isFile ? given : 'The config',
  );
  const part = (isOperators: boolean): object =>
    Object.fromEntries(
      Object.entries(checked).filter(([key]) => Object.hasOwn(operatorSchema.shape, key) === isOperators),
    );
  const settings: Settings = part(false);
  const path = isFile ? resolve(given) : undefined;
  const folder = path ? dirname(path) : process.cwd();
  if (isFile && settings.prompts) settings.prompts = readPrompts(settings.prompts, folder, textOptions);
  if (isFile && settings.arms) settings.arms = readArmPrompts(settings.arms, folder, textOptions);
  if (env.AUTOREASON_MODEL?.trim()) settings.model = env.AUTOREASON_MODEL.trim();
  return { path, folder, settings, ...part(true) };
}
