import { InputError, SetupError } from '../../core/errors.js';
import { isAccepted } from '../../core/job/attention.js';
import type { BatchHeader } from '../../core/job/batch.js';
import type { BatchResult, RowResult } from '../../core/job/export.js';
import { isFinished } from '../../core/job/record.js';
import type { Verdict } from '../../core/review/decision.js';
import { causeOf } from '../../files/output/destination.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { HistoryTrimmer } from '../admin/history-trimmer.js';
import { withLiveness } from '../hosting/own-queue.js';
import { Destinations, type OutputOptions } from '../output/destinations.js';
import { batchRecord, batchResult, type LazyBatchRecord } from '../read/batch-record.js';
import type { Comparison } from '../read/comparison.js';
import { marksOf } from '../read/known-answers.js';
import type { PilotForecast } from '../read/pilot-forecast.js';
import { Spend } from '../read/spend.js';
import type { WatchOptions } from '../read/watch.js';
import type { AcceptUnflaggedOptions } from '../review/options.js';
import type { Session } from '../session.js';
import type { ExtendOptions } from '../steer/continuation.js';
import type { BatchContinuation, BatchResumeOptions } from '../steer/row-selection.js';
import { Job, resultOptions, type Waiting } from './job.js';

/** The code of the warning that some results are not in the output, because a person's work stands there. */
export const NOT_DELIVERED = 'not-delivered';

export class BatchHandle extends Job<BatchHeader, BatchResult> {
  readonly kind = 'batch';

  /** @internal */
  constructor(
    session: Session,
    id: string,
    /** @internal `copy` is another place that the results will be written to. */
    readonly output: OutputOptions & { copy?: string } = {},
  ) {
    super(session, id);
  }

  async current(): Promise<BatchResult> {
    return this.resultOf(await this.synced());
  }

  /** As for a run, and it keeps the batch's output, if it has one, up to date meanwhile. */
  override async result(waiting?: Waiting<BatchHeader>): Promise<BatchResult> {
    const { onUpdate, ...options } = resultOptions(waiting);
    const { setup, store, connection, hosting } = this.session;
    const output = await this.destinations().own(store.header(this.id) as BatchHeader | null);
    const trimmer = await this.trimmer();
    let states: RowStates | undefined;
    let written = -1;
    for await (const update of this.watch(options)) {
      onUpdate?.(update);
      const { header } = update;
      if (header.status === 'running') trimmer?.keepUp();
      if (!output || !hosting.writesOutput(this.id) || header.sequence === written || header.status !== 'running')
        continue;
      states ??= new RowStates(store, header);
      written = header.sequence;
      await output.advance(states, this.session).catch((error) => setup.log(`The output is behind: ${causeOf(error)}`));
    }
    const header = connection.closed.aborted ? this.storedHeader() : await this.synced();
    const isDelivered = (await output?.finish(header)) ?? true;
    if (!connection.closed.aborted) await trimmer?.finish();
    const result = await this.resultOf(header);
    if (isDelivered) return result;
    const message = `Some results are not in ${this.outputPath()}, which someone has changed. Write them to another place.`;
    return { ...result, warnings: [...result.warnings, { code: NOT_DELIVERED, message }] };
  }

  /** @internal The batch, with a `result` that writes no output and deletes no history. */
  watcher(): Pick<BatchHandle, 'header' | 'uiAddress' | 'result'> {
    return { header: () => this.header(), uiAddress: () => this.uiAddress(), result: (given) => super.result(given) };
  }

  /** The file or folder that the rows were last read from. */
  inputPath(): string | undefined {
    return this.manifest().input()?.path;
  }

  /** @internal The table that the rows were last read from, or the file of each. */
  inputFiles(): Promise<string[]> {
    return this.manifest().inputFiles();
  }

  /** Where `result` writes, if the batch was started with `out`. */
  outputPath(): string | undefined {
    return this.manifest().input()?.out;
  }

  /** The rows that have ended, in input order. */
  async *rows(): AsyncGenerator<RowResult> {
    const { outputRows } = await import('../read/batch-output.js');
    for await (const { result } of outputRows(this.session.store, await this.synced())) if (result) yield result;
  }

  /** @internal Undefined unless the batch is a comparison. */
  async comparison(): Promise<Comparison | undefined> {
    if ((await this.outputKind()) !== 'comparison') return undefined;
    const { comparedTasks, comparisonOf } = await import('../read/comparison.js');
    return comparisonOf(this.session, this.id, await comparedTasks(this.session, this.id), {});
  }

  /** How many rows stand accepted, rejected or sent back. Undefined if none does. */
  async decisionCounts(): Promise<Record<Verdict, number> | undefined> {
    const { store, jobs } = this.session;
    const { decisionCounts } = await import('../../store/decision-counts.js');
    return decisionCounts(store, new RowStates(store, (await jobs.require(this.id)) as BatchHeader));
  }

  /** Accepts each row that awaits a decision and has no flag in the queue. Gives their run ids. */
  async acceptUnflagged(options: AcceptUnflaggedOptions = {}): Promise<string[]> {
    return (await import('../review/accept-unflagged.js')).acceptUnflagged(this.session, this.id, options);
  }

  /** What the rows that have not run are likely to take, as after a pilot. Null until one has ended. */
  async forecastRest(): Promise<PilotForecast | null> {
    const [{ forecastRest }, { providersOfJob }] = await Promise.all([
      import('../read/pilot-forecast.js'),
      import('../hosting/worker-settings.js'),
    ]);
    const header = await this.synced();
    const { setup, store } = this.session;
    return forecastRest(store, header, await providersOfJob(setup, store, this.id));
  }

