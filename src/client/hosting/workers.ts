import { SetupError, WorkerTooOldError } from '../../core/errors.js';
import { collectorId } from '../../core/job/batch-tier.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import { acquireLock } from '../../files/lock.js';
import { untilFirstTries } from '../../notices/outbox.js';
import type { RunStore } from '../../store/store.js';
import type { RunningWorker, ServeOptions } from '../../worker/serve.js';
import type { SharedParts } from '../../worker/shared-parts.js';
import type { Setup } from '../setup.js';
import type { LazyConnection } from './connection.js';
import { ownQueue, workerLock } from './own-queue.js';

/** Calls in flight get this long to end after Ctrl-C. */
const DRAIN_MS = 3000;
const RETIRE_AFTER_MS = 5000;

type WorkerLimits = Pick<ServeOptions, 'workflowsOnly' | 'sendsNothing'>;

export interface OwnWorker {
  done: Promise<void>;
  stop(): Promise<void>;
}

/**
 * The worker that a client runs in its own process. It polls a queue for each job, so that any other process can take
 * over one job alone. The jobs share its workflow thread and its rate limits.
 */
export class Workers {
  private readonly byJob = new Map<string, OwnWorker>();
  private readonly retiring = new Map<string, Promise<unknown>>();
  private readonly holds = new Set<{ job: string }>();
  private parts?: SharedParts;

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
    const looking = setInterval(() => this.retireIfEnded(job), RETIRE_AFTER_MS).unref();
    const done = starting
      .then((worker) => worker.done)
      .finally(() => {
        clearInterval(looking);
        this.byJob.delete(job);
        this.retiring.delete(job);
        lock.release();
      });
    // The error reaches the caller of `start` or `stop`.
    done.catch(() => {});
    this.byJob.set(job, { done, stop: () => starting.then((worker) => worker.stop()).then(() => done) });
    await starting;
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled([...this.byJob.values()].map((worker) => worker.stop()));
    if (!this.parts) return;
    await Promise.allSettled([this.parts.close(), untilFirstTries(this.setup.home)]);
  }

  /** Keeps the job's worker through a park, until the function that this gives is called. */
  hold(job: string): () => void {
    const hold = { job };
    this.holds.add(hold);
    return () => void this.holds.delete(hold);
  }

  /** Stops a worker whose job stands still, unless someone holds it. It rejects if that worker broke. */
  async retire(job: string, worker: OwnWorker | undefined): Promise<void> {
    if (!worker || [...this.holds].some((hold) => hold.job === job)) return;
    const stopped = worker.stop();
    if (this.byJob.get(job) === worker) this.retiring.set(job, Promise.allSettled([stopped]));
    await stopped;
  }

  /** A job that is started again must wait for this, or it would count on a worker that is stopping. */
  async untilRetired(id: string): Promise<void> {
    await this.retiring.get(jobIdOf(id));
  }

  /** A caller may start a job and never ask for its result. */
  private retireIfEnded(job: string): void {
    try {
      const header = this.store.header(job);
      if (!header || !isFinished(header.status) || this.store.mayBeRelaunched(header) || this.retiring.has(job)) return;
      this.retire(job, this.byJob.get(job)).catch(() => {});
    } catch {
      // Whoever reads the job hears of its damaged record.
    }
  }

  private async serve(job: string, limits: WorkerLimits): Promise<RunningWorker> {
    const { options, env, home } = this.setup;
    const [{ serve }, { installRuntime }, shared, { loadConfig }, cluster, settings] = await Promise.all([
      import('../../worker/serve.js'),
      import('../../worker/runtime.js'),
      import('../../worker/shared-parts.js'),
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
    this.parts ??= new shared.SharedParts(env, options.log);
    return serve(cluster, {
      ...options,
      ...settings,
      config: loadConfig(settings.config, env),
      env,
      home,
      taskQueue: ownQueue(job),
      shared: false,
      drainMs: DRAIN_MS,
      parts: this.parts,
      servesOneRun: this.store.header(job)?.kind === 'run',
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
