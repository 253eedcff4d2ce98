import type { Forecast } from '../core/budget/forecast.js';
import type { SpendReport } from '../core/budget/spend.js';
import type { Header } from '../core/job/batch.js';
import { assertSameRequest, checkedId, fingerprintOf, idTaken } from '../core/job/ids.js';
import type { RunHeader, RunResult } from '../core/job/record.js';
import type { TypedRequest, TypedResult } from '../core/job/typed-result.js';
import type { Flag, QueuePage, QueueQuery } from '../core/review/queue.js';
import type { RunRequest } from '../core/settings/settings.js';
import type { Finding } from './admin/doctor.js';
import { EmbeddedServer } from './admin/embedded-server.js';
import type { PruneOptions } from './admin/prune.js';
import type { BatchHandle } from './handles/batch-handle.js';
import type { ResultOptions } from './handles/job.js';
import type { RunHandle } from './handles/run-handle.js';
import type { TypedRunHandle } from './handles/typed-run-handle.js';
import type { Comparison, ComparisonOptions } from './read/comparison.js';
import type { JobFilter } from './read/job-filter.js';
import { listed } from './read/listed.js';
import type { SpendOptions } from './read/spend-report.js';
import { Session } from './session.js';
import type { ClientOptions } from './setup.js';
import type { BatchRequest } from './start/batch-plan.js';
import type { CompareRequest } from './start/compare-request.js';
import type { BatchForecast } from './start/forecast.js';
import type { StartOptions } from './start/options.js';
import type { BatchOptions } from './start/start-batch.js';

export type RunOptions = StartOptions & ResultOptions<RunHeader>;

/**
 * Starts, steers and reads runs and batches. It connects on first need: to TEMPORAL_ADDRESS, or else to the embedded
 * server, which it starts. Locally its jobs run in this process, on one workflow thread and under one set of rate
 * limits. Call `close` when done.
 */
export class Autoreason {
  /** @internal */
  readonly session: Session;

  readonly server: EmbeddedServer;

  constructor(options: ClientOptions = {}) {
    this.session = new Session(options);
    this.server = new EmbeddedServer(this.session.setup, this.session.connection);
  }

  /** Starts a run and waits for it. It throws for bad input; a run that fails or parks says so in `succeeded` and `status`. */
  run<Value>(request: TypedRequest<Value>, options?: RunOptions): Promise<TypedResult<Value>>;
  run(request: RunRequest, options?: RunOptions): Promise<RunResult>;
  async run(request: RunRequest, options: RunOptions = {}): Promise<RunResult> {
    const run = await this.start(request, options);
    return stoppingOnAbort(run, options, () => run.result(options));
  }

  start<Value>(request: TypedRequest<Value>, options?: StartOptions): Promise<TypedRunHandle<Value>>;
  start(request: RunRequest, options?: StartOptions): Promise<RunHandle>;
  async start(request: RunRequest | TypedRequest<unknown>, options: StartOptions = {}): Promise<RunHandle> {
    options.signal?.throwIfAborted();
    const { startRun, startTypedRun } = await import('./start/start-run.js');
    const isTyped = typeof request === 'object' && request !== null && 'schema' in request;
    const run = await (isTyped
      ? startTypedRun(this.session, request, options)
      : startRun(this.session, request, options));
    return stoppingOnAbort(run, options, async () => run);
  }

  /** As `start`, but a run that has this id and this request is left as it is, even if it is paused or has failed. */
  async startOnce(
    request: RunRequest,
    options: StartOptions & { id: string },
  ): Promise<{ run: RunHandle; isNew: boolean }> {
    const existing = await this.session.jobs.find(checkedId(options.id));
    if (!existing) return { run: await this.start(request, options), isNew: true };
    const run = await this.get(options.id);
    if (run.kind !== 'run') throw idTaken(`The id ${options.id} is taken by a batch. Choose another.`);
    const { prepare } = await import('./start/prepare.js');
    const prepared = await prepare(this.session.setup, request);
    assertSameRequest(options.id, existing.fingerprint, fingerprintOf(prepared.request));
    return { run, isNew: false };
  }

  /** @internal Throws InputError if a worker with this client's config, keys and machine could not serve the run. */
  async assertServable(request: RunRequest): Promise<void> {
    const [{ prepare }, { assertServable }] = await Promise.all([
      import('./start/prepare.js'),
      import('./start/servable.js'),
    ]);
    const { setup } = this.session;
    const { spec, commands } = await prepare(setup, request);
    await assertServable(setup, spec, true, { worker: { commands } });
  }

  /** The names that a `reason` run may give as its `verifier`: the built-ins, and those that were declared. */
  async verifiers(): Promise<string[]> {
    const { verifiersOf } = await import('../tools/verifiers/registry.js');
    const { setup } = this.session;
    return verifiersOf(await setup.config(), { ...setup.options, env: setup.env }).names;
  }

  async startBatch(request: BatchRequest, options: BatchOptions = {}): Promise<BatchHandle> {
    const { startBatch } = await import('./start/start-batch.js');
    const batch = await startBatch(this.session, request, options);
    return stoppingOnAbort(batch, options, async () => batch);
  }

