import { join } from 'node:path';
import type { PayloadCodec } from '@temporalio/common';
import type { ActivityOptions } from '../activities/create-activities.js';
import type { Config } from '../config/config.js';
import { InputError, messageOf, SetupError } from '../core/errors.js';
import type { Header } from '../core/job/batch.js';
import { jobIdOf } from '../core/job/ids.js';
import { type Environment, homeFolder, usesCluster } from '../files/folders.js';
import { isLocked } from '../files/lock.js';
import { runningServer } from '../local/server/place.js';
import { RunStore } from '../store/store.js';
import type { Strategy } from '../strategies/strategy.js';
import type { Cluster } from '../temporal/cluster.js';

export interface ClientOptions extends ActivityOptions {
  /** All local state. Default: AUTOREASON_HOME, or the user's data folder. */
  home?: string;
  /** Encodes every payload. Workers need the same one. Default: the config's. */
  codec?: PayloadCodec;
  /** Strategies of your own. The workflows that the worker runs must have them too. */
  strategies?: readonly Strategy[];
  /** A module that exports those workflows, for the workers that this client starts. */
  workflowsPath?: string;
}

/** What a client's parts share. Reading local jobs loads neither the config nor Temporal's SDK, so it starts quickly. */
export class Session {
  readonly home: string;
  readonly store: RunStore;
  readonly log: (line: string) => void;
  /** The environment holds keys, so neither logging a client or a handle nor JSON.stringify may show it. */
  readonly #secrets: { env: Environment; options: ClientOptions };
  /** The workers that this client runs, by job, each with how to stop it. */
  readonly hosts = new Map<string, { stop(): Promise<void>; done: Promise<void> }>();
  /** The job that this client last launched or continued, so that an interrupted command can name it. */
  latestJob?: string;
  watchers = 0;
  private readonly closing = new AbortController();
  private loadedConfig?: Promise<Config>;
  private closure?: Promise<void>;
  #connection?: Promise<Cluster>;

  constructor(options: ClientOptions) {
    const env = options.env ?? process.env;
    this.#secrets = { options, env: options.home ? { ...env, AUTOREASON_HOME: options.home } : env };
    this.home = homeFolder(this.env);
    this.store = new RunStore(this.home);
    this.log = options.log ?? (() => {});
  }

  get env(): Environment {
    return this.#secrets.env;
  }

  get options(): ClientOptions {
    return this.#secrets.options;
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  get isAtWork(): boolean {
    return this.watchers > 0;
  }

  config(): Promise<Config> {
    this.loadedConfig ??= import('../config/config.js').then(({ loadConfig }) =>
      loadConfig(this.options.config, this.env),
    );
    return this.loadedConfig;
  }

  cluster(): Promise<Cluster> {
    if (this.closed.aborted) return Promise.reject(new SetupError('The client has been closed. Make a new one.'));
    this.#connection ??= Promise.all([import('../temporal/cluster.js'), this.config()])
      .then(([{ openCluster }, config]) =>
        openCluster({ env: this.env, config, codec: this.options.codec, log: this.log }),
      )
      .catch((error) => {
        this.#connection = undefined;
        throw error;
      });
    return this.#connection;
  }

  lockOf(id: string): string {
    return join(this.store.folderOf(jobIdOf(id)), 'worker.lock');
  }

  /** Whether the job has a queue to itself and nothing serves it. Temporal's poller list still shows a killed worker. */
  lacksWorker({ id, taskQueue }: Header): boolean {
    return taskQueue === ownQueue(id) && !isLocked(this.lockOf(id));
  }

  withLiveness<Kind extends Header>(header: Kind): Kind {
    return header.status === 'running' && this.lacksWorker(header) ? { ...header, status: 'interrupted' } : header;
  }

  /** The job as it stands, with its record in the store; null if there is none. */
  async find(id: string): Promise<Header | null> {
    const stored = this.store.header(id);
    if (!usesCluster(this.env) && (stored || !runningServer(this.home))) return stored && this.withLiveness(stored);
    try {
      const { syncJob } = await import('./sync.js');
      const header = (await syncJob(this, id)) ?? stored;
      return header && this.withLiveness(header);
    } catch (error) {
      if (!stored || !(error instanceof SetupError)) throw error;
      this.log(`${messageOf(error)} This is the record as it was last fetched.`);
      return stored;
    }
  }

  async require(id: string): Promise<Header> {
    const header = await this.find(id);
    if (!header)
      throw new InputError(`There is no run or batch ${JSON.stringify(id)}. "autoreason list" shows the ids.`);
    return header;
  }

  /** Stops this client's workers. Their jobs are then interrupted, and lose nothing. */
  close(): Promise<void> {
    this.closure ??= this.windDown();
    return this.closure;
  }

  private async windDown(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([...this.hosts.values()].map((host) => host.stop()));
    await this.#connection?.then(
      (cluster) => cluster.close(),
      () => {},
    );
  }
}

export function ownQueue(id: string): string {
  return `autoreason-job-${jobIdOf(id)}`;
}
