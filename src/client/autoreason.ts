import { COMPARE } from '../core/compare/comparison.js';
import { InputError } from '../core/errors.js';
import type { Header } from '../core/job/batch.js';
import { assertSameRequest, checkedId, fingerprintOf } from '../core/job/ids.js';
import type { RunResult } from '../core/job/record.js';
import type { RunRequest } from '../core/settings/settings.js';
import type { Forecast } from '../strategies/forecast.js';
import { BatchHandle } from './batch/batch-handle.js';
import type { BatchForecast } from './batch/forecast.js';
import type { BatchOptions, BatchRequest } from './batch/start-batch.js';
import type { CompareRequest, Comparison, ComparisonOptions } from './compare/comparison.js';
import type { Finding } from './doctor.js';
import { EmbeddedServer } from './embedded-server.js';
import { listJobs } from './listing.js';
import type { StartOptions } from './preparing.js';
import type { PruneOptions } from './prune.js';
import { RunHandle } from './run-handle.js';
import { type ClientOptions, Session } from './session.js';

/**
 * Starts, steers and reads runs and batches. It connects on first need: to TEMPORAL_ADDRESS, or else to the embedded
 * server, which it starts. Locally each job gets a worker in this process, so use a batch for many tasks.
 * Call `close` when done.
 */
export class Autoreason {
  /** @internal */
  readonly session: Session;

  readonly server: EmbeddedServer;

  constructor(options: ClientOptions = {}) {
    this.session = new Session(options);
    this.server = new EmbeddedServer(this.session);
  }

  /** Starts a run and waits for it. It throws for bad input; a run that fails or parks says so in `status`. */
  async run(request: RunRequest, options?: StartOptions): Promise<RunResult> {
    return (await this.start(request, options)).result();
  }

  async start(request: RunRequest, options: StartOptions = {}): Promise<RunHandle> {
    const { startRun } = await import('./start-run.js');
    return startRun(this.session, request, options);
  }

  /** As `start`, but a run that has this id and this request is left as it is, even if it is paused or has failed. */
  async startOnce(
    request: RunRequest,
    options: StartOptions & { id: string },
  ): Promise<{ run: RunHandle; isNew: boolean }> {
    const existing = await this.session.find(checkedId(options.id));
    if (!existing) return { run: await this.start(request, options), isNew: true };
    if (existing.kind !== 'run') throw new InputError(`The id ${options.id} is taken by a batch. Choose another.`);
    const prepared = await (await import('./preparing.js')).prepare(this.session, request);
    assertSameRequest(options.id, existing.fingerprint, fingerprintOf(prepared.request));
    return { run: new RunHandle(this.session, options.id), isNew: false };
  }

  /** @internal Throws InputError if a worker with this client's config, keys and machine could not serve the run. */
  async assertServable(request: RunRequest): Promise<void> {
    const { assertServable, prepare } = await import('./preparing.js');
    await assertServable(this.session, (await prepare(this.session, request)).spec, true, {});
  }

  /** The names that a `reason` run may give as its `verifier`: the built-ins, and those that were declared. */
  async verifiers(): Promise<string[]> {
    const { verifiersOf } = await import('../tools/verifiers/registry.js');
    return verifiersOf(await this.session.config(), { ...this.session.options, env: this.session.env }).names;
  }

  async startBatch(request: BatchRequest, options: BatchOptions = {}): Promise<BatchHandle> {
    const { startBatch } = await import('./batch/start-batch.js');
    return startBatch(this.session, request, options);
  }

  /** The calls, tokens and cost that a run may take. It calls nothing. */
  async forecast(request: RunRequest): Promise<Forecast> {
    const [{ prepare }, { forecast }, { strategyNamed }] = await Promise.all([
      import('./preparing.js'),
      import('../strategies/forecast.js'),
      import('../strategies/spec.js'),
    ]);
    const { spec } = await prepare(this.session, request);
    if (spec.strategy === COMPARE) {
      const { forecastComparison } = await import('../strategies/compare/forecast.js');
      return forecastComparison(spec, this.session.options.strategies);
    }
    return forecast(spec, strategyNamed(spec.strategy, this.session.options.strategies));
  }

  /** The same for a batch, with each row's task. It checks the whole input. */
  async forecastBatch(request: BatchRequest): Promise<BatchForecast> {
    const [{ planBatch }, { forecastBatch }] = await Promise.all([
      import('./batch/start-batch.js'),
      import('./batch/forecast.js'),
    ]);
    const plan = await planBatch(this.session, request);
    if (plan.spec.strategy !== COMPARE) return forecastBatch(this.session, plan);
    return (await import('./compare/forecast.js')).forecastTasks(this.session, plan);
  }

  /** Runs several strategies on the same tasks, waits, and ranks them. */
  async compare(request: CompareRequest, options: BatchOptions & ComparisonOptions = {}): Promise<Comparison> {
    const batch = await this.startComparison(request, options);
    await batch.result();
    return this.comparison(batch.id, options);
  }

  /** A comparison is a batch, and is watched and steered as one. `comparison` reads its summary. */
  async startComparison(request: CompareRequest, options?: BatchOptions): Promise<BatchHandle> {
    const { asBatch } = await import('./compare/comparison.js');
    return this.startBatch(asBatch(request), options);
  }

  /** The summary of a comparison's finished tasks. It needs no worker and no key. */
  async comparison(id: string, options: ComparisonOptions = {}): Promise<Comparison> {
    const { comparedTasks, comparisonOf } = await import('./compare/comparison.js');
    return comparisonOf(this.session, id, await comparedTasks(this.session, id), options);
  }

  /** A comparison's results as CSV, unnamed, for people to rate. */
  async ratingSheet(id: string): Promise<string> {
    const [{ comparedTasks }, { ratingSheet }] = await Promise.all([
      import('./compare/comparison.js'),
      import('./compare/ratings.js'),
    ]);
    return ratingSheet(await comparedTasks(this.session, id));
  }

  /** One self-contained HTML page about a run, a batch or a comparison. It needs no worker and no key. */
  async report(id: string, options: Pick<ComparisonOptions, 'ratings'> = {}): Promise<string> {
    return (await import('./report.js')).reportOf(this.session, await this.get(id), options);
  }

  /** A run, a batch, or a batch's row by its `runId`. `kind` tells which. */
  get(id: string): Promise<RunHandle | BatchHandle> {
    return openJob(this.session, id);
  }

  /** Runs and batches, newest first. */
  list(): Promise<Header[]> {
    return listJobs(this.session);
  }

  /** Deletes finished jobs for good, from the store and from Temporal. Gives their ids. */
  async prune(options: PruneOptions): Promise<string[]> {
    return (await import('./prune.js')).pruneJobs(this.session, options);
  }

  /** Checks the set-up. The config's models, and those given, each get one call of a few tokens. */
  async doctor(models: string[] = []): Promise<Finding[]> {
    return (await import('./doctor.js')).examine(this.session, models);
  }

  /** Stops this client's workers and connection. A job that one of them served is interrupted, and loses nothing. */
  close(): Promise<void> {
    return this.session.close();
  }
}

export async function openJob(session: Session, id: string): Promise<RunHandle | BatchHandle> {
  return (await session.require(id)).kind === 'run' ? new RunHandle(session, id) : new BatchHandle(session, id);
}
