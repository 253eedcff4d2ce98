import type { WorkerOptions as TemporalOptions } from '@temporalio/worker';
import { type ActivityOptions, openActivities } from '../activities/create-activities.js';
import type { Command } from '../config/commands.js';
import { type Config, DEFAULT_PROBE } from '../config/config.js';
import { loadRegistry, pluginPaths } from '../config/plugins.js';
import { resolveProviders } from '../config/providers.js';
import { homeFolder } from '../files/folders.js';
import { builtFile } from '../files/package-files.js';
import type { Cluster } from '../temporal/cluster.js';
import { watchDisk } from './disk-watch.js';
import { bundleWithPlugins } from './plugin-bundle.js';
import { SharedParts } from './shared-parts.js';
import { FEW_POLLERS, TUNING } from './tuning.js';

export interface RunningWorker {
  /** Settles when the worker has ended, and rejects if it broke. */
  done: Promise<void>;
  /** False once it is draining or has ended. */
  isServing(): boolean;
  /** Takes no more work, and gives calls in flight the drain time to end. */
  stop(): Promise<void>;
}

export interface ServeOptions extends Omit<ActivityOptions, 'config'> {
  config: Config;
  taskQueue: string;
  /** Other workers may serve the same queue. */
  shared: boolean;
  /** Milliseconds that calls in flight get to end after `stop`. */
  drainMs: number;
  commands?: Record<string, Command>;
  /** Run no model call and no check: only let workflows take in their signals. */
  workflowsOnly?: boolean;
  /** Send no call and no batch, but cancel and read the batches that a provider has. */
  sendsNothing?: boolean;
  /** A module that exports your own workflows as well as ours. It is bundled at start. Default: ours, with the config's plug-ins. */
  workflowsPath?: string;
  /** @internal Beside ours. */
  activities?: object;
  /** @internal Default: the worker has parts of its own. */
  parts?: SharedParts;
  /** @internal The queue is one run's, which needs few pollers. */
  servesOneRun?: boolean;
}

/** Serves a task queue, and on a shared one also a rate-limited activity queue for each provider with a request limit. */
export async function serve(cluster: Cluster, options: ServeOptions): Promise<RunningWorker> {
  const { config, taskQueue, shared, env = process.env } = options;
  const parts = options.parts ?? new SharedParts(env, options.log);
  const draining = new AbortController();
  const providers = [...resolveProviders(config.providers ?? {}, env, options.limits).values()];
  const limited = shared ? providers.filter(({ requestsPerMinute }) => requestsPerMinute) : [];
  const queueOf = (provider: string): string => `${taskQueue}.${provider}`;
  const { activities, close } = openActivities(
    config,
    { ...options, config: undefined },
    {
      registry: await loadRegistry(config, options.strategies),
      commands: options.commands,
      providerQueues: Object.fromEntries(limited.map(({ name }) => [name, queueOf(name)])),
      probeAfter: shared ? DEFAULT_PROBE : undefined,
      endpoints: parts.endpoints,
      spans: parts.spans,
      draining: options.sendsNothing ? AbortSignal.abort() : draining.signal,
      isClosedAtShutdown: true,
    },
  );

  const workflows = await workflowsOf(options);
  const { connection, leave } = await parts.connection.join(cluster.connectionOptions);
  const common = {
    ...TUNING,
    ...(options.servesOneRun && FEW_POLLERS),
    connection,
    namespace: cluster.namespace,
    dataConverter: { ...cluster.dataConverter, payloadConverterPath: builtFile('worker/payload-converter.cjs') },
    shutdownGraceTime: options.drainMs,
  };
  const queues: TemporalOptions[] = [
    {
      ...common,
      taskQueue,
      activities: { ...options.activities, ...activities },
      enableNonLocalActivities: !options.workflowsOnly,
      ...workflows,
    },
    ...limited.map(({ name, requestsPerMinute = 0 }) => ({
      ...common,
      taskQueue: queueOf(name),
      activities: { callModel: activities.callModel },
      maxConcurrentActivityTaskPolls: 4,
      maxTaskQueueActivitiesPerSecond: (requestsPerMinute / 60) * 0.98,
    })),
  ];
  // A user's own code, and whoever asks for the SDK's log, keep the SDK's aids to debugging.
  const isDebugged = Boolean(options.workflowsPath || pluginPaths(config).length > 0 || env.AUTOREASON_LOG);
  const workers = await Promise.all(queues.map((queue) => parts.threads.createWorker(queue, isDebugged))).catch(
    async (error) => {
      await leave().catch(() => {});
      throw error;
    },
  );
  const drain = (): void => {
    draining.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const runs = workers.map((worker) => worker.run().finally(drain));
  const endDiskWatch = options.home && options.log ? watchDisk(options.home, options.log) : undefined;
  const done = Promise.allSettled(runs).then(async () => {
    endDiskWatch?.();
    await close().finally(() => Promise.all([leave(), options.parts ? null : parts.close()]));
    await Promise.all(runs);
  });
  // `stop` and `done` rethrow the error.
  done.catch(() => {});
  return {
    done,
    isServing: () => !draining.signal.aborted,
    stop() {
      drain();
      return done;
    },
  };
}

async function workflowsOf({ workflowsPath, config, env }: ServeOptions): Promise<Partial<TemporalOptions>> {
  if (workflowsPath) return { workflowsPath };
  const plugins = pluginPaths(config);
  return {
    workflowBundle:
      plugins.length > 0
        ? { code: await bundleWithPlugins(plugins, homeFolder(env)) }
        : { codePath: builtFile('workflow-bundle.js') },
  };
}
