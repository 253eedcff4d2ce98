import { resolveCommands } from '../../config/commands.js';
import { pluginPaths } from '../../config/plugins.js';
import { locateModel, missingKeyMessage, resolveProviders } from '../../config/providers.js';
import { fieldError, InputError, SetupError } from '../../core/errors.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { needsOf } from '../../strategies/needs.js';
import { modelsInPlay } from '../../strategies/spec.js';
import { assertDetachable } from '../hosting/detach.js';
import type { Setup } from '../setup.js';
import { checkNeeds } from './check-needs.js';
import type { StartOptions } from './options.js';

/** Refuses a new job that its own worker could not serve. A shared queue's workers cannot be checked from here. */
export async function assertServable(
  setup: Setup,
  spec: RunSpec,
  isOwnQueue: boolean,
  options: StartOptions,
  onMissingKey: (message: string) => void = (message) => refuse(new InputError(message, { code: 'missing-key' })),
): Promise<void> {
  const config = await setup.config();
  const strategy = (await setup.registry()).named(spec.strategy);
  const needs = needsOf(strategy, spec);
  if (needs.project && !options.worker?.project) {
    throw fieldError(
      ['strategy'],
      `The ${strategy.name} strategy needs a project. Use "autoreason debug --path DIR --test COMMAND".`,
    );
  }
  const commands = { ...resolveCommands(config.commands, config.folder), ...options.worker?.commands };
  const assertChecksKnown = (named: string[]): void => {
    const command = named.find((name) => !Object.hasOwn(commands, name));
    if (command)
      throw fieldError(
        ['checks', 'commands'],
        `No command is named "${command}". Declare it under "commands", in the task file or the config.`,
      );
    const check = spec.checks.functions?.find((name) => !Object.hasOwn(setup.options.checks ?? {}, name));
    if (check)
      throw fieldError(
        ['checks', 'functions'],
        `No check function is named "${check}". Give it in the client's "checks" option.`,
      );
  };
  if (!isOwnQueue) {
    const [unsent] = Object.keys(options.worker?.commands ?? {});
    if (unsent)
      throw fieldError(
        ['checks', 'commands'],
        `The command "${unsent}" cannot be sent to a shared worker. Declare it in that worker's config, and only name it here.`,
      );
    // The client checks a whole document, whoever refines its sections.
    if (spec.bySection) assertChecksKnown(spec.checks.commands ?? []);
    return;
  }
  if (options.detach) assertDetachable(setup);
  const providers = resolveProviders(config.providers ?? {}, setup.env);
  for (const provider of new Set(modelsInPlay(spec, strategy).map((model) => locateModel(model, providers).provider))) {
    if (provider.missingVariable) onMissingKey(missingKeyMessage(provider));
  }
  assertChecksKnown([...(spec.checks.commands ?? []), ...(spec.tests?.command ? [spec.tests.command] : [])]);
  const checksInSandbox = Boolean(spec.checks.commands?.some((name) => commands[name]?.sandbox));
  await checkNeeds(setup, { ...needs, sandbox: needs.sandbox || checksInSandbox }).catch(refuse);
  const plugins = setup.options.workflowsPath ? [] : pluginPaths(config);
  if (plugins.length > 0) await (await import('../../worker/plugin-bundle.js')).bundleWithPlugins(plugins, setup.home);
}

/** Turns a SetupError into an InputError, which tells the caller that nothing has been started or spent. */
export function refuse(error: unknown): never {
  throw error instanceof SetupError ? new InputError(error.message) : error;
}
