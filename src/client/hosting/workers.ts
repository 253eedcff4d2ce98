import { SetupError, WorkerTooOldError } from '../../core/errors.js';
import { collectorId } from '../../core/job/batch-tier.js';
import { jobIdOf } from '../../core/job/ids.js';
import { acquireLock } from '../../files/lock.js';
import type { RunStore } from '../../store/store.js';
import type { RunningWorker, ServeOptions } from '../../worker/serve.js';
import type { Setup } from '../setup.js';
import type { LazyConnection } from './connection.js';
import { ownQueue, workerLock } from './own-queue.js';

/** Calls in flight get this long to end after Ctrl-C. */
const DRAIN_MS = 3000;

type WorkerLimits = Pick<ServeOptions, 'workflowsOnly' | 'sendsNothing'>;

export interface OwnWorker {
  done: Promise<void>;
  stop(): Promise<void>;
}

/** The workers that a client runs in its own process: one for each job that has a queue to itself. */
export class Workers {
  private readonly byJob = new Map<string, OwnWorker>();

  constructor(
    private readonly setup: Setup,
    private readonly store: RunStore,
    private readonly connection: LazyConnection,
    /** Whether a free lock proves that a job has no worker. On a cluster, another machine may be running it. */
    readonly isOnlyMachine: boolean,
  ) {}

  /** The worker of a run or a batch. A row has none of its own. */
  of(id: string): OwnWorker | undefined {
    return this.byJob.get(id);
  }

  /** Starts the job's worker, unless some process is running it already. */
  async start(id: string, limits: WorkerLimits = {}): Promise<void> {
    const job = jobIdOf(id);
    const lock = await acquireLock(workerLock(this.store, job));
    if (!lock) return;
    const starting = this.serve(job, limits);
    const done = starting
      .then((worker) => worker.done)
      .finally(() => {
        this.byJob.delete(job);
        lock.release();
      });
    // The error reaches the caller of `start` or `stop`.
    done.catch(() => {});
    this.byJob.set(job, { done, stop: () => starting.then((worker) => worker.stop()).then(() => done) });
    await starting;
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled([...this.byJob.values()].map((worker) => worker.stop()));
  }

  private async serve(job: string, limits: WorkerLimits): Promise<RunningWorker> {
    const { options, env, home } = this.setup;
    const [{ serve }, { installRuntime }, { loadConfig }, cluster, settings] = await Promise.all([
      import('../../worker/serve.js'),
      import('../../worker/runtime.js'),
      import('../../config/config.js'),
      this.connection.open(),
      import('./worker-settings.js').then(({ workerSettings }) => workerSettings(this.setup, this.store, job)),
    ]);
    if (!settings.workflowsPath) await this.assertKnown(job);
    if (this.isOnlyMachine) {
      const { endOrphanedActivities } = await import('./orphans.js');
      for (const id of [job, collectorId(job)]) await endOrphanedActivities(cluster.client, this.store, id);
    }
    installRuntime(env);
    return serve(cluster, {
      ...options,
      ...settings,
      config: loadConfig(settings.config, env),
      env,
      home,
      taskQueue: ownQueue(job),
      shared: false,
      drainMs: DRAIN_MS,
      ...limits,
    });
  }

  /** No other worker serves a job's own queue, so one that would leave the job waiting is not started. */
  private async assertKnown(job: string): Promise<void> {
    const { registryOfJob } = await import('./job-registry.js');
    const unknown = (await registryOfJob(this.setup, this.store, job)).unknownIn(this.store.spec(job));
    if (unknown) throw new SetupError(`${new WorkerTooOldError(unknown).message} Then run: autoreason resume ${job}`);
  }
}
