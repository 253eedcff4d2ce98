import { fieldError, InputError } from '../core/errors.js';
import { armsSetting } from '../core/settings/arms-setting.js';
import { type SettingsTable, schemaOf } from '../core/settings/setting.js';
import { type RunSchemas, type RunSpec, runSchemasOf } from '../core/settings/settings.js';
import { SETTINGS } from '../core/settings/table.js';
import { unknownPart } from '../core/settings/validate.js';
import { AUTO, BUILT_IN_STRATEGIES, DEFAULT_STRATEGY } from './built-in.js';
import { comparison } from './compare/compare.js';
import { SHARED_TOOLS } from './shared/drafting.js';
import type { OutputKind, Strategy } from './strategy.js';
import type { Tool } from './tools.js';

/** The strategies that a client or a worker knows, and the settings, schemas and tools that follow from them. */
export class Registry {
  readonly strategies: readonly Strategy[];
  /** The shared table, with the settings that strategies add to it. */
  readonly settings: SettingsTable;
  readonly schemas: RunSchemas;

  /** One of `custom` replaces a built-in strategy of the same name. */
  constructor(custom: readonly Strategy[] = []) {
    const builtIn = BUILT_IN_STRATEGIES.filter(({ name }) => !custom.some((own) => own.name === name));
    this.strategies = [...builtIn, ...custom, comparison((name) => this.named(name))];
    const settings = { ...SETTINGS, ...addedSettings(this.strategies), ...this.describedByStrategies() };
    this.settings = { ...settings, arms: armsSetting(settings) };
    this.schemas = runSchemasOf(schemaOf(this.settings as typeof SETTINGS));
  }

  find(name: string): Strategy | undefined {
    return this.strategies.findLast((strategy) => strategy.name === name);
  }

  named(name: string): Strategy {
    const strategy = this.find(name);
    if (strategy) return strategy;
    throw fieldError(
      ['strategy'],
      `There is no strategy "${name}". Choose from ${this.choices().join(', ')} or ${AUTO}.`,
    );
  }

  /** A stored run may name a strategy that is not known here. It is taken to have written a text. */
  outputOf(name: string): OutputKind {
    return this.find(name)?.output ?? 'text';
  }

  /** The names of the strategies with one of these kinds of output. Default: all that `--strategy` can name. */
  choices(...kinds: OutputKind[]): string[] {
    const isWanted = (kind: OutputKind): boolean => (kinds.length > 0 ? kinds.includes(kind) : kind !== 'comparison');
    return this.strategies.filter(({ output = 'text' }) => isWanted(output)).map(({ name }) => name);
  }

  /** Names a strategy, a setting or a value in a spec that is not known here, if there is one. */
  unknownIn(spec: Pick<RunSpec, 'strategy' | 'perStrategy' | 'arms'>): string | undefined {
    const ofArms = Object.values(spec.arms ?? {}).map((arm) => arm?.strategy);
    const names = [spec.strategy, ...Object.keys(spec.perStrategy ?? {}), ...ofArms];
    const strategy = names.find((name) => typeof name === 'string' && !this.find(name));
    return strategy ? `the strategy "${strategy}"` : unknownPart(this.schemas.spec, spec);
  }

  /** Whether a worker has an activity for this tool. One with no `run` is the worker's own to register. */
  provides(tool: Tool): boolean {
    return !tool.run || this.tools().some(({ name }) => name === tool.name);
  }

  /** The tools that a worker must register for these strategies. */
  tools(): Tool[] {
    const declared = [
      ...SHARED_TOOLS,
      ...BUILT_IN_STRATEGIES.concat(this.strategies).flatMap(({ tools = [] }) => tools),
    ];
    const byName = new Map(declared.map((tool) => [tool.name, tool]));
    const clash = declared.find((tool) => byName.get(tool.name)?.run !== tool.run);
    if (clash) throw new InputError(`Two different tools are named "${clash.name}". Rename yours.`);
    return [...byName.values()].filter(({ run }) => run);
  }

  /** The settings whose choices or defaults are the strategies' to declare. */
  private describedByStrategies(): SettingsTable {
    const defaultText = (setting: 'maxPasses' | 'reasks', usual: number): string => {
      const defaultOf = (name: string): number => this.named(name)[setting] ?? usual;
      const others = new Set(
        this.choices()
          .map(defaultOf)
          .filter((value) => value !== usual),
      );
      const namesWith = (value: number): string[] => this.choices().filter((name) => defaultOf(name) === value);
      return [usual, ...[...others].map((value) => `${value} for ${namesWith(value).join(', ')}`)].join('; ');
    };
    const methods = this.choices('text', 'program', 'answer').join(', ');
    return {
      strategy: {
        ...SETTINGS.strategy,
        description: `The method: ${methods} or ${AUTO}.`,
        defaultText: DEFAULT_STRATEGY,
      },
      maxPasses: {
        ...SETTINGS.maxPasses,
        defaultText: defaultText('maxPasses', this.named(DEFAULT_STRATEGY).maxPasses),
      },
      reasks: { ...SETTINGS.reasks, defaultText: defaultText('reasks', SETTINGS.reasks.default) },
    };
  }
}

/** The other keys of a request, a batch's request and a config file. */
const RESERVED_NAMES = [
  ...['task', 'draft', 'reference', 'input', 'template', 'draftColumn', 'sheet', 'delimiter', 'encoding'],
  ...['recursive', 'include', 'exclude', 'section'],
  ...['providers', 'prices', 'outputLimits', 'tiers', 'commands', 'verifiers', 'plugins', 'codec', 'probeAfter'],
  'notify',
];

function addedSettings(strategies: readonly Strategy[]): SettingsTable {
  const added: SettingsTable = {};
  for (const strategy of strategies) {
    for (const [name, setting] of Object.entries(strategy.settings ?? {})) {
      if (setting.shared) continue;
      if (Object.hasOwn(SETTINGS, name) || RESERVED_NAMES.includes(name) || (added[name] ?? setting) !== setting) {
        throw new InputError(
          `The strategy ${strategy.name} declares the setting "${name}", which is taken. Rename it, or declare the existing one with settingsNamed.`,
        );
      }
      added[name] = setting;
    }
  }
  return added;
}

export const BUILT_IN_REGISTRY = new Registry();

/** Building the schemas takes milliseconds, so the usual registry is built once. */
export function registryOf(custom: readonly Strategy[] = []): Registry {
  return custom.length > 0 ? new Registry(custom) : BUILT_IN_REGISTRY;
}