  /** The calls, tokens and cost that a run may take. It calls no model. Given `options`, it refuses what `start` would. */
  async forecast(request: RunRequest, options?: StartOptions): Promise<Forecast> {
    const [{ prepare }, { forecastRun }, { assertStartable }] = await Promise.all([
      import('./start/prepare.js'),
      import('./start/forecast.js'),
      import('./start/dry-run.js'),
    ]);
    const { setup } = this.session;
    const prepared = await prepare(setup, request);
    const kind = prepared.spec.bySection ? 'batch' : 'run';
    if (options)
      await assertStartable(this.session, { ...prepared, kind, fingerprint: fingerprintOf(prepared.request) }, options);
    return forecastRun(setup, prepared, options?.concurrency);
  }

  /** The same for a batch, with each row's task. It checks the whole input. */
  async forecastBatch(request: BatchRequest, options?: BatchOptions): Promise<BatchForecast> {
    const [{ planBatch }, { forecastBatch }, { assertStartable }] = await Promise.all([
      import('./start/batch-plan.js'),
      import('./start/forecast.js'),
      import('./start/dry-run.js'),
    ]);
    const { setup } = this.session;
    const plan = await planBatch(setup, request, options);
    if (options)
      await assertStartable(
        this.session,
        { ...plan, kind: 'batch', spec: plan.sampleSpec },
        { ...options, id: plan.id },
      );
    const forecast = await forecastBatch(setup, plan, options?.concurrency);
    if (options) (await import('./start/waiting-rows.js')).warnIfCapHoldsRowsBack(setup, plan, forecast);
    return forecast;
  }

  /** Runs several strategies on the same tasks, waits, and ranks them. */
  async compare(request: CompareRequest, options: BatchOptions & ComparisonOptions = {}): Promise<Comparison> {
    const batch = await this.startComparison(request, options);
    await stoppingOnAbort(batch, options, () => batch.result({ signal: options.signal }));
    return this.comparison(batch.id, options);
  }

  /** A comparison is a batch, and is watched and steered as one. `comparison` reads its summary. */
  async startComparison(request: CompareRequest, options?: BatchOptions): Promise<BatchHandle> {
    const { asBatch } = await import('./start/compare-request.js');
    return this.startBatch(asBatch(request, (await this.session.setup.config()).settings), options);
  }

  /** The summary of a comparison's finished tasks. It needs no worker and no key. */
  async comparison(id: string, options: ComparisonOptions = {}): Promise<Comparison> {
    const { comparedTasks, comparisonOf } = await import('./read/comparison.js');
    return comparisonOf(this.session, id, await comparedTasks(this.session, id), options);
  }

  /** A comparison's results as CSV, unnamed, for people to rate. */
  async ratingSheet(id: string): Promise<string> {
    const [{ comparedTasks }, { ratingSheet }] = await Promise.all([
      import('./read/comparison.js'),
      import('./read/ratings.js'),
    ]);
    return ratingSheet(await comparedTasks(this.session, id));
  }

  /** One self-contained HTML page about a run, a batch or a comparison. It needs no worker and no key. */
  async report(id: string, options: Pick<ComparisonOptions, 'ratings' | 'encoding'> = {}): Promise<string> {
    return (await import('./read/report.js')).reportOf(this.session, id, options);
  }

  /** A job's rows for review, riskiest first. A single run is a queue of one. It needs no worker and no key. */
  async queue(id: string, query: QueueQuery = {}): Promise<QueuePage> {
    const [{ queueOf }, { runIdOf }] = await Promise.all([import('./review/queue.js'), import('./handles/open.js')]);
    return queueOf(this.session, await runIdOf(this.session, id), query);
  }

  /** @internal The flags that a run has in its job's queue. */
  async flagsOf(runId: string): Promise<Flag[]> {
    return (await import('./review/queue.js')).flagsOf(this.session, runId);
  }

  /** A run, a batch, or a batch's row by its `runId`. `kind` tells which. */
  async get(id: string): Promise<RunHandle | BatchHandle> {
    return (await import('./handles/open.js')).handleOf(this.session, id);
  }

  /** Runs and batches, newest first. */
  async list(filter: JobFilter = {}): Promise<Header[]> {
    const isFiltered = Object.values(filter).some((value) => value !== undefined);
    const matches = isFiltered ? (await import('./read/job-filter.js')).matcherOf(filter) : () => true;
    const headers = await Promise.all((await this.session.jobs.list()).map((header) => listed(this.session, header)));
    return headers.filter(matches);
  }

  /** What the model calls have cost, by model, tag, day or job. It needs no worker and no key. */
  async spend(options: SpendOptions = {}): Promise<SpendReport> {
    return (await import('./read/spend-report.js')).spendReport(this.session, options);
  }

  /** Deletes finished jobs for good, from the store and from Temporal. Gives their ids. */
  async prune(options: PruneOptions): Promise<string[]> {
    return (await import('./admin/prune.js')).pruneJobs(this.session, options);
  }

  /** Checks the set-up. The config's models, and those given, each get one call of a few tokens. */
  async doctor(models: string[] = []): Promise<Finding[]> {
    return (await import('./admin/doctor.js')).examine(this.session, models);
  }

  /** Stops this client's workers and connection. A job that one of them served is interrupted, and loses nothing. */
  close(): Promise<void> {
    return this.session.close();
  }
}

/**
 * A caller who aborts gets no handle, so unless it has named the job, nobody could stop its spending. A batch that
 * was running already, and was found by its input, is someone else's to stop.
 */
async function stoppingOnAbort<T>(
  job: RunHandle | BatchHandle,
  { signal, id }: StartOptions,
  work: () => Promise<T>,
): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    if (signal?.aborted && id === undefined && !job.wasRunning) await job.stop();
    throw error;
  }
}
