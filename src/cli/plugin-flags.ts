import { parseArgs } from 'node:util';
import type { Command } from 'commander';
import { loadConfig } from '../config/config.js';
import { loadRegistry } from '../config/plugins.js';
import { InputError } from '../core/errors.js';
import { builtInCatalogue, flagName } from './flag-catalogue.js';
import { optionOf } from './flags.js';
import { catalogueOf } from './setting-flags.js';

/** Gives a command the flags of the config's plug-ins. It runs before the command parses `args`. */
export async function addPluginFlags(command: Command, args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { config: { type: 'string' } }, strict: false });
  const config = loadConfig(typeof values.config === 'string' ? values.config : undefined);
  if (!config.plugins?.length) return;
  const builtIn = new Map(builtInCatalogue().flags.map(({ name, description }) => [name, description]));
  for (const flag of catalogueOf(await loadRegistry(config)).flags) {
    const existing = command.options.find(({ long }) => long === flagName(flag.name));
    if (builtIn.has(flag.name)) {
      // The description may list strategies, or their defaults.
      if (existing && existing.description === builtIn.get(flag.name)) existing.description = flag.description;
    } else if (existing) {
      throw new InputError(`A plug-in declares the setting "${flag.name}", but ${existing.long} is taken. Rename it.`);
    } else {
      command.addOption(optionOf(flag).helpGroup('Plug-ins:'));
    }
  }
}