  /**
   * Writes the results so far as JSON Lines, CSV, TSV, a workbook or a folder, by the path's extension. It throws if a
   * file that someone has edited keeps new results out. With `accepted`, it holds the accepted rows alone.
   */
  async writeTo(path: string, { overwrite, accepted }: OutputOptions & { accepted?: boolean } = {}): Promise<void> {
    const { assertRowOutput } = await import('../../files/output/rows.js');
    assertRowOutput(path, [this.inputPath()]);
    const header = await this.synced();
    const output = await this.destinations().at(path, header);
    await output.prepare(overwrite);
    if (!(await output.finish(header, accepted ? ({ result }) => isAccepted(result) : undefined)))
      throw new SetupError(
        `The results are not in ${path}, which someone has changed. Choose another place, or overwrite it.`,
      );
  }

  /** @internal Before the input of an existing batch is stored again, with `out` as its output. */
  async adoptOutput(header: BatchHeader, out?: string): Promise<void> {
    for (const path of [this.outputPath(), out]) if (path !== undefined) await this.destinations().at(path, header);
  }

  /** @internal Once the input of a new batch is stored, and before anything is spent. */
  async claimOutput(): Promise<void> {
    const { markRecorded } = await import('../read/batch-output.js');
    await markRecorded(this.session.store, this.id);
    await (await this.destinations().own(null))?.assertOpen();
  }

  /** The audit record. Its runs come one at a time, since together they may not fit in memory. */
  async record(): Promise<LazyBatchRecord> {
    const { store, jobs } = this.session;
    const header = await this.synced();
    await jobs.mendRecords([this.id, ...store.rowIds(this.id)]);
    const record = batchRecord(store, header, await marksOf(store, header));
    return isFinished(header.status) ? record : { ...record, spent: (await this.current()).usage };
  }

  /** As for a run. A finished batch continues with its failed rows, and with those that it never reached. */
  override async resume(options: BatchResumeOptions & OutputOptions = {}): Promise<void> {
    const { detach, retryFailed, rows, overwrite, ...models } = options;
    this.output.overwrite = overwrite;
    const [{ resumptionFor }, { selectionToResume }] = await Promise.all([
      import('../steer/changes.js'),
      import('../steer/row-selection.js'),
    ]);
    const header = await this.headerToSteer();
    if (rows && this.session.hosting.storesEveryRow) this.assertHasRows(rows);
    const resumption = await resumptionFor(this.session, header, models);
    await this.continueWith(
      header,
      { resumption, selection: selectionToResume(header, { retryFailed, rows }) },
      detach,
    );
  }

  override extend({ overwrite, ...options }: ExtendOptions & OutputOptions): Promise<void> {
    this.output.overwrite = overwrite;
    return super.extend(options);
  }

  /** @internal */
  async continueWith(header: BatchHeader, continuation: BatchContinuation, detach = false): Promise<void> {
    await this.destinations().assertDeliverable(header, continuation);
    const [{ continueBatch }, { ensureWorker }] = await Promise.all([
      import('../steer/continue-batch.js'),
      import('../steer/launch.js'),
    ]);
    const isRunning = await continueBatch(this.session, header, continuation, (sequence) => {
      this.steeredAt = sequence;
    });
    if (isRunning) await ensureWorker(this.session, header, detach);
  }

  /** @internal Queues the rows that were sent back. True if that started a finished batch again. */
  async queueSentBack(detach = false): Promise<boolean> {
    const [{ continueBatch }, { ensureWorker }] = await Promise.all([
      import('../steer/continue-batch.js'),
      import('../steer/launch.js'),
    ]);
    const header = await this.headerToSteer();
    const selection = { fresh: () => false, again: () => false };
    const isOpen = await continueBatch(this.session, header, { selection, isSendBack: true }, (sequence) => {
      if (header.status !== 'parked') this.steeredAt = sequence;
    });
    // An interrupted batch has other rows to run, and only `resume` asks for those.
    if (isOpen && (isFinished(header.status) || header.status === 'running'))
      await ensureWorker(this.session, header, detach);
    return isOpen && isFinished(header.status);
  }

  /** @internal Waits until a row has ended, or its batch stands still. */
  async untilRowEnds(key: number, options: WatchOptions): Promise<void> {
    const { store, hosting } = this.session;
    for await (const { header } of this.watch(options)) {
      const states = new RowStates(store, header);
      await hosting.syncRows(states, [key]);
      if (!states.isPending(key) || header.status === 'paused') return;
    }
  }

  protected stored(): BatchResult {
    return batchResult(this.session.store, this.storedHeader());
  }

  private async trimmer(): Promise<HistoryTrimmer | undefined> {
    const keep = this.manifest().input()?.keepHistory ?? 'all';
    if (keep === 'all') return undefined;
    return new (await import('../admin/history-trimmer.js')).HistoryTrimmer(this.session, this.id, keep);
  }

  private async resultOf(header: BatchHeader): Promise<BatchResult> {
    const { store } = this.session;
    return batchResult(store, await new Spend(this.session).of(header), await marksOf(store, header));
  }

  private destinations(): Destinations {
    return new Destinations(this.session, this.id, this.output);
  }

  private storedHeader(): BatchHeader {
    const { store } = this.session;
    return withLiveness(store, store.header(this.id) as BatchHeader);
  }

  private synced(): Promise<BatchHeader> {
    return this.session.jobs.syncedBatch(this.id);
  }

  private manifest(): Manifest {
    return new Manifest(this.session.store, this.id);
  }

  private assertHasRows(keys: number[]): void {
    const known = new Set(this.manifest().keys());
    const unknown = keys.find((key) => !known.has(key));
    if (unknown !== undefined)
      throw new InputError(`${this.id} has no row ${unknown}. Its output lists each row's runId.`);
  }
}
