import type { PayloadCodec } from '@temporalio/common';
import type { ActivityOptions } from '../activities/create-activities.js';
import type { Config } from '../config/config.js';
import type { Limits } from '../config/providers.js';
import { type Environment, homeFolder } from '../files/folders.js';
import type { Registry } from '../strategies/registry.js';

export interface ClientOptions extends ActivityOptions {
  /** All local state. Default: AUTOREASON_HOME, or the user's data folder. */
  home?: string;
  /** Encodes every payload. Workers need the same one. Default: the config's. */
  codec?: PayloadCodec;
  /** A module that exports workflows with your `strategies`, for the workers that this client starts. */
  workflowsPath?: string;
}

const LIMITS = Object.keys({ maxConcurrent: 0, requestsPerMinute: 0, tokensPerMinute: 0 } satisfies Required<Limits>);

/** A limit that is misplaced or misspelt would be ignored. Release 1.0 took such keys, so they are not refused. */
function warnOfStrayLimits({ limits = {}, ...options }: ClientOptions): void {
  const stray = [
    ...LIMITS.filter((key) => key in options),
    ...Object.keys(limits).filter((key) => !LIMITS.includes(key)),
  ];
  if (stray.length > 0)
    process.emitWarning(`Autoreason ignores ${stray.join(', ')}. "limits" takes ${LIMITS.join(', ')}.`);
}

/** What a client was given: its options, its environment and its config. */
export class Setup {
  readonly home: string;
  readonly log: (line: string) => void;
  // These fields may hold keys. As #private fields, they show neither in a log nor in JSON.stringify.
  readonly #env: Environment;
  readonly #options: ClientOptions;
  #config?: Promise<Config>;
  #registry?: Promise<Registry>;

  constructor(options: ClientOptions) {
    const env = options.env ?? process.env;
    this.#env = options.home ? { ...env, AUTOREASON_HOME: options.home } : env;
    this.#options = options;
    this.home = homeFolder(this.#env);
    this.log = options.log ?? (() => {});
    warnOfStrayLimits(options);
  }

  get env(): Environment {
    return this.#env;
  }

  get options(): ClientOptions {
    return this.#options;
  }

  /** Loads on first use, because reading local jobs needs no config. */
  config(): Promise<Config> {
    this.#config ??= import('../config/config.js').then(({ loadConfig }) =>
      loadConfig(this.options.config, this.env, this.log),
    );
    return this.#config;
  }

  /** The built-in strategies, the config's plug-ins and the `strategies` option. */
  registry(): Promise<Registry> {
    this.#registry ??= Promise.all([import('../config/plugins.js'), this.config()]).then(([{ loadRegistry }, config]) =>
      loadRegistry(config, this.options.strategies),
    );
    return this.#registry;
  }
}
